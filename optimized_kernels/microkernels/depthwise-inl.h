// Included by kernels.cc, once for each instruction set.

#include "optimized_kernels/microkernels/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::HWY_NAMESPACE {

/// Neighbouring outputs that are computed together, and so share their loads.
inline constexpr int kDepthwiseOutputs = 8;

template <int kWidth, int kStride>
inline constexpr int kDepthwiseInputs = (kDepthwiseOutputs - 1) * kStride + kWidth;

/// Computes all channels of the outputs from `x`. Only a tile at an edge checks its columns.
template <int kWidth, int kStride, bool kAtEdge>
HWY_NOINLINE void depthwise_tile(const WindowArgs& shared, std::int64_t x) {
  const WindowArgs args = shared;  // A copy, which no store can alias.
  const std::int64_t channels = args.channels;
  const std::int64_t left = x * kStride - args.padding;
  const std::int64_t outputs = kAtEdge ? args.output_width - x : kDepthwiseOutputs;
  const Vector min = splat(args.epilogue.min);
  const Vector max = splat(args.epilogue.max);
  for (std::int64_t next = 0; next < channels; next += kLanes) {
    // The last vector steps back to end with the channels, and computes a few of them again.
    const std::int64_t channel = std::min(next, channels - kLanes);
    Vector sums[kDepthwiseOutputs];
    ASSAY_UNROLL for (Vector& sum : sums) sum = zeros();
    for (std::int64_t row = 0; row < args.rows; ++row) {
      Vector weights[kWidth];
      ASSAY_UNROLL for (int tap = 0; tap < kWidth; ++tap) {
        weights[tap] = load(args.weights + (row * kWidth + tap) * channels + channel);
      }
      const float* input = args.input + row * args.row_stride + channel;
      ASSAY_UNROLL for (int column = 0; column < kDepthwiseInputs<kWidth, kStride>; ++column) {
        if (kAtEdge && left + column >= args.input_width) break;
        if (kAtEdge && left + column < 0) continue;
        const Vector value = load(input + (left + column) * channels);
        ASSAY_UNROLL for (int i = 0; i < kDepthwiseOutputs; ++i) {
          const int tap = column - i * kStride;
          if (tap >= 0 && tap < kWidth) sums[i] = hn::MulAdd(value, weights[tap], sums[i]);
        }
      }
    }
    const Vector bias = args.epilogue.bias ? load(args.epilogue.bias + channel) : zeros();
    ASSAY_UNROLL for (int i = 0; i < kDepthwiseOutputs; ++i) {
      if (i >= outputs) break;
      const std::int64_t offset = (x + i) * channels + channel;
      Vector sum = hn::Add(sums[i], bias);
      if (args.epilogue.residual) sum = hn::Add(sum, load(args.epilogue.residual + offset));
      store(clamp(sum, min, max), args.output + offset);
    }
  }
}

template <int kWidth, int kStride>
void depthwise(const WindowArgs& args) {
  for (std::int64_t x = 0; x < args.output_width; x += kDepthwiseOutputs) {
    const std::int64_t left = x * kStride - args.padding;
    if (left >= 0 && left + kDepthwiseInputs<kWidth, kStride> <= args.input_width &&
        x + kDepthwiseOutputs <= args.output_width) {
      depthwise_tile<kWidth, kStride, false>(args, x);
    } else {
      depthwise_tile<kWidth, kStride, true>(args, x);
    }
  }
}

}  // namespace assay::optimized::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
