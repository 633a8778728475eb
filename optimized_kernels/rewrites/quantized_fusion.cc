// Rewrites that merge the neighbours of an 8-bit layer into it.

#include "graph/convert.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/operators/q8/elementwise.h"
#include "optimized_kernels/operators/q8/layer.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

/// What a Pad or PadV2 fills with, if that is a constant.
std::optional<std::int64_t> filler_of(const Step& pad) {
  if (pad.op == "Pad") return 0;
  if (pad.op != "PadV2" || !pad.input(2).constant) return std::nullopt;
  return to_vector<std::int64_t>(*pad.input(2).constant)[0];
}

/// An 8-bit layer takes in a Pad of its zero point.
std::optional<Patch> fold_quantized_padding(const Step& step, const Target&) {
  if (step.op != "q8.Conv2D" && step.op != "q8.DepthwiseConv2D") return std::nullopt;
  const Step* pad = step.input(0).producer;
  if (pad == nullptr || filler_of(*pad) != std::get<QuantizedLayer>(step.detail).input.zero_point) {
    return std::nullopt;
  }
  const Edge& image = pad->input(0);
  if (image.size() == 0 || image.shape[0] != step.input(0).shape[0] ||
      image.shape[3] != step.input(0).shape[3]) {
    return std::nullopt;
  }
  const Shape amounts = constant_integers(*pad, 1);
  Step padded = step;
  padded.inputs[0] = pad->inputs[0];
  Shape& padding = std::get<QuantizedLayer>(padded.detail).padding;
  padding = padding + Shape{amounts[2], amounts[4]};
  Patch patch(step);
  return patch.returning({patch.add(std::move(padded))});
}

/// An 8-bit layer takes in an addition or a table after it.
std::optional<Patch> fuse_quantized_tail(const Step& step, const Target& target) {
  if (step.op != "q8.Lookup" && step.op != "q8.Add") return std::nullopt;
  const int sides = step.op == "q8.Add" ? 2 : 1;
  for (int side = sides - 1; side >= 0; --side) {
    const Step* producer = step_under(step, side);
    if (producer == nullptr || !std::holds_alternative<QuantizedLayer>(producer->detail) ||
        producer->output().dtype != step.output().dtype || !q8::range_function(step, target.isa)) {
      continue;
    }
    Step layer = *producer;
    QuantizedLayer::Link link{std::make_shared<Step>(step), side};
    if (sides == 2) {
      link.other = static_cast<int>(layer.inputs.size());
      layer.inputs.push_back(step.inputs[1 - side]);
    }
    std::get<QuantizedLayer>(layer.detail).tail.push_back(std::move(link));
    return Patch(step).absorbing(step, std::move(layer));
  }
  return std::nullopt;
}

/// Each thread's first band computes the rows that it shares with the band above again.
bool streaming_pays(const Step& convolution, const Step& depthwise, int threads) {
  constexpr std::int64_t kTermsSaved = 16;  // About what storing and staging an element takes.
  const SlidingAxis rows = q8::layer_window(depthwise).rows;
  const std::int64_t shared = (rows.taps - 1) * rows.dilation + 1 - rows.stride;
  const std::int64_t terms = convolution.input(1).size() / convolution.output().shape[3];
  return (threads - 1) * shared * terms <= kTermsSaved * rows.input * depthwise.output().shape[0];
}

std::optional<Patch> stream_quantized_depthwise(const Step& step, const Target& target) {
  const Step* convolution =
      step.op == "q8.DepthwiseConv2D" ? sole_producer(step.input(0)) : nullptr;
  if (convolution == nullptr || convolution->op != "q8.Conv2D" || convolution->inputs.size() > 2 ||
      step.input(0).shape[3] != step.output().shape[3] ||
      !streaming_pays(*convolution, step, target.threads)) {
    return std::nullopt;
  }
  Patch patch(step);
  return patch.returning({patch.add(run_together("q8.StreamedDepthwise", *convolution, step))});
}

constexpr Rewrite kQuantizedFusionRewrites[] = {
    {"fold_quantized_padding", Stage::kFuse, fold_quantized_padding},
    {"fuse_quantized_tail", Stage::kChain, fuse_quantized_tail},
    {"stream_quantized_depthwise", Stage::kChoose, stream_quantized_depthwise},
};

}  // namespace

std::span<const Rewrite> quantized_fusion_rewrites() { return kQuantizedFusionRewrites; }

}  // namespace assay::optimized
