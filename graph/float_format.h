#pragma once

#include <cstdint>

#include "graph/dtype.h"

namespace assay {

/// A binary floating-point format, described in doubles.
struct FloatFormat {
  double epsilon;  ///< The gap between 1 and the next value.
  double smallest_normal;
  double largest;

  /// The gap between the format's values around `x`.
  double ulp(double x) const;
  /// The format's nearest value, ties to even; infinite beyond its range.
  double round(double x) const;
};

/// The format of a float dtype, or of each part of a complex one.
const FloatFormat& float_format(DType dtype);

/// A float16 or bfloat16 element.
template <DType kDType>
struct Float16Bits {
  Float16Bits() = default;
  explicit Float16Bits(double value);
  explicit operator double() const;

  std::uint16_t bits;
};

using Float16 = Float16Bits<DType::kFloat16>;
using BFloat16 = Float16Bits<DType::kBFloat16>;

template <DType kDType>
inline constexpr DType kDTypeOf<Float16Bits<kDType>> = kDType;

}  // namespace assay
