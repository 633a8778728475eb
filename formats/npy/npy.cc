#include "formats/npy/npy.h"

#include <bit>
#include <charconv>

#include "base/fail.h"
#include "formats/npy/npy_header.h"

namespace assay {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kNpyMagic = "\x93NUMPY";

constexpr std::pair<std::string_view, DType> kNpyCodes[] = {
    {"f2", DType::kFloat16}, {"V2", DType::kBFloat16},  {"f4", DType::kFloat32},
    {"f8", DType::kFloat64}, {"i1", DType::kInt8},      {"i2", DType::kInt16},
    {"i4", DType::kInt32},   {"i8", DType::kInt64},     {"u1", DType::kUInt8},
    {"u2", DType::kUInt16},  {"u4", DType::kUInt32},    {"u8", DType::kUInt64},
    {"b1", DType::kBool},    {"c8", DType::kComplex64}, {"c16", DType::kComplex128},
};

/// NumPy never writes a C type's letter or a dtype's name, but it reads them.
constexpr std::pair<std::string_view, std::string_view> kNpyLetters[] = {
    {"e", "f2"}, {"f", "f4"}, {"d", "f8"}, {"b", "i1"}, {"h", "i2"}, {"i", "i4"}, {"q", "i8"},
    {"B", "u1"}, {"H", "u2"}, {"I", "u4"}, {"Q", "u8"}, {"?", "b1"}, {"F", "c8"}, {"D", "c16"},
};

std::string_view take_bytes(std::string_view& file, std::size_t count) {
  if (file.size() < count) bad_input("the .npy file ends inside its header");
  const std::string_view taken = file.substr(0, count);
  file.remove_prefix(count);
  return taken;
}

NpyHeader take_npy_header(std::string_view& file) {
  if (!file.starts_with(kNpyMagic)) bad_input("not a .npy file: it does not start with \\x93NUMPY");
  const int version = static_cast<unsigned char>(take_bytes(file, 8)[kNpyMagic.size()]);
  if (version < 1 || version > 3) bad_input(".npy version {} is not one of 1, 2 and 3", version);
  std::uint32_t length = 0;
  take_bytes(file, version == 1 ? 2 : 4).copy(reinterpret_cast<char*>(&length), sizeof length);
  return parse_npy_header(take_bytes(file, length));
}

/// A kind and a size, such as "f4": `descr` without its byte order.
std::string_view npy_code(std::string_view descr) {
  if (descr.find_first_of("<>|=") == 0) descr.remove_prefix(1);
  for (const auto& [letter, code] : kNpyLetters) {
    if (descr == letter) return code;
  }
  return descr;
}

Tensor parse_npy_strings(const NpyHeader& header, std::string_view digits, std::string_view body) {
  std::int64_t width = -1;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, width).ptr != end || width < 0) {
    bad_input("NumPy dtype {:?} has a bad size", header.descr);
  }
  const std::int64_t needed = Shape{header.shape.element_count(), width}.element_count();
  if (needed != std::ssize(body)) {
    bad_input("{} strings of {} bytes take {} bytes, but there are {}", header.shape, width, needed,
              body.size());
  }
  Tensor tensor(DType::kString, header.shape);
  for (std::string& element : tensor.data<std::string>()) {
    const std::string_view padded = take_bytes(body, width);
    element = padded.substr(0, padded.find_last_not_of('\0') + 1);
  }
  return tensor;
}

void swap_byte_order(Tensor& tensor) {
  const std::size_t word = element_size(tensor.dtype()) / (kComplexes.has(tensor.dtype()) ? 2 : 1);
  for (std::size_t at = 0; at < tensor.byte_size(); at += word) {
    std::reverse(tensor.bytes() + at, tensor.bytes() + at + word);
  }
}

Tensor parse_npy_body(const NpyHeader& header, std::string_view body) {
  const std::string_view code = npy_code(header.descr);
  if (code.starts_with('S')) return parse_npy_strings(header, code.substr(1), body);
  for (const auto& [known, dtype] : kNpyCodes) {
    if (code != known && code != to_string(dtype)) continue;
    Tensor tensor = Tensor::from_bytes(dtype, header.shape, body);
    if (header.descr.starts_with('>')) swap_byte_order(tensor);
    return tensor;
  }
  if (code.starts_with('O')) {
    bad_input("this array is pickled; save it with a numeric dtype, or strings with astype('S')");
  }
  if (code.starts_with('U')) {
    bad_input("this array holds Unicode text; save it as bytes, with numpy.char.encode");
  }
  bad_input("NumPy dtype {:?} is not one of TensorFlow's", code);
}

Tensor from_fortran_order(const Tensor& stored) {
  Shape strides;
  std::int64_t stride = 1;
  for (const std::int64_t size : stored.shape()) {
    strides.push_back(stride);
    stride *= size;
  }
  Tensor tensor(stored.dtype(), stored.shape());
  std::int64_t offset = 0;
  for_each_index(stored.shape(),
                 [&](const Index& i) { tensor.copy_from(offset++, stored, dot(i, strides)); });
  return tensor;
}

std::string npy_file(std::string_view descr, const Shape& shape, std::string_view body) {
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   descr, fmt::join(shape, ", "), shape.rank() == 1 ? "," : "");
  // NumPy starts the body on a multiple of 64 bytes.
  header.append(63 - (header.size() + 10) % 64, ' ').push_back('\n');
  const char version_and_length[] = {1, 0, static_cast<char>(header.size() & 0xff),
                                     static_cast<char>(header.size() >> 8)};
  return std::string(kNpyMagic).append(version_and_length, 4).append(header).append(body);
}

std::string serialize_npy_strings(const Tensor& tensor) {
  std::size_t width = 1;
  for (const std::string& element : tensor.data<std::string>()) {
    if (element.ends_with('\0')) bad_input("a .npy file cannot hold a string that ends in NUL");
    width = std::max(width, element.size());
  }
  std::string body;
  for (const std::string& element : tensor.data<std::string>()) {
    body.append(element).append(width - element.size(), '\0');
  }
  return npy_file(fmt::format("|S{}", width), tensor.shape(), body);
}

}  // namespace

Tensor parse_npy(std::string_view file) {
  const NpyHeader header = take_npy_header(file);
  const Tensor tensor = parse_npy_body(header, file);
  return header.fortran_order ? from_fortran_order(tensor) : tensor;
}

std::string serialize_npy(const Tensor& tensor) {
  for (const auto& [code, dtype] : kNpyCodes) {
    if (dtype != tensor.dtype()) continue;
    const char order = element_size(dtype) == 1 ? '|' : '<';
    return npy_file(fmt::format("{}{}", order, code), tensor.shape(), tensor.byte_view());
  }
  if (tensor.dtype() != DType::kString) unsupported("a .npy file cannot hold {}", tensor.dtype());
  return serialize_npy_strings(tensor);
}

}  // namespace assay
