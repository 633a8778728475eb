#pragma once

#include "optimized_kernels/operators/f32/direct_convolution.h"
#include "optimized_kernels/operators/f32/tiled_depthwise.h"

namespace assay::optimized::f32 {

/// Whether StreamedDepthwise takes this step and the one that makes its image.
bool can_stream(const Step& convolution, const Step& depthwise, Isa isa);

/// Whether StreamedDepthwise takes this step as its third part.
bool can_project(const Step& step);

/// A convolution, the depthwise one that reads it, and perhaps a pointwise one after that, a few
/// rows at a time, so that the images between them never leave the cache. They are the step's
/// Parts. Its inputs are theirs, less those images.
class StreamedDepthwise {
 public:
  StreamedDepthwise(const Step& step, const Target& target, Operator& owner);

  void operator()(const Buffers& buffers) const;

 private:
  /// A thread's rows of the image between the two. They serve on if it takes the band that follows.
  struct alignas(kCacheLine) Ring {
    float* start;
    float* band;  ///< Of the depthwise output, if a projection follows.
    std::int64_t next_band = 0;
    std::int64_t next_row = 0;  ///< The first row of the image that it has not had.
  };

  void run_bands(std::int64_t begin, std::int64_t end, const float* source, Ring& ring,
                 const Buffers& buffers) const;

  ImageWindow window_;  ///< Of the depthwise convolution.
  DirectConvolution convolution_;
  TiledDepthwise depthwise_;
  std::optional<DirectConvolution> projection_;
  std::size_t convolution_inputs_;
  std::size_t depthwise_inputs_;
  std::int64_t channels_;
  std::int64_t output_channels_;
  std::int64_t row_size_;
  std::int64_t image_bands_;
  std::int64_t bands_;
  int threads_;
  std::size_t rings_offset_;
  std::size_t bands_offset_ = 0;
  std::size_t states_offset_;
};

/// The first two of those, on a small image, a slice of the channels at a time. Each slice needs
/// only its own part of the filter, however large that is.
class SlicedDepthwise {
 public:
  static constexpr std::int64_t kSliceChannels = 64;

  SlicedDepthwise(const Step& step, const Target& target, Operator& owner);

  void operator()(const Buffers& buffers) const;

 private:
  ImageWindow window_;  ///< Of the depthwise convolution.
  DirectConvolution convolution_;
  TiledDepthwise depthwise_;
  std::size_t convolution_inputs_;
  std::int64_t images_;
  std::int64_t slice_size_ = 0;
  int threads_;
  std::size_t slices_offset_ = 0;
};

}  // namespace assay::optimized::f32
