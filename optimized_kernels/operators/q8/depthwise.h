#pragma once

#include "optimized_kernels/operators/q8/staging.h"

namespace assay::optimized::q8 {

/// A depthwise convolution with packed weights, which computes a band of output rows at a time.
class Depthwise {
 public:
  Depthwise(const Step& step, Isa isa);

  const ImageWindow& window() const { return window_; }
  const Staging& staging() const { return staging_; }
  /// How many output rows make a band that suits the caches.
  std::int64_t best_band_rows() const;
  std::span<const std::byte> weights() const;

  void run(const std::uint8_t* staged, std::int64_t rows, std::uint8_t* y) const;

 private:
  std::int64_t choose_period() const;
  void pack(const Step& step);

  ImageWindow window_;
  std::int64_t channels_;
  const DepthwiseKernel& kernel_;
  Staging staging_;
  Narrowing narrowing_;
  std::int64_t period_;
  std::vector<std::int32_t> taps_;
  std::int64_t packed_bytes_ = 0;
  std::shared_ptr<std::uint8_t> packed_;
};

}  // namespace assay::optimized::q8
