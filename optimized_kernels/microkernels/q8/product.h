#pragma once

#include <cstdint>

#include "optimized_kernels/microkernels/q8/narrowing.h"
#include "optimized_kernels/microkernels/q8/stage.h"

namespace assay::optimized::q8 {

/// No tile has more rows. The arrays that are said to be *padded* have room for this many more.
inline constexpr int kMostTileRows = 10;

/// Where a row of the product starts in A and in C, in bytes.
struct ProductRow {
  std::int32_t a;
  std::int32_t c;
};

/// sum[i,j] = starts[j] - row_terms[i] + sum_k a[i,k] * b[k,j], modulo 2^32.
/// Row i of A is, for each step, the `step_depth` staged elements at a + rows[i].a + steps[step].
struct ProductArgs {
  const ProductRow* rows;
  std::int64_t row_count;
  const std::int32_t* steps;
  std::int64_t step_count;
  std::int64_t columns;
  const std::uint8_t* a;
  const std::int8_t* b;  ///< From pack().
  /// These two have the columns rounded up to `column_unit`.
  const std::int32_t* starts;
  const float* scales;
  const std::int32_t* row_terms = nullptr;  ///< Optional and padded, `column_unit` apart.

  std::uint8_t* c = nullptr;  ///< Takes the narrowed sums.
  Narrowing narrowing;
  std::int32_t* sums = nullptr;  ///< Or else this, dense, with rounded columns and padded rows.

  std::uint8_t* workspace = nullptr;  ///< For the padded rows of A, if the kernel `gathers`.
  const void* upcoming = nullptr;     ///< A hint: the next call's B.
};

/// Lays out b[k * depth_stride + j * column_stride] ^ flip in panels, each as [k / group][j][k %
/// group], from its row `first` on. What it does not write of `packed` must be zero.
struct PackArgs {
  std::int64_t depth;
  std::int64_t columns;
  const std::uint8_t* b;
  std::int64_t depth_stride;
  std::int64_t column_stride;
  std::uint8_t flip;
  std::int8_t* packed;
  std::int64_t first;         ///< A multiple of `step_depth`.
  std::int64_t packed_depth;  ///< Likewise.
};

struct ProductKernel {
  StagedForm form;
  int step_depth;
  int panel_width;
  int column_unit;  ///< The last panel's width is rounded up to this.
  bool gathers;
  void (*pack)(const PackArgs&);
  void (*run)(const ProductArgs&);
};

}  // namespace assay::optimized::q8
