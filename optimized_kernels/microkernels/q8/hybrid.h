#pragma once

#include <cstdint>

namespace assay::optimized::q8 {

/// The two ends of a layer with integer weights and float activations.
struct HybridKernels {
  /// Rounds x to multiples of max|x| / 127, which it returns. That is NaN unless all are finite.
  float (*quantize)(const float* x, std::int64_t count, std::uint8_t* signed_bytes);
  /// y[j] = float(sums[j]) * (scales[j] * step)
  void (*rescale)(const std::int32_t* sums, const float* scales, float step, std::int64_t count,
                  float* y);
};

}  // namespace assay::optimized::q8
