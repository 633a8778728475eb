// Rewrites of layer norm and softmax, which work on one row at a time.

#include "optimized_kernels/operators/f32/operands.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

/// The step that makes `edge`, if it is that op. Its other readers, if any, keep it alive.
const Step* made_by(const Edge& edge, std::string_view op) {
  return edge.producer != nullptr && edge.producer->op == op ? edge.producer : nullptr;
}

/// What `edge` is the mean of, if it is one along the last axis that keeps its dimensions.
EdgePtr averaged_rows(const Edge& edge) {
  const Step* mean = made_by(edge, "Mean");
  if (mean == nullptr) return nullptr;
  const Shape& rows = mean->input(0).shape;
  const bool fits = rows.rank() > 0 && edge.shape == rows.with(rows.rank() - 1, 1);
  return fits ? mean->inputs[0] : nullptr;
}

/// x, if `edge` is `op`(x, mean(x)).
EdgePtr compared_with_mean(const Edge& edge, std::string_view op) {
  const Step* step = made_by(edge, op);
  return step != nullptr && averaged_rows(step->input(1)) == step->inputs[0] ? step->inputs[0]
                                                                             : nullptr;
}

EdgePtr squared_in(const Edge& edge) {
  if (const Step* square = made_by(edge, "Square")) return square->inputs[0];
  const Step* step = edge.producer;
  const bool squares = (made_by(edge, "Mul") && step->inputs[0] == step->inputs[1]) ||
                       (made_by(edge, "Pow") && scalar_of(step->input(1)) == 2);
  return squares && step->input(0).shape == edge.shape ? step->inputs[0] : nullptr;
}

struct Norm {
  EdgePtr x;
  float epsilon;
  bool centres;  ///< RMS norm does not.
  /// Constants of one number or one row. Null stands for 1, and for 0.
  EdgePtr gain;
  EdgePtr offset;

  bool is_row(const Edge& edge) const {
    return edge.constant && repeats_whole(edge.shape, x->shape) &&
           (edge.size() == 1 || edge.size() == x->shape.back());
  }
  bool is_numerator(const EdgePtr& edge) const {
    return (centres ? compared_with_mean(*edge, "Sub") : edge) == x;
  }
};

/// Reads `root`(variance + epsilon).
std::optional<Norm> norm_with_root(const Edge& edge, std::string_view root) {
  const Step* sum = made_by(edge, root) ? edge.producer->input(0).producer : nullptr;
  for (int side = 0; sum != nullptr && is_addition(*sum) && side < 2; ++side) {
    const std::optional<float> epsilon = scalar_of(sum->input(1 - side));
    const EdgePtr squares = averaged_rows(sum->input(side));
    if (!epsilon || !squares) continue;
    if (EdgePtr x = compared_with_mean(*squares, "SquaredDifference"))
      return Norm{x, *epsilon, true};
    const EdgePtr base = squared_in(*squares);
    if (!base) continue;
    const EdgePtr x = compared_with_mean(*base, "Sub");
    return Norm{x ? x : base, *epsilon, x != nullptr};
  }
  return std::nullopt;
}

/// Reads rsqrt(variance + epsilon), perhaps times a gain.
std::optional<Norm> norm_with_scale(const Edge& edge) {
  const Step* product = made_by(edge, "Mul");
  if (product == nullptr) return norm_with_root(edge, "Rsqrt");
  for (const int side : {0, 1}) {
    std::optional<Norm> norm = norm_with_root(product->input(side), "Rsqrt");
    if (!norm || !norm->is_row(product->input(1 - side))) continue;
    norm->gain = product->inputs[1 - side];
    return norm;
  }
  return std::nullopt;
}

/// The other operand of `edge`, if that is a product with `factor`.
EdgePtr cofactor(const Edge& edge, const EdgePtr& factor) {
  const Step* product = made_by(edge, "Mul");
  for (int side = 0; product != nullptr && side < 2; ++side) {
    if (product->inputs[side] == factor) return product->inputs[1 - side];
  }
  return nullptr;
}

/// The offset, if `edge` is offset - mean(x) * scale, or -mean(x) * scale + offset.
EdgePtr offset_in(const Edge& edge, const EdgePtr& x, const EdgePtr& scale) {
  const Step* step = edge.producer;
  for (int side = 0; step != nullptr && step->inputs.size() == 2 && side < 2; ++side) {
    const EdgePtr factor = cofactor(step->input(side), scale);
    if (!factor) continue;
    const Step* negation = is_addition(*step) ? made_by(*factor, "Neg") : nullptr;
    if ((negation != nullptr && averaged_rows(negation->input(0)) == x) ||
        (step->op == "Sub" && side == 1 && averaged_rows(*factor) == x)) {
      return step->inputs[1 - side];
    }
  }
  return nullptr;
}

/// x * scale + (offset - mean * scale), as tf.nn.batch_normalization writes it.
std::optional<Norm> distributed_norm(const Edge& scaled_x, const Edge& rest) {
  const Step* product = made_by(scaled_x, "Mul");
  for (int side = 0; product != nullptr && side < 2; ++side) {
    std::optional<Norm> norm = norm_with_scale(product->input(side));
    if (!norm || !norm->centres || norm->x != product->inputs[1 - side]) continue;
    // With an infinite gain this form is inf - inf, where (x - mean) * gain is not.
    if (norm->gain && !f32::is_finite_constant(*norm->gain)) continue;
    norm->offset = offset_in(rest, norm->x, product->inputs[side]);
    if (norm->offset && norm->is_row(*norm->offset)) return norm;
  }
  return std::nullopt;
}

