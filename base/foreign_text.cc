#include "base/foreign_text.h"

#include <fmt/format.h>

namespace assay {
namespace {

/// The start of the UTF-8 character that `position` lies in.
std::size_t character_start(std::string_view text, std::size_t position) {
  constexpr int kMostContinuations = 3;
  for (int i = 0; i < kMostContinuations && position > 0 && (text[position] & 0xc0) == 0x80; ++i) {
    --position;
  }
  return position;
}

}  // namespace

std::string shorten(std::string_view text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) return std::string(text);
  const std::size_t head = character_start(text, most_bytes / 2);
  const std::size_t tail = character_start(text, text.size() - (most_bytes + 1) / 2);
  return fmt::format("{} [{} bytes left out] {}", text.substr(0, head), tail - head,
                     text.substr(tail));
}

std::string defuse_log_commands(std::string_view text) {
  std::string defused;
  bool line_is_blank = true;
  for (; !text.empty(); text.remove_prefix(1)) {
    const unsigned char c = text.front();
    defused += text.front();
    if ((line_is_blank && text.starts_with("::")) || text.starts_with("##[") ||
        text.starts_with("##vso[") || text.starts_with("##teamcity[")) {
      defused += ' ';
    }
    // GitHub skips white space before the colons, and some of that is not ASCII.
    line_is_blank = c == '\n' || c == '\r' || (line_is_blank && (c <= ' ' || c >= 0x80));
  }
  return defused;
}

}  // namespace assay
