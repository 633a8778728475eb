#include "formats/npy/npy_header.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "base/fail.h"

namespace assay {
namespace {

class HeaderReader {
 public:
  explicit HeaderReader(std::string_view text) : rest_(text) { skip_blanks(); }

  NpyHeader read_dict() {
    NpyHeader header;
    std::set<std::string_view> missing = {"descr", "fortran_order", "shape"};
    read_items("{", "}", [&] {
      const std::string_view key = read_string();
      expect(":");
      read_value(key, header);
      missing.erase(key);
    });
    if (!rest_.empty()) complain("nothing more");
    if (!missing.empty()) bad_input("the .npy header has no '{}'", *missing.begin());
    return header;
  }

 private:
  void read_value(std::string_view key, NpyHeader& header) {
    if (key == "descr") {
      if (rest_.starts_with('[')) bad_input("a structured array is not a tensor");
      header.descr = read_string();
    } else if (key == "fortran_order") {
      header.fortran_order = accept("True");
      if (!header.fortran_order && !accept("False")) complain("True or False");
    } else if (key == "shape") {
      header.shape = {};
      read_items("(", ")", [&] { header.shape.push_back(read_size()); });
    } else {
      bad_input("the .npy header has the unknown key {:?}", key);
    }
  }

  /// Items with commas between them, and perhaps one after the last.
  template <class ReadItem>
  void read_items(std::string_view open, std::string_view close, const ReadItem& read_item) {
    expect(open);
    while (!accept(close)) {
      read_item();
      if (!rest_.starts_with(close)) expect(",");
    }
  }

  std::string_view read_string() {
    accept("u");  // Python 2's mark of Unicode.
    const bool is_quoted = rest_.starts_with('\'') || rest_.starts_with('"');
    const std::size_t end = is_quoted ? rest_.find(rest_[0], 1) : std::string_view::npos;
    if (end == std::string_view::npos) complain("a quoted string");
    const std::string_view text = rest_.substr(1, end - 1);
    advance(end + 1);
    return text;
  }

  std::int64_t read_size() {
    std::int64_t size = -1;
    const auto parsed = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
    if (size < 0) bad_input("the .npy header has a bad size at {:?}", rest_.substr(0, 24));
    advance(parsed.ptr - rest_.data());
    accept("L");  // Python 2's mark of a long integer.
    return size;
  }

  bool accept(std::string_view token) {
    const bool matches = rest_.starts_with(token);
    if (matches) advance(token.size());
    return matches;
  }

  void expect(std::string_view token) {
    if (!accept(token)) complain(fmt::format("'{}'", token));
  }

  void advance(std::size_t count) {
    rest_.remove_prefix(count);
    skip_blanks();
  }

  /// White space and comments, and the NULs that some writers pad with.
  void skip_blanks() {
    using namespace std::string_view_literals;
    const auto skip_to = [&](std::size_t at) { rest_.remove_prefix(std::min(at, rest_.size())); };
    while (true) {
      skip_to(rest_.find_first_not_of(" \t\r\n\f\0"sv));
      if (!rest_.starts_with('#')) return;
      skip_to(rest_.find('\n'));
    }
  }

  [[noreturn]] void complain(std::string_view wanted) const {
    bad_input("the .npy header should have {} at {:?}", wanted, rest_.substr(0, 24));
  }

  std::string_view rest_;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view text) { return HeaderReader(text).read_dict(); }

}  // namespace assay
