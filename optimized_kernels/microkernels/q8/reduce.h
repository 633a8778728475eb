#pragma once

#include <array>
#include <cstdint>

#include "optimized_kernels/cpu/isa.h"
#include "optimized_kernels/microkernels/q8/coding.h"

// No output of these may overlap an input, unless its kernel says so.
namespace assay::optimized::q8 {

/// A sum of this many levels fits an int32.
inline constexpr std::int64_t kMostTerms = 1 << 23;

/// y = the sum of the steps of some x, times `factor`, rounded to steps.
struct Averaging {
  Coding x;
  Coding y;
  float factor = 1;
};

/// y[p * y_stride + c] reduces x[p * pixel_stride + i * row_stride + j * column_stride + c] over
/// i < rows and j < columns, of which there are 1 to kMostTerms.
struct PoolArgs {
  std::int64_t pixels;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t channels;
  const std::uint8_t* x;
  std::int64_t pixel_stride;
  std::int64_t row_stride;
  std::int64_t column_stride;
  std::uint8_t* y;
  std::int64_t y_stride;
};
using PoolFunction = void (*)(const PoolArgs&, const Averaging&);

/// exp(-rate * d), for an element d steps below the largest of its row.
struct Decay {
  /// Needs rate >= 0.
  Decay(double rate, Coding x);

  /// If so, float32 has the range for d to count from the highest level, which spares a search of
  /// the row, and the tables are by stored byte instead of by d.
  bool is_gentle;
  std::array<float, 16> coarse;
  std::array<float, 16> fine;
  /// coarse[i / 16] * fine[i % 16], so that a kernel may use either form.
  std::array<float, 256> products;
};

/// y[i,j] = softmax(x[i])[j] * factor, rounded to steps. `y` may be `x`. Needs factor <= 2^30.
struct SoftmaxArgs {
  std::int64_t rows;
  std::int64_t columns;
  const std::uint8_t* x;
  std::uint8_t* y;
  float* scratch;  ///< Room for two rows.
};

/// y[i] = the first j < length at which x[i * stride + j * term_stride] ^ mask is least.
struct RankArgs {
  std::int64_t count;
  std::int64_t length;
  const std::uint8_t* x;
  std::int64_t stride;
  std::int64_t term_stride;
  std::uint8_t mask;
  std::int32_t* y;
};

struct ReductionKernels {
  PoolFunction average;
  /// Reads only the flip of x, which is that of y too.
  PoolFunction largest;
  /// y[i] averages the 1 to kMostTerms `columns` of row i.
  void (*average_rows)(const std::uint8_t* x, std::uint8_t* y, std::int64_t rows,
                       std::int64_t columns, const Averaging&);
  void (*softmax)(const SoftmaxArgs&, const Decay&, const Averaging&);
  void (*first_least)(const RankArgs&);
};

const ReductionKernels& reduction_kernels(Isa isa);

}  // namespace assay::optimized::q8
