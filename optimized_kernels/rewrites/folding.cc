// Rewrites that fold a neighbour into the weights, bias or padding of a layer.

#include "optimized_kernels/operators/f32/elementwise.h"
#include "optimized_kernels/operators/f32/fused_tail.h"
#include "optimized_kernels/operators/f32/operands.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

/// Whether so many steps read the layer's weights, as in a loop, that none should have its own.
bool shares_weights(const Step& layer) {
  constexpr int kMostCopies = 8;
  return layer.input(1).uses > kMostCopies;
}

/// Gives `product` the bias that `affine` makes of its own. Fails unless that is a constant.
bool transform_bias(Step& product, const ColumnAffine& affine, const Patch& patch) {
  std::optional<int>& slot = product.fusion.bias;
  if (!slot && !affine.shifts()) return true;
  const std::optional<Tensor> old =
      slot ? product.input(*slot).constant : Tensor(DType::kFloat32, {std::ssize(affine.shift)});
  const std::optional<Tensor> bias = old ? transformed(*old, affine) : std::nullopt;
  if (!bias) return false;
  if (!slot) {
    slot = static_cast<int>(product.inputs.size());
    product.inputs.emplace_back();
  }
  product.inputs[*slot] = patch.constant(*bias);
  return true;
}

bool scale_columns(Step& product, const std::vector<double>& factors, const Patch& patch) {
  const Edge& old = product.input(1);
  if (!old.constant || product.fusion.residual) return false;
  const std::optional<Tensor> weights =
      scaled(*old.constant, factors, transposes_operand(product, 1) ? old.shape.back() : 1);
  if (weights) product.inputs[1] = patch.constant(*weights);
  return weights.has_value();
}

/// (x W + b) * scale + shift = x (W * scale) + (b * scale + shift)
template <bool kScales>
std::optional<Patch> fold_affine(const Step& step, const Target&) {
  for (int side = 0; step.inputs.size() == 2 && side < 2; ++side) {
    const Step* product = product_under(step, side);
    if (product == nullptr || product->fusion.activation || shares_weights(*product)) continue;
    const auto affine = column_affine(step, side, product->output().shape.back());
    if (!affine || affine->scales() != kScales) continue;
    Patch patch(step);
    Step folded = *product;
    if (transform_bias(folded, *affine, patch) &&
        (!kScales || scale_columns(folded, affine->scale, patch))) {
      return patch.absorbing(step, std::move(folded));
    }
  }
  return std::nullopt;
}

/// The step that alone makes a layer's input, if each channel of that meets weights of its own,
/// and those are constant.
const Step* step_before_weights(const Step& layer) {
  if (!f32::takes_fusion(layer) || !layer.input(1).constant || transposes_operand(layer, 0) ||
      shares_weights(layer)) {
    return nullptr;
  }
  const bool grouped =
      layer.has(reference::kConvolution) && layer.input(1).shape[2] != layer.input(0).shape[3];
  return grouped ? nullptr : sole_producer(layer.input(0));
}

/// (x * scale) W = x (scale * W). A shift stays: it misses the padding, and would cancel.
std::optional<Patch> fold_input_scale(const Step& step, const Target&) {
  const Step* before = step_before_weights(step);
  for (int side = 0; before != nullptr && before->inputs.size() == 2 && side < 2; ++side) {
    const auto affine = column_affine(*before, side, step.input(0).shape.back());
    if (!affine || affine->shifts() || before->input(side).shape != step.input(0).shape) continue;
    const Edge& old = step.input(1);
    const std::optional<Tensor> weights =
        scaled(*old.constant, affine->scale, transposes_operand(step, 1) ? 1 : old.shape.back());
    if (!weights) continue;
    Patch patch(step);
    Step folded = step;
    folded.inputs[0] = before->inputs[side];
    folded.inputs[1] = patch.constant(*weights);
    return patch.returning({patch.add(std::move(folded))});
  }
  return std::nullopt;
}

