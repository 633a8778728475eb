#pragma once

#include "optimized_kernels/microkernels/f32/window.h"
#include "optimized_kernels/operators/f32/fused_tail.h"
#include "optimized_kernels/operators/geometry.h"

namespace assay::optimized::f32 {

/// The micro-kernel that takes this window, or null.
const DepthwiseKernel* find_depthwise_kernel(Isa isa, const ImageWindow& window,
                                             std::int64_t channels);

/// A depthwise convolution of multiplier 1 that has a DepthwiseKernel. Input 1 is its filter.
class TiledDepthwise {
 public:
  /// Packs a constant filter now, and reserves scratch memory in `owner` for any other.
  TiledDepthwise(const Step& step, const Target& target, const ImageWindow& window,
                 Operator& owner);

  void operator()(const float* images, const Buffers& buffers) const;

  /// How many rows of the output a band has, and how many of the image it reads.
  int band_rows() const { return kernel_->rows; }
  int rows_read() const { return (kernel_->rows - 1) * kernel_->stride + kernel_->size; }

  /// Rows of an image in memory, where row i is the (i mod `rows`)th. It may have only some
  /// channels.
  struct Ring {
    const float* start;
    std::int64_t rows;
    std::int64_t channels;
    std::int64_t first_channel = 0;
  };
  /// Computes the band that starts at `row` of the output, on this thread. Unless it goes
  /// `elsewhere`, it goes to its place in the output.
  void run_band(std::int64_t image, std::int64_t row, Ring input, const Buffers& buffers,
                float* elsewhere = nullptr) const;

 private:
  void pack(const float* filter, float* packed) const;

  int threads_;
  int lanes_;
  ImageWindow window_;
  std::int64_t batch_;
  std::int64_t channels_;
  const DepthwiseKernel* kernel_;
  FusedTail tail_;
  std::shared_ptr<float> zero_row_;
  std::shared_ptr<float> packed_constant_;
  std::size_t packed_offset_ = 0;
};

}  // namespace assay::optimized::f32
