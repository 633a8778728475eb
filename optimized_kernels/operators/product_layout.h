#pragma once

#include <cstdint>
#include <vector>

#include "optimized_kernels/microkernels/segment.h"

namespace assay::optimized {

/// Element [k,j] of matrix m is at m * stride + k * depth_stride + j * column_stride.
struct MatrixBatch {
  std::int64_t count;
  std::int64_t stride;
  std::int64_t depth_stride;
  std::int64_t column_stride;
};

/// Where the operands of a batch of products C = A B lie. A matrix product and a convolution
/// differ only in this. No size may be zero.
struct ProductLayout {
  /// One product of the batch, or one group of a convolution.
  struct Member {
    std::int64_t a_offset;
    std::int64_t b_index;
    std::int64_t c_offset;
    std::int64_t first_column = 0;  ///< In the bias.
  };

  std::vector<std::int64_t> row_offsets;  ///< With `segments`, the rows of A: see GemmArgs.
  std::vector<Segment> segments;
  std::int64_t columns;
  MatrixBatch b;
  std::int64_t c_stride;
  std::vector<Member> members;
  /// If set, a block of columns is to have about this many, and no fewer.
  std::int64_t block_columns = 0;
  bool seldom_runs = false;     ///< Even a constant B is then packed in each run, to save memory.
  bool stays_in_cache = false;  ///< A constant B is read again and again in one run.
};

}  // namespace assay::optimized
