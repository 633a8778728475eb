// Rewrites that choose another algorithm for a layer that is complete.

#include "optimized_kernels/operators/f32/streamed_depthwise.h"
#include "optimized_kernels/operators/f32/winograd.h"
#include "optimized_kernels/rewrites/exactness.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

std::optional<Patch> allow_winograd(const Step& step, const Target& target) {
  if (std::holds_alternative<WinogradAllowed>(step.detail) ||
      f32::choose_winograd(step, target.isa, true) == nullptr) {
    return std::nullopt;
  }
  const bool needs_care = exactness_of_sums(step) != Exactness::kNone;
  if (needs_care && !is_trained_filter(step.input(1))) return std::nullopt;
  Step marked = step;
  marked.detail = WinogradAllowed{.keeps_zeros = needs_care};
  Patch patch(step);
  return patch.returning({patch.add(std::move(marked))});
}

// In elements. Each row of a stream reads the whole filter, which must stay in L2.
constexpr std::int64_t kLargestStreamedFilter = 32 * 1024;

/// A convolution and the depthwise one that reads its large image run a few rows at a time.
std::optional<Patch> stream_depthwise(const Step& step, const Target& target) {
  constexpr std::int64_t kSmallestImage = 128 * 1024;  // A smaller one stays in L2 anyway.
  const Step* convolution = step.inputs.empty() ? nullptr : sole_producer(step.input(0));
  if (convolution == nullptr || !f32::can_stream(*convolution, step, target.isa) ||
      step.input(0).shape.last(3).element_count() < kSmallestImage ||
      convolution->input(1).size() > kLargestStreamedFilter) {
    return std::nullopt;
  }
  Patch patch(step);
  return patch.returning({patch.add(run_together("StreamedDepthwise", *convolution, step))});
}

/// One that widens the image is better left to start the next stream.
std::optional<Patch> stream_projection(const Step& step, const Target&) {
  const Step* stream = f32::can_project(step) ? sole_producer(step.input(0)) : nullptr;
  if (stream == nullptr || stream->op != "StreamedDepthwise" ||
      std::get<Parts>(stream->detail).steps.size() > 2 ||
      step.output().size() >= step.input(0).size() ||
      step.input(1).size() > kLargestStreamedFilter) {
    return std::nullopt;
  }
  Patch patch(step);
  return patch.returning({patch.add(run_together(stream->op, *stream, step))});
}

/// On a small image, the two run a slice of the channels at a time.
std::optional<Patch> slice_depthwise(const Step& step, const Target& target) {
  constexpr std::int64_t kMostPixels = 1024;  // For a slice to stay in L2.
  const Step* convolution = step.inputs.empty() ? nullptr : sole_producer(step.input(0));
  if (convolution == nullptr || !f32::can_stream(*convolution, step, target.isa) ||
      convolution->input(1).shape[2] != convolution->input(0).shape[3]) {
    return std::nullopt;
  }
  const Shape& image = step.input(0).shape;
  const std::int64_t slices = image[3] / f32::SlicedDepthwise::kSliceChannels;
  const std::int64_t pieces = image[0] * slices;
  const bool keeps_threads_busy = 5 * pieces >= 4 * round_up(pieces, target.threads);
  if (image[1] * image[2] > kMostPixels || slices < 2 || !keeps_threads_busy) return std::nullopt;
  Patch patch(step);
  return patch.returning({patch.add(run_together("SlicedDepthwise", *convolution, step))});
}

constexpr Rewrite kAlgorithmRewrites[] = {
    {"stream_depthwise", Stage::kChoose, stream_depthwise},
    {"stream_projection", Stage::kChoose, stream_projection},
    {"slice_depthwise", Stage::kChoose, slice_depthwise},
    {"winograd", Stage::kChoose, allow_winograd},
};

}  // namespace

std::span<const Rewrite> algorithm_rewrites() { return kAlgorithmRewrites; }

}  // namespace assay::optimized