std::optional<Norm> norm_ending_in(const Step& step, int side) {
  if (is_addition(step)) return distributed_norm(step.input(side), step.input(1 - side));
  std::optional<Norm> norm;
  if (step.op == "Mul") norm = norm_with_scale(step.input(1 - side));
  if (is_division(step) && side == 0) norm = norm_with_root(step.input(1), "Sqrt");
  return norm && norm->is_numerator(step.inputs[side]) ? norm : std::nullopt;
}

EdgePtr add_layer_norm(Patch& patch, const Norm& norm) {
  const auto row = [&](const EdgePtr& given, float otherwise) {
    const EdgePtr values = given ? patch.reshape(given, {given->size()}) : patch.scalar(otherwise);
    return patch.add("BroadcastTo", {values, patch.integers({norm.x->shape.back()})});
  };
  return patch.add_own("LayerNorm", {norm.x, row(norm.gain, 1), row(norm.offset, 0)}, norm.x->shape,
                       {{"epsilon", norm.epsilon}, {"centres", norm.centres}});
}

/// Layer norm or RMS norm along the last axis. The kernel subtracts the mean before it squares.
std::optional<Patch> recognize_layer_norm(const Step& step, const Target&) {
  for (int side = 0; step.inputs.size() == 2 && f32::has_float_operands(step) && side < 2; ++side) {
    const std::optional<Norm> norm = norm_ending_in(step, side);
    if (!norm || norm->x->shape != step.output().shape) continue;
    Patch patch(step);
    return patch.returning({add_layer_norm(patch, *norm)});
  }
  return std::nullopt;
}

bool is_filled_with(const Edge& edge, float value) {
  if (!edge.constant) return false;
  const std::span<const float> values = edge.constant->data<float>();
  return std::count(values.begin(), values.end(), value) == edge.size();
}

/// Keras 2 writes layer norm as a batch norm in training, with a channel for each row.
std::optional<Patch> batch_norm_as_layer_norm(const Step& step, const Target&) {
  if (!step.has(reference::kBatchNorm)) return std::nullopt;
  const Edge& x = step.input(0);
  const auto is_used = [](const EdgePtr& output) { return output->uses > 0; };
  if (x.dtype != DType::kFloat32 || x.size() == 0 || x.shape[0] != 1 || !is_channels_first(step) ||
      !step.attribute<bool>("is_training") || !is_filled_with(step.input(1), 1) ||
      !is_filled_with(step.input(2), 0) ||
      std::any_of(step.outputs.begin() + 1, step.outputs.end(), is_used)) {
    return std::nullopt;
  }
  Patch patch(step);
  const Norm norm{patch.reshape(step.inputs[0], {x.shape[1], x.size() / x.shape[1]}),
                  step.attribute<float>("epsilon"), true};
  return patch.returning({patch.reshape(add_layer_norm(patch, norm), x.shape)});
}

/// A scale or a shift after a layer norm joins its gain and offset.
std::optional<Patch> fold_into_layer_norm(const Step& step, const Target&) {
  for (int side = 0; step.inputs.size() == 2 && side < 2; ++side) {
    const Step* norm = step_under(step, side);
    if (norm == nullptr || norm->op != "LayerNorm") continue;
    const auto affine = column_affine(step, side, norm->output().shape.back());
    if (!affine) continue;
    const std::optional<Tensor> gain = scaled(*norm->input(1).constant, affine->scale);
    const std::optional<Tensor> offset = transformed(*norm->input(2).constant, *affine);
    if (!gain || !offset) continue;
    Patch patch(step);
    Step folded = *norm;
    folded.inputs = {norm->inputs[0], patch.constant(*gain), patch.constant(*offset)};
    return patch.absorbing(step, std::move(folded));
  }
  return std::nullopt;
}

/// Attention scales its scores down before their softmax.
std::optional<Patch> fold_into_softmax(const Step& step, const Target&) {
  const Step* before = step.op == "Softmax" ? sole_producer(step.input(0)) : nullptr;
  for (int side = 0; before != nullptr && before->inputs.size() == 2 && side < 2; ++side) {
    const auto affine = column_affine(*before, side, 1);
    if (!affine || affine->shifts() || before->input(side).shape != step.output().shape) continue;
    const auto sharpness = static_cast<float>(affine->scale[0]);
    if (!is_mild_sharpness(sharpness)) continue;
    Patch patch(step);
    return patch.returning({patch.add_own("ScaledSoftmax", {before->inputs[side]},
                                          step.output().shape, {{"sharpness", sharpness}})});
  }
  return std::nullopt;
}

constexpr Rewrite kNormalizationRewrites[] = {
    {"batch_norm_as_layer_norm", Stage::kExpand, batch_norm_as_layer_norm},
    {"recognize_layer_norm", Stage::kRecognize, recognize_layer_norm},
    {"fold_into_layer_norm", Stage::kFuse, fold_into_layer_norm},
    {"fold_into_softmax", Stage::kFuse, fold_into_softmax},
};

}  // namespace

std::span<const Rewrite> normalization_rewrites() { return kNormalizationRewrites; }

}  // namespace assay::optimized
