// Rewrites that spell a composite op as its formula.

#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

bool is_batch_norm(std::string_view op) {
  return op == "FusedBatchNorm" || op == "FusedBatchNormV2" || op == "FusedBatchNormV3";
}

/// y = (x - mean) * (scale / sqrt(variance + epsilon)) + offset
std::optional<Patch> expand_batch_norm(const Step& step) {
  if (!is_batch_norm(step.op)) return std::nullopt;
  const EdgePtr& x = step.inputs[0];
  const bool statistics_used = std::any_of(step.outputs.begin() + 1, step.outputs.end(),
                                           [](const EdgePtr& output) { return output->uses > 0; });
  if (x->dtype != DType::kFloat32 || x->size() == 0 || statistics_used) return std::nullopt;

  Patch patch(step);
  const int rank = x->shape.rank();
  const int channel_axis = is_channels_first(step) ? 1 : rank - 1;
  const auto per_channel = [&](int input) {
    if (channel_axis == rank - 1) return step.inputs[input];
    const Shape shape = Shape::filled(rank - 1, 1).with(0, x->shape[1]);
    return patch.add("Reshape", {step.inputs[input], patch.integers(shape)});
  };
  const auto batch_mean = [&](const EdgePtr& values) {
    Shape axes;
    for (int axis = 0; axis < rank; ++axis) {
      if (axis != channel_axis) axes.push_back(axis);
    }
    return patch.add("Mean", {values, patch.integers(axes)}, {{"keep_dims", true}});
  };
  const bool training = step.attribute<bool>("is_training");
  const EdgePtr centred = patch.add("Sub", {x, training ? batch_mean(x) : per_channel(3)});
  const EdgePtr variance = training ? batch_mean(patch.add("Square", {centred})) : per_channel(4);
  const EdgePtr epsilon = patch.constant(Tensor::scalar(step.attribute<float>("epsilon")));
  const EdgePtr factor = patch.add(
      "Mul", {patch.add("Rsqrt", {patch.add("AddV2", {variance, epsilon})}), per_channel(1)});
  return patch.returning(
      {patch.add("AddV2", {patch.add("Mul", {centred, factor}), per_channel(2)})});
}

std::optional<Patch> expand_add_n(const Step& step) {
  if (step.op != "AddN" || step.output().dtype != DType::kFloat32) return std::nullopt;
  Patch patch(step);
  EdgePtr sum = step.inputs[0];
  for (const EdgePtr& term : std::span(step.inputs).subspan(1))
    sum = patch.add("AddV2", {sum, term});
  return patch.returning({sum});
}

constexpr Rewrite kExpansionRewrites[] = {
    {"expand_add_n", Stage::kExpand, expand_add_n},
    {"expand_batch_norm", Stage::kExpand, expand_batch_norm},
};

}  // namespace

bool is_expanded(std::string_view op) { return op == "AddN" || is_batch_norm(op); }

std::span<const Rewrite> expansion_rewrites() { return kExpansionRewrites; }

}  // namespace assay::optimized
