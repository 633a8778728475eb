#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "optimized_kernels/cpu/isa.h"
#include "optimized_kernels/microkernels/f32/epilogue.h"

namespace assay::optimized::f32 {

/// One output row of a window that slides over an image whose channels are innermost. Taps in the
/// padding are left out: the caller clips the rows and the kernel clips the columns.
struct WindowArgs {
  const float* input;  ///< The first of the window's rows that is inside the image.
  std::int64_t rows;
  std::int64_t row_stride;
  std::int64_t input_width;
  std::int64_t channels;
  std::int64_t window_width;
  std::int64_t stride;
  std::int64_t dilation;
  std::int64_t padding;  ///< Columns before the image.
  const float* weights;  ///< [rows][window_width][channels]. Pools have none.
  float* output;         ///< Must not overlap another operand.
  std::int64_t output_width;
  Epilogue epilogue;  ///< Pools have none.
};
using WindowFunction = void (*)(const WindowArgs&);

/// output[y,x,c] = epilogue(sum of input * weights over a square window), with zeros for padding.
/// Needs at least `lanes` channels, and the middle column of each window inside the image.
struct DepthwiseArgs {
  /// The rows of the image that the windows cover. For a row of padding, a row of zeros.
  std::array<const float*, 6> rows;
  std::int64_t input_width;
  std::int64_t channels;
  std::int64_t padding;  ///< Columns before the image.
  /// [vector of channels][tap][lane]. The last vector steps back, to end with the channels.
  const float* weights;
  float* output;  ///< Must not overlap another operand.
  std::int64_t output_rows;
  std::int64_t output_width;
  std::int64_t output_stride;  ///< From pixel to pixel. The input's is `channels`.
  Epilogue epilogue;
};

struct DepthwiseKernel {
  int size;
  int stride;
  int rows;             ///< The most output rows of one call.
  int least_width = 1;  ///< A narrower output is better left to another kernel.
  void (*run)(const DepthwiseArgs&);
};

struct WindowKernels {
  int lanes;
  std::span<const DepthwiseKernel> depthwise;  ///< Best first.
  WindowFunction any_depthwise;                ///< For the windows that none of those takes.
  WindowFunction max_pool;
  WindowFunction average_pool;
};

const WindowKernels& window_kernels(Isa isa);

}  // namespace assay::optimized::f32
