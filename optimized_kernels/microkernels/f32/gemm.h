#pragma once

#include <cstdint>
#include <span>

#include "optimized_kernels/cpu/isa.h"
#include "optimized_kernels/microkernels/f32/epilogue.h"
#include "optimized_kernels/microkernels/segment.h"

namespace assay::optimized::f32 {

/// c[i,j] = epilogue(sum_k a[i,k] * b[k,j]), summed in the order of k however the work is split.
/// Row i of A is the `segments` of `a + row_offsets[i]`, end to end.
struct GemmArgs {
  std::int64_t rows;
  std::int64_t columns;
  const float* a;
  const std::int64_t* row_offsets;
  std::span<const Segment> segments;
  const float* b;  ///< From pack().
  std::int64_t panel_stride;
  float* c;
  std::int64_t c_stride;
  bool accumulate = false;  ///< The sums start from c, not from zero.
  Epilogue epilogue;
  std::span<const float> upcoming;  ///< A hint: the next call's B, to prefetch during this one.
};

/// packed[j / nr][k][j % nr] = b[k * depth_stride + j * column_stride], where the last panel may be
/// narrower. One of the two strides must be 1.
struct PackArgs {
  std::int64_t depth;
  std::int64_t columns;
  const float* b;
  std::int64_t depth_stride;
  std::int64_t column_stride;
  float* packed;
};

struct GemmKernel {
  int mr;  ///< The rows and columns of the tile that is held in registers.
  int nr;
  void (*pack)(const PackArgs&);
  void (*run)(const GemmArgs&);
  /// Does nothing but multiply and add in registers, and returns how many flops that was.
  std::int64_t (*fma_peak)(std::int64_t rounds);
};

const GemmKernel& gemm_kernel(Isa isa);

}  // namespace assay::optimized::f32
