#include <algorithm>
#include <charconv>

#include "base/fail.h"
#include "base/text.h"
#include "harness/run/expectations.h"

namespace assay::harness {
namespace {

bool is_control(unsigned char c) { return c < ' '; }

/// Takes what follows a backslash: xHH, or else a character that stands for itself.
char take_escaped(std::string_view& text) {
  unsigned char code = 0;
  const bool is_code =
      text.size() >= 3 && text[0] == 'x' &&
      std::from_chars(text.data() + 1, text.data() + 3, code, 16).ptr == text.data() + 3;
  const char meant = is_code ? static_cast<char>(code) : text[0];
  text.remove_prefix(is_code ? 3 : 1);
  return meant;
}

/// Takes the first word or quoted string off `text`.
std::string take_field(std::string_view& text, int line) {
  text = trim(text);
  std::string field;
  if (!text.empty() && text[0] != '"') {
    field = text.substr(0, text.find_first_of(" \t"));
    text.remove_prefix(field.size());
    return field;
  }
  for (text.remove_prefix(text.empty() ? 0 : 1); !text.empty();) {
    const char next = text[0];
    text.remove_prefix(1);
    if (next == '"') return field;
    field += next == '\\' && !text.empty() ? take_escaped(text) : next;
  }
  bad_input("line {}: an entry is BACKEND GLOB STATUS REASON", line);
}

Expectation parse_expectation(std::string_view text, int line) {
  Expectation entry{.line = line};
  entry.backend = take_field(text, line);
  entry.glob = take_field(text, line);
  const std::string word = take_field(text, line);
  const std::optional<reports::Status> status = reports::parse_status(word);
  if (!status) {
    bad_input(
        "line {}: {:?} is not one of fail, unsupported, crash, timeout, error, inconclusive and "
        "pass; a glob with spaces needs double quotes",
        line, word);
  }
  entry.status = *status;
  entry.reason = trim(text);
  return entry;
}

std::string format_field(const std::string& text) {
  if (text.find_first_of(" \"#") == std::string::npos && std::ranges::none_of(text, is_control)) {
    return text;
  }
  std::string field = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') field += '\\';
    field += is_control(c) ? fmt::format("\\x{:02x}", static_cast<int>(c)) : std::string(1, c);
  }
  return field + '"';
}

}  // namespace

std::vector<Expectation> parse_expectations(std::string_view file) {
  std::vector<Expectation> entries;
  int line = 0;
  for (const std::string_view text : split(without_byte_order_mark(file), '\n')) {
    ++line;
    if (!text.empty() && !text.starts_with('#')) entries.push_back(parse_expectation(text, line));
  }
  return entries;
}

std::string format_expectation(const reports::Result& result) {
  std::string reason =
      result.expected.value_or(result.message.substr(0, result.message.find('\n')));
  std::ranges::replace_if(reason, is_control, '?');
  return std::string(trim(fmt::format("{} {} {} {}", format_field(result.backend),
                                      format_field(result.suite + "/" + result.case_name),
                                      to_string(result.status), reason)));
}

}  // namespace assay::harness
