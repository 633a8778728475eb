#include "reports/html/embedding.h"

#include <fmt/format.h>
#include <zlib.h>

#include <stdexcept>

namespace assay::reports {
namespace {

std::string deflated(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size,
               reinterpret_cast<const Bytef*>(text.data()), text.size()) != Z_OK) {
    throw std::runtime_error("out of memory while compressing the page");
  }
  packed.resize(size);
  return packed;
}

/// Without padding, which atob() does not need.
std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  unsigned pending = 0;
  int bits = 0;
  for (const unsigned char byte : bytes) {
    pending = pending << 8 | byte;
    for (bits += 8; bits >= 6; bits -= 6) text += kDigits[pending >> (bits - 6) & 63];
  }
  if (bits > 0) text += kDigits[pending << (6 - bits) & 63];
  return text;
}

}  // namespace

std::string data_block(std::string_view kind, std::string_view json) {
  return fmt::format("<script type=\"application/octet-stream\" class=\"{}\">{}</script>\n", kind,
                     base64(deflated(json)));
}

std::string plain_block(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  }
  return fmt::format("<pre id=\"plain\">{}</pre>\n", escaped);
}

std::string with_data(std::string page, std::string_view blocks) {
  constexpr std::string_view kPlace = "<!-- data -->\n";
  return page.replace(page.find(kPlace), kPlace.size(), blocks);
}

}  // namespace assay::reports
