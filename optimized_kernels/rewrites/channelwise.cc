// Rewrites that find arithmetic with a number for each channel.

#include "optimized_kernels/operators/f32/operands.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

/// Whether the step is `op` of x and zero, in either order.
bool bounds_by_zero(const Step& step, std::string_view op, const Edge& x) {
  return step.op == op && ((&step.input(0) == &x && scalar_of(step.input(1)) == 0) ||
                           (&step.input(1) == &x && scalar_of(step.input(0)) == 0));
}

/// The x of which `edge` is max(x, 0), or null.
EdgePtr rectified(const Edge& edge) {
  const Step* step = edge.producer;
  if (step == nullptr) return nullptr;
  for (const EdgePtr& x : step->inputs) {
    if (step->op == "Relu" || bounds_by_zero(*step, "Maximum", *x)) return x;
  }
  return nullptr;
}

/// ±slope * min(x, 0)
struct NegativePart {
  EdgePtr slope;
  bool is_negated;
};

std::optional<NegativePart> negative_part(const Edge& x, const Edge& edge, NegativePart outer,
                                          int depth = 3) {
  const Step* step = sole_producer(edge);
  if (step == nullptr || depth < 0) return std::nullopt;
  if (bounds_by_zero(*step, "Minimum", x)) return outer;
  const NegativePart flipped = {outer.slope, !outer.is_negated};
  if (const EdgePtr negated = rectified(edge)) {
    const Step* negation = negated->producer;
    if (negation != nullptr && negation->op == "Neg" && &negation->input(0) == &x) return flipped;
  }
  if (step->op == "Neg") return negative_part(x, step->input(0), flipped, depth - 1);
  for (int side = 0; step->op == "Mul" && outer.slope == nullptr && side < 2; ++side) {
    const NegativePart sloped = {step->inputs[1 - side], outer.is_negated};
    if (auto part = negative_part(x, step->input(side), sloped, depth - 1)) return part;
  }
  return std::nullopt;
}

/// x > 0 ? x : slope * x. Prelu would multiply an infinite slope by zero.
std::optional<Patch> selection_as_prelu(const Step& step) {
  const Step* test = step.input(0).producer;
  const Step* product = sole_producer(step.input(2));
  const EdgePtr& x = step.inputs[1];
  if (test == nullptr || product == nullptr || product->op != "Mul" ||
      (test->op != "Greater" && test->op != "GreaterEqual") || test->inputs[0] != x ||
      scalar_of(test->input(1)) != 0 || x->shape != step.output().shape) {
    return std::nullopt;
  }
  for (const int side : {0, 1}) {
    const EdgePtr& slope = product->inputs[1 - side];
    if (product->inputs[side] != x || !f32::is_finite_constant(*slope)) continue;
    Patch patch(step);
    return patch.returning({patch.add_own("Prelu", {x, slope}, x->shape)});
  }
  return std::nullopt;
}

/// max(x, 0) + slope * min(x, 0), where min(x, 0) may be spelt -max(-x, 0).
std::optional<Patch> recognize_prelu(const Step& step, const Target&) {
  if (step.op == "Select" || step.op == "SelectV2") return selection_as_prelu(step);
  const bool subtracts = step.op == "Sub";
  if (!(subtracts || is_addition(step)) || !f32::has_float_operands(step)) return std::nullopt;
  for (int side = 0; side < (subtracts ? 1 : 2); ++side) {
    const EdgePtr x = rectified(step.input(side));
    if (x == nullptr || x->shape != step.output().shape) continue;
    const auto part = negative_part(*x, step.input(1 - side), {nullptr, subtracts});
    if (!part || part->slope == nullptr) continue;
    Patch patch(step);
    const EdgePtr slope = part->is_negated ? patch.add("Neg", {part->slope}) : part->slope;
    return patch.returning({patch.add_own("Prelu", {x, slope}, x->shape)});
  }
  return std::nullopt;
}

/// A depthwise convolution of one tap, as converters write a batch norm that stands alone.
std::optional<Patch> depthwise_as_scale(const Step& step, const Target&) {
  if (step.op != "DepthwiseConv2dNative" || !f32::has_float_operands(step) ||
      step.input(0).shape != step.output().shape ||
      step.input(1).size() != step.output().shape[3]) {
    return std::nullopt;
  }
  const std::optional<ImageWindow> window = image_window(step);
  if (!window || window->rows.stride * window->columns.stride != 1) return std::nullopt;
  Patch patch(step);
  const EdgePtr scale = patch.reshape(step.inputs[1], {step.input(1).size()});
  return patch.returning({patch.add("Mul", {step.inputs[0], scale})});
}

constexpr Rewrite kChannelwiseRewrites[] = {
    {"recognize_prelu", Stage::kRecognize, recognize_prelu},
    {"depthwise_as_scale", Stage::kRecognize, depthwise_as_scale},
};

}  // namespace

std::span<const Rewrite> channelwise_rewrites() { return kChannelwiseRewrites; }

}  // namespace assay::optimized
