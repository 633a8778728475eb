#pragma once

#include <array>
#include <cstdint>

#include "optimized_kernels/cpu/isa.h"
#include "optimized_kernels/microkernels/functions.h"
#include "optimized_kernels/microkernels/q8/coding.h"

// A *step* is the distance between two levels, and an element's steps count from its zero.
namespace assay::optimized::q8 {

/// Of the steps a and b, with the factors p and q. The result is rounded to steps of y.
enum class Pairwise : std::uint8_t {
  kFixedSum,    ///< (a * p + b * q) / 2^shift. Needs int16 values for factors, and shift <= 22.
  kSum,         ///< a * p + b * q, in float32. Needs factors below 2^20.
  kSquaredSum,  ///< (a * p + b * q)², in float32. Needs factors below 64.
  kProduct,     ///< a * b * p, in float32. Needs |p| <= 2^14.
  kSlowSum,     ///< As kSum, in float64 and with any factors.
  kSlowSquaredSum,
  kMaximum,  ///< Of the levels. Needs one coding for all three.
  kMinimum,
  kCount,
};

struct PairwiseParameters {
  Coding a;
  Coding b;
  Coding y;
  double p = 0;
  double q = 0;
  int shift = 0;
};

/// y[i,j] = f(a[i,j], b[i,j]), with y dense. `y` may be a dense operand.
struct PairwiseArgs {
  std::int64_t rows;
  std::int64_t columns;
  const std::uint8_t* a;
  const std::uint8_t* b;
  std::uint8_t* y;
  std::int64_t a_row_stride = 0;
  std::int64_t b_row_stride = 0;
  bool b_repeats = false;  ///< One element stands for its whole row.
};
using PairwiseFunction = void (*)(const PairwiseArgs&, const PairwiseParameters&);

/// What each stored byte becomes.
using ByteTable = std::array<std::uint8_t, 256>;

/// y[i] = table[x[i]]. `y` may be `x`.
using LookupFunction = void (*)(const ByteTable& table, const std::uint8_t* x, std::uint8_t* y,
                                std::int64_t size);

struct ElementwiseKernels {
  KernelTable<Pairwise, PairwiseFunction> pairwise;
  /// y[i] = x[i] * factor, rounded to steps with a half away from zero. NaN is 0 steps.
  void (*quantize)(const float* x, std::uint8_t* y, std::int64_t size, float factor, Coding);
  /// y[i] = the steps of x[i] * scale.
  void (*dequantize)(const std::uint8_t* x, float* y, std::int64_t size, float scale, Coding);
  LookupFunction lookup;
};

const ElementwiseKernels& elementwise_kernels(Isa isa);

}  // namespace assay::optimized::q8
