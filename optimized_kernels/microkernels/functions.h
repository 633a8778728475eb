#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

// The functions that micro-kernels compute, whatever their dtype.
namespace assay::optimized {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

enum class Unary : std::uint8_t {
  kAbs,
  kCeil,
  kClamp,       ///< To [alpha, beta].
  kCubicSwish,  ///< x sigmoid(alpha x + beta x³), as in the tanh form of GELU.
  kElu,
  kErf,
  kErfc,
  kExp,
  kFloor,
  kGelu,
  kHardSigmoid,  ///< relu6(x + 3) / 6.
  kHardSwish,
  kLeakyRelu,  ///< With the slope alpha.
  kLog,
  kNeg,
  kReciprocal,
  kRsqrt,
  kSelu,
  kSigmoid,
  kSoftplus,
  kSoftsign,
  kSqrt,
  kSquare,
  kSwish,  ///< x sigmoid(alpha x).
  kTanh,
  kCount,
};

/// A unary function with its parameters.
struct UnaryCall {
  Unary function;
  float alpha = 0;
  float beta = 0;
};

enum class Binary : std::uint8_t {
  kAdd,
  kDiv,
  kDivNoNan,
  kMax,
  kMin,
  kMul,
  kPow,
  kPrelu,  ///< max(a, 0) + min(a, 0) * b.
  kSquaredDifference,
  kSub,
  kCount,
};

enum class Reduction : std::uint8_t { kMax, kMin, kSum, kCount };

/// A kernel for each value of `Enum`.
template <class Enum, class Kernel>
struct KernelTable {
  std::array<Kernel, static_cast<std::size_t>(Enum::kCount)> kernels;

  const Kernel& operator[](Enum key) const { return kernels[static_cast<std::size_t>(key)]; }
};

/// The table of `kernel.operator()<key>()` for each key of `Enum`.
template <class Enum, class Kernel>
constexpr auto tabulate(Kernel kernel) {
  return [&]<int... kKey>(std::integer_sequence<int, kKey...>) {
    return std::array{kernel.template operator()<static_cast<Enum>(kKey)>()...};
  }
  (std::make_integer_sequence<int, static_cast<int>(Enum::kCount)>());
}

}  // namespace assay::optimized
