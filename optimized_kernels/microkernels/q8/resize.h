#pragma once

#include <cstdint>
#include <span>

#include "optimized_kernels/cpu/isa.h"
#include "optimized_kernels/microkernels/q8/coding.h"

// Bilinear resizing, on *fine* levels: int16s that count 128ths. To blend u and v by a weight w is
// to take u + (v - u) * w / 2^15, rounded.
namespace assay::optimized::q8 {

/// Each array of fine levels must have room for this many more than it holds.
inline constexpr std::int64_t kFineSlack = 64;

struct PixelBlend {
  std::int64_t lower;
  std::int64_t upper;
  std::int16_t weight;
};

struct ResizeKernels {
  void (*refine)(const std::uint8_t* x, std::int16_t* y, std::int64_t size, Coding);
  /// y[i * channels + c] blends x[blends[i].lower + c] and x[blends[i].upper + c].
  void (*blend_pixels)(std::span<const PixelBlend> blends, std::int64_t channels,
                       const std::int16_t* x, std::int16_t* y);
  /// y[i] blends lower[i] and upper[i], and is rounded to a level.
  void (*blend_rows)(const std::int16_t* lower, const std::int16_t* upper, std::int16_t weight,
                     std::uint8_t* y, std::int64_t size, Coding);
};

const ResizeKernels& resize_kernels(Isa isa);

}  // namespace assay::optimized::q8
