#include "harness/suites/op_test_examples.h"

#include <charconv>
#include <limits>

#include "base/fail.h"
#include "base/text.h"
#include "graph/convert.h"

namespace assay::harness {
namespace {

bool skip_prefix(std::string_view& text, std::string_view prefix) {
  const bool matches = text.starts_with(prefix);
  if (matches) text.remove_prefix(prefix.size());
  return matches;
}

/// Integers are printed by way of float64, which rounds the largest ones up to 2^63 or 2^64.
template <class T>
bool is_largest_rounded_up(std::string_view digits) {
  return std::is_integral_v<T> &&
         digits == fmt::format("{:.0f}", static_cast<double>(std::numeric_limits<T>::max()));
}

/// Reads the number at the start of `text`, and moves past it.
template <class T>
T take_number(std::string_view& text) {
  if constexpr (std::is_same_v<T, Complex>) {
    const auto real = take_number<double>(text);
    skip_prefix(text, "+");
    const auto imaginary = take_number<double>(text);
    skip_prefix(text, "j");
    return {real, imaginary};
  } else {
    T number = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
    if (parsed.ec != std::errc()) {
      if (!is_largest_rounded_up<T>({text.data(), parsed.ptr})) {
        bad_input("{:?} is not a number of its dtype", text.substr(0, 24));
      }
      number = std::numeric_limits<T>::max();
    }
    text.remove_prefix(parsed.ptr - text.data());
    // Integers are printed with decimals too.
    if (std::is_integral_v<T> && skip_prefix(text, ".")) {
      text.remove_prefix(std::min(text.find_first_not_of('0'), text.size()));
    }
    return number;
  }
}

template <class T>
std::vector<T> parse_number_list(std::string_view text) {
  std::vector<T> numbers;
  while (!text.empty()) {
    numbers.push_back(take_number<T>(text));
    if (!text.empty() && !skip_prefix(text, ","))
      bad_input("a comma is missing before {:?}", text.substr(0, 24));
  }
  return numbers;
}

std::string decode_hex(std::string_view hex) {
  std::string bytes;
  for (; !hex.empty(); hex.remove_prefix(2)) {
    unsigned char byte = 0;
    if (hex.size() < 2 ||
        std::from_chars(hex.data(), hex.data() + 2, byte, 16).ptr != hex.data() + 2) {
      bad_input("{:?} is not hexadecimal", hex.substr(0, 24));
    }
    bytes.push_back(static_cast<char>(byte));
  }
  return bytes;
}

/// A count, count + 1 offsets, then the strings' bytes.
std::vector<std::string> parse_string_blob(std::string_view hex) {
  const std::string blob = decode_hex(hex);
  const auto word = [&](std::size_t i) {
    std::uint32_t value = 0;
    if (blob.size() / sizeof value <= i) bad_input("the strings are cut short");
    blob.copy(reinterpret_cast<char*>(&value), sizeof value, i * sizeof value);
    return value;
  };
  std::vector<std::string> strings;
  for (std::size_t i = 1; !blob.empty() && i <= word(0); ++i) {
    if (word(i) > word(i + 1) || word(i + 1) > blob.size())
      bad_input("a string's offset is out of range");
    strings.push_back(blob.substr(word(i), word(i + 1) - word(i)));
  }
  return strings;
}

Tensor parse_values(DType dtype, const Shape& shape, std::string_view text) {
  if (dtype == DType::kString) return Tensor::of<std::string>(shape, parse_string_blob(text));
  if (kComplexes.has(dtype)) return from_vector(dtype, shape, parse_number_list<Complex>(text));
  if (kFloats.has(dtype)) return from_vector(dtype, shape, parse_number_list<double>(text));
  if (dtype == DType::kUInt64)
    return from_vector(dtype, shape, parse_number_list<std::uint64_t>(text));
  const Tensor wide = Tensor::of<std::int64_t>(shape, parse_number_list<std::int64_t>(text));
  Tensor narrow = convert(wide, dtype);
  if (convert(narrow, DType::kInt64) != wide) bad_input("a value does not fit {}", dtype);
  return narrow;
}

DType parse_numpy_dtype(std::string_view name) {
  if (name == "object" || name.starts_with("|S")) return DType::kString;
  const std::optional<DType> dtype = parse_dtype(name);
  if (!dtype || !kAnyType.has(*dtype)) bad_input("{:?} is not a dtype", name);
  return *dtype;
}

class ExampleReader {
 public:
  explicit ExampleReader(std::string_view file)
      : lines_(split(without_byte_order_mark(file), '\n')) {}

  std::size_t line_number() const { return next_; }

  std::vector<Example> read_all() {
    std::vector<Example> examples;
    for (std::int64_t left = count("test_cases", 1); left > 0; --left) {
      examples.push_back({.inputs = tensors("inputs", 0), .outputs = tensors("outputs", 1)});
    }
    return examples;
  }

 private:
  std::string_view next_line() const { return next_ < lines_.size() ? lines_[next_] : ""; }

  /// What follows "key," on the next line.
  std::string_view field(std::string_view key) {
    std::string_view line = next_line();
    ++next_;
    if (!skip_prefix(line, key) || !(line.empty() || skip_prefix(line, ","))) {
      bad_input("it should start with \"{},\"", key);
    }
    return line;
  }

  std::int64_t count(std::string_view key, std::int64_t least) {
    std::string_view text = field(key);
    const auto number = take_number<std::int64_t>(text);
    if (number < least) bad_input("there must be at least {} of {}", least, key);
    return number;
  }

  std::vector<std::pair<std::string, Tensor>> tensors(std::string_view key, std::int64_t least) {
    std::vector<std::pair<std::string, Tensor>> named;
    for (std::int64_t left = count(key, least); left > 0; --left) {
      // An input whose value is None is counted, but not written.
      if (key == "inputs" && next_line().starts_with("outputs,")) break;
      const std::string_view name = next_line().starts_with("dtype,") ? "" : field("name");
      const DType dtype = parse_numpy_dtype(field("dtype"));
      const Shape shape(parse_number_list<std::int64_t>(field("shape")));
      named.emplace_back(name, parse_values(dtype, shape, field("values")));
    }
    return named;
  }

  std::vector<std::string_view> lines_;
  std::size_t next_ = 0;
};

}  // namespace

std::vector<Example> parse_examples(std::string_view file) {
  ExampleReader reader(file);
  return with_context([&] { return fmt::format("line {}", reader.line_number()); },
                      [&] { return reader.read_all(); });
}

}  // namespace assay::harness
