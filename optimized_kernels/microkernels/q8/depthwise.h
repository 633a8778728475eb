#pragma once

#include <cstdint>

#include "optimized_kernels/microkernels/q8/narrowing.h"
#include "optimized_kernels/microkernels/q8/stage.h"

namespace assay::optimized::q8 {

/// y[i,j] = narrow(start[j] + sum_t x[i * row_step + taps[t] + j] * weight[t,j], scale[j]).
/// A row is a flat array of pixels and channels, so few channels still fill the vectors. It is cut
/// into strips of one vector, and x must be readable to the end of the last.
struct DepthwiseArgs {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t period;  ///< After this many columns, the weights and the strips start again.
  const std::uint8_t* x;
  std::int64_t row_step;
  const std::int32_t* taps;
  std::int64_t tap_count;
  const std::uint8_t* strips;  ///< For each strip of a period: its starts, scales and weights.
  std::uint8_t* y;             ///< Dense.
  Narrowing narrowing;
};

/// A strip's starts and scales are in the order of strip_position(), and its weights are
/// [t / group][position][t % group].
struct DepthwiseKernel {
  /// A square filter of this size and stride, whose rows lie `row_step / stride` apart, and each
  /// start a new group. A size of 0 takes any taps.
  int size;
  int stride;
  StagedForm form;
  int strip_width;
  int group;
  int weight_size;  ///< In bytes. A uint8 weight less its zero point needs 2.
  void (*run)(const DepthwiseArgs&);
};

/// Interleaving keeps to blocks of 16 bytes, so each of four vectors has a quarter of each block.
constexpr int strip_position(int column, int strip_width) {
  return column % 16 / 4 * (strip_width / 4) + column / 16 * 4 + column % 4;
}

}  // namespace assay::optimized::q8