/// Squeeze-and-excite computes a gate for each channel. If the image is much larger than the next
/// filter, it is less work to gate the filter, even though each run must then pack it.
std::optional<Patch> gate_weights(const Step& step, const Target&) {
  constexpr std::int64_t kCostOfAWeight = 4;
  const Step* gating = step.op == "Conv2D" ? step_before_weights(step) : nullptr;
  if (gating == nullptr || gating->op != "Mul") return std::nullopt;
  const Edge& image = step.input(0);
  const Shape& filter = step.input(1).shape;
  if (filter[0] * filter[1] > 1 || step.input(1).size() * kCostOfAWeight > image.size() ||
      step.attribute<std::string>("padding") == "EXPLICIT") {
    return std::nullopt;
  }
  for (const int side : {0, 1}) {
    const EdgePtr& gate = gating->inputs[1 - side];
    if (gating->input(side).shape != image.shape || gate->constant || gate->size() != filter[2] ||
        !repeats_whole(gate->shape, {1, 1, 1, filter[2]})) {
      continue;
    }
    Patch patch(step);
    Step gated = step;
    gated.inputs[0] = gating->inputs[side];
    gated.inputs[1] = patch.add("Mul", {step.inputs[1], patch.reshape(gate, {filter[2], 1})});
    return patch.returning({patch.add(std::move(gated))});
  }
  return std::nullopt;
}

bool is_never_negative(const Edge& edge) {
  const Step* producer = edge.producer;
  if (producer == nullptr) return false;
  const std::optional<UnaryCall> last =
      producer->fusion.activation ? producer->fusion.activation : f32::unary_of(*producer);
  return last && last->function == Unary::kClamp && last->alpha >= 0 && last->beta >= 0;
}

/// Whether `pad` adds what a window's own padding stands for: zeros to a convolution, and to a
/// MaxPool something that no element of the image is below.
bool adds_neutral_margin(const Step& pad, const Step& reader) {
  if (pad.op != "Pad" && pad.op != "PadV2") return false;
  const bool pools = reader.op == "MaxPool";
  if (const DType dtype = pad.output().dtype; pools && kByteTypes.has(dtype)) {
    const std::byte lowest{static_cast<std::uint8_t>(dtype == DType::kInt8 ? 128 : 0)};
    return pad.op == "PadV2" && pad.input(2).constant && *pad.input(2).constant->bytes() == lowest;
  }
  return f32::has_float_operands(reader) && (pad.op == "Pad" || scalar_of(pad.input(2)) == 0) &&
         (!pools || is_never_negative(pad.input(0)));
}

/// Each reader of a chain of pads takes them in one by one, so a long chain stays.
bool ends_long_chain(const Step* pad) {
  constexpr int kMostPads = 4;
  for (int count = 0; count <= kMostPads; ++count, pad = pad->input(0).producer) {
    if (pad == nullptr || (pad->op != "Pad" && pad->op != "PadV2")) return false;
  }
  return true;
}

/// A margin around an image becomes the window's own padding. A MaxPool ignores its own padding,
/// which is the same only if each window has a pixel of the image.
std::optional<Patch> fold_padding(const Step& step, const Target&) {
  const bool pools = step.op == "MaxPool";
  const Step* pad = pools || step.has(reference::kConvolution) ? step.input(0).producer : nullptr;
  if (pad == nullptr || ends_long_chain(pad) || !adds_neutral_margin(*pad, step))
    return std::nullopt;
  const std::optional<ImageWindow> window = image_window(step);
  Shape amounts = constant_integers(*pad, 1);
  if (!window || pad->input(0).size() == 0 ||
      amounts[0] + amounts[1] + amounts[6] + amounts[7] > 0) {
    return std::nullopt;
  }
  const Shape padded = window->padded(step.input(0).shape);
  for (const int axis : {1, 2}) {
    const SlidingAxis& slide = axis == 1 ? window->rows : window->columns;
    const std::int64_t before = amounts[2 * axis] += slide.padding;
    const std::int64_t after = amounts[2 * axis + 1] += padded[axis] - slide.input - slide.padding;
    if (pools && std::max(before, after) >= slide.taps) return std::nullopt;
  }
  Patch patch(step);
  Step folded = step;
  folded.inputs[0] = pad->inputs[0];
  folded.attributes.set("padding", std::string("EXPLICIT"));
  folded.attributes.set("explicit_paddings", std::vector(amounts.begin(), amounts.end()));
  return patch.returning({patch.add(std::move(folded))});
}

constexpr Rewrite kFoldingRewrites[] = {
    {"fold_padding", Stage::kFuse, fold_padding},
    {"fold_scale", Stage::kFuse, fold_affine<true>},
    {"fold_shift", Stage::kFuse, fold_affine<false>},
    {"fold_input_scale", Stage::kFuse, fold_input_scale},
    // Late, since nothing more can be folded into a filter that is no longer constant.
    {"gate_weights", Stage::kChain, gate_weights},
};

}  // namespace

std::span<const Rewrite> folding_rewrites() { return kFoldingRewrites; }

}  // namespace assay::optimized
