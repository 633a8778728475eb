#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// An element type, numbered as in TensorFlow's DataType. A graph may name others, such as the
/// quantized ones, which stay inside it.
enum class DType {
  kInvalid = 0,
  kFloat32 = 1,
  kFloat64 = 2,
  kInt32 = 3,
  kUInt8 = 4,
  kInt16 = 5,
  kInt8 = 6,
  kString = 7,
  kComplex64 = 8,
  kInt64 = 9,
  kBool = 10,
  kBFloat16 = 14,
  kUInt16 = 17,
  kComplex128 = 18,
  kFloat16 = 19,
  kResource = 20,
  kVariant = 21,
  kUInt32 = 22,
  kUInt64 = 23,
};

/// NumPy's name for the dtype: "float32".
std::string to_string(DType dtype);
std::optional<DType> parse_dtype(std::string_view name);

/// The bytes that one element takes in memory. Throws for a dtype that no tensor holds.
std::size_t element_size(DType dtype);

struct DTypeSet {
  constexpr DTypeSet() = default;
  constexpr DTypeSet(DType dtype)  // NOLINT(google-explicit-constructor)
      : bits(static_cast<unsigned>(dtype) < 32 ? 1U << static_cast<unsigned>(dtype) : 0) {}

  /// Whether the two sets share a dtype.
  constexpr bool has(DTypeSet other) const { return (bits & other.bits) != 0; }
  std::vector<DType> list() const;

  std::uint32_t bits = 0;
};

constexpr DTypeSet operator|(DTypeSet a, DTypeSet b) {
  a.bits |= b.bits;
  return a;
}
constexpr DTypeSet operator|(DType a, DType b) { return DTypeSet(a) | DTypeSet(b); }
constexpr DTypeSet operator-(DTypeSet a, DTypeSet b) {
  a.bits &= ~b.bits;
  return a;
}

inline constexpr DTypeSet kFloats =
    DType::kFloat16 | DType::kBFloat16 | DType::kFloat32 | DType::kFloat64;
inline constexpr DTypeSet kComplexes = DType::kComplex64 | DType::kComplex128;
inline constexpr DTypeSet kSigned = DType::kInt8 | DType::kInt16 | DType::kInt32 | DType::kInt64;
inline constexpr DTypeSet kUnsigned =
    DType::kUInt8 | DType::kUInt16 | DType::kUInt32 | DType::kUInt64;
inline constexpr DTypeSet kIndexTypes = DType::kInt32 | DType::kInt64;
inline constexpr DTypeSet kIntegers = kSigned | kUnsigned;
inline constexpr DTypeSet kInexact = kFloats | kComplexes;
inline constexpr DTypeSet kReals = kFloats | kIntegers;
inline constexpr DTypeSet kNumbers = kReals | kComplexes;
/// Every dtype that can be fed or fetched.
inline constexpr DTypeSet kAnyType = kNumbers | DType::kBool | DType::kString;

using Complex = std::complex<double>;

/// The dtype whose elements are the C++ type T.
template <class T>
inline constexpr DType kDTypeOf = DType::kInvalid;
// clang-format off
template <> inline constexpr DType kDTypeOf<float> = DType::kFloat32;
template <> inline constexpr DType kDTypeOf<double> = DType::kFloat64;
template <> inline constexpr DType kDTypeOf<std::int8_t> = DType::kInt8;
template <> inline constexpr DType kDTypeOf<std::int16_t> = DType::kInt16;
template <> inline constexpr DType kDTypeOf<std::int32_t> = DType::kInt32;
template <> inline constexpr DType kDTypeOf<std::int64_t> = DType::kInt64;
template <> inline constexpr DType kDTypeOf<std::uint8_t> = DType::kUInt8;
template <> inline constexpr DType kDTypeOf<std::uint16_t> = DType::kUInt16;
template <> inline constexpr DType kDTypeOf<std::uint32_t> = DType::kUInt32;
template <> inline constexpr DType kDTypeOf<std::uint64_t> = DType::kUInt64;
template <> inline constexpr DType kDTypeOf<bool> = DType::kBool;
template <> inline constexpr DType kDTypeOf<std::complex<float>> = DType::kComplex64;
template <> inline constexpr DType kDTypeOf<Complex> = DType::kComplex128;
template <> inline constexpr DType kDTypeOf<std::string> = DType::kString;
// clang-format on

}  // namespace assay
