// Rewrites that spell a rarer op in those that have micro-kernels.

#include "optimized_kernels/operators/f32/operands.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/operators/table.h"
#include "optimized_kernels/program/semantics.h"
#include "optimized_kernels/rewrites/rewrite.h"
#include "reference_kernels/ops/fake_quant.h"

namespace assay::optimized {
namespace {

std::optional<Patch> expand_clip(const Step& step, const Target&) {
  if (step.op != "ClipByValue" || !(DType::kFloat32 | DType::kInt32).has(step.output().dtype)) {
    return std::nullopt;
  }
  Patch patch(step);
  const EdgePtr capped = patch.add("Minimum", {step.inputs[0], step.inputs[2]});
  return patch.returning({patch.add("Maximum", {capped, step.inputs[1]})});
}

/// The reference's formula, step for step, since the order decides where a near tie goes.
std::optional<Patch> expand_fake_quant(const Step& step, const Target&) {
  using reference::QuantLevels;
  if (!step.op.starts_with("FakeQuantWithMinMax") || step.output().size() == 0) return std::nullopt;
  const auto bound = [&](int input, std::string_view attribute) -> std::optional<Tensor> {
    if (step.inputs.size() > 1) return step.input(input).constant;
    return Tensor::scalar(step.attribute<float>(attribute));
  };
  const std::optional<Tensor> min = bound(1, "min"), max = bound(2, "max");
  if (!min || !max) return std::nullopt;
  const std::vector<QuantLevels> channels = resolve_step(step, [&](const reference::Operands& in) {
    std::vector<QuantLevels> levels(min->size());
    for (std::size_t i = 0; i < levels.size(); ++i) {
      levels[i] = nudge_levels(in, min->data<float>()[i], max->data<float>()[i]);
    }
    return levels;
  });

  Patch patch(step);
  EdgePtr x = step.inputs[0];
  const auto apply = [&](const char* op, float QuantLevels::*field) {
    Tensor operand(DType::kFloat32, min->shape());
    std::ranges::transform(channels, operand.data<float>().begin(), field);
    x = patch.add(op, {x, patch.constant(operand)});
  };
  apply("Minimum", &QuantLevels::highest);
  apply("Maximum", &QuantLevels::lowest);
  apply("Sub", &QuantLevels::lowest);
  if (step.op == "FakeQuantWithMinMaxVars") {
    apply("RealDiv", &QuantLevels::spacing);
  } else {
    apply("Mul", &QuantLevels::per_unit);
  }
  apply("Sub", &QuantLevels::below_zero);
  x = patch.add("Floor", {patch.add("AddV2", {x, patch.scalar(0.5)})});
  apply("Mul", &QuantLevels::spacing);
  return patch.returning({x});
}

/// x / (bias + alpha Σx²)^beta, where the sum is over neighbouring channels.
std::optional<Patch> expand_lrn(const Step& step, const Target&) {
  constexpr std::int64_t kLargestRadius = 16;
  if (step.op != "LRN" || !f32::has_float_operands(step)) return std::nullopt;
  const EdgePtr& x = step.inputs[0];
  const std::int64_t radius =
      std::min(step.attribute<std::int64_t>("depth_radius"), x->shape[3] - 1);
  if (radius > kLargestRadius) return std::nullopt;

  Patch patch(step);
  const Shape margin = {0, 0, 0, radius};
  const EdgePtr squares = patch.pad(patch.add("Square", {x}), margin, margin);
  EdgePtr sum = patch.slice(squares, {0, 0, 0, 0}, x->shape);
  for (std::int64_t shift = 1; shift <= 2 * radius; ++shift) {
    sum = patch.add("AddV2", {sum, patch.slice(squares, {0, 0, 0, shift}, x->shape)});
  }
  const auto number = [&](std::string_view key) {
    return patch.scalar(step.attribute<float>(key));
  };
  const EdgePtr base =
      patch.add("AddV2", {patch.add("Mul", {sum, number("alpha")}), number("bias")});
  const float beta = step.attribute<float>("beta");
  if (beta == 1) return patch.returning({patch.add("RealDiv", {x, base})});
  const EdgePtr exponent = patch.add("Mul", {patch.add("Log", {base}), patch.scalar(-beta)});
  return patch.returning({patch.add("Mul", {x, patch.add("Exp", {exponent})})});
}

std::optional<Patch> expand_l2_loss(const Step& step, const Target&) {
  if (step.op != "L2Loss" || !f32::has_float_operands(step)) return std::nullopt;
  Patch patch(step);
  const EdgePtr squares =
      patch.add("Square", {patch.reshape(step.inputs[0], {step.input(0).size()})});
  const EdgePtr sum = patch.add("Sum", {squares, patch.integers({0})});
  return patch.returning({patch.add("Mul", {sum, patch.scalar(0.5)})});
}

std::optional<Patch> expand_max_pool_v2(const Step& step, const Target&) {
  if (step.op != "MaxPoolV2") return std::nullopt;
  Attributes attributes = step.attributes;
  for (const int input : {1, 2}) {
    const Shape list = constant_integers(step, input);
    attributes.set(input == 1 ? "ksize" : "strides", std::vector(list.begin(), list.end()));
  }
  Patch patch(step);
  return patch.returning({patch.add("MaxPool", {step.inputs[0]}, std::move(attributes))});
}

/// A transform of several axes is one of each in turn. A real one takes the last axis, which is
/// first forwards and last backwards.
std::optional<Patch> expand_fourier(const Step& step, const Target&) {
  if (!step.op.ends_with("FFT2D") && !step.op.ends_with("FFT3D")) return std::nullopt;
  const DTypeSet single = DType::kFloat32 | DType::kComplex64;
  if (!single.has(step.output().dtype) || step.input(0).size() == 0 || step.output().size() == 0) {
    return std::nullopt;
  }
  const int rank = step.output().shape.rank();
  const int axes = step.op.ends_with("2D") ? 2 : 3;
  const bool is_inverse = step.op.starts_with('I'), is_real = step.inputs.size() > 1;

  Patch patch(step);
  EdgePtr x = step.inputs[0];
  const auto transform_last_axis = [&] {
    std::vector<EdgePtr> inputs = {x};
    if (is_real) inputs.push_back(patch.integers(constant_integers(step, 1).last(1)));
    x = patch.add(step.op.substr(0, step.op.size() - 2), std::move(inputs));
  };
  const Shape used = step.output().shape.with(rank - 1, x->shape.back());
  if (used != x->shape) x = patch.slice(x, Shape::filled(rank, 0), used);
  if (!is_inverse) transform_last_axis();
  for (int axis = rank - axes; axis < rank - 1; ++axis) {
    if (x->shape[axis] == 1) continue;
    Shape swap;
    while (swap.rank() < rank) swap.push_back(swap.rank());
    std::swap(swap[axis], swap[rank - 1]);
    x = patch.transpose(patch.add(is_inverse ? "IFFT" : "FFT", {patch.transpose(x, swap)}), swap);
  }
  if (is_inverse) transform_last_axis();
  return patch.returning({x});
}

EdgePtr cast(Patch& patch, const EdgePtr& x, DType dtype) {
  return patch.add("Cast", {x}, {{"DstT", dtype}});
}

/// ResizeBilinear gives float32, whatever it reads.
std::optional<Patch> cast_before_resize(const Step& step, const Target&) {
  if (step.op != "ResizeBilinear" || step.input(0).dtype == DType::kFloat32) return std::nullopt;
  Attributes attributes = step.attributes;
  attributes.erase("T");
  Patch patch(step);
  const EdgePtr image = cast(patch, step.inputs[0], DType::kFloat32);
  return patch.returning({patch.add(step.op, {image, step.inputs[1]}, std::move(attributes))});
}

/// An op on 16-bit floats computes in float32, and rounds its result. A division that gives a whole
/// number may not, since it rounds its quotient first.
std::optional<Patch> widen_halves(const Step& step, const Target&) {
  const DType half = step.outputs.empty() ? DType::kInvalid : step.output().dtype;
  if (!(DType::kFloat16 | DType::kBFloat16).has(half) || step.has(reference::kStateful) ||
      step.op == "FloorDiv" || step.op == "TruncateDiv" || find_operator(step) != nullptr ||
      !(operator_table().find(step.op, DType::kFloat32) != nullptr ||
        step.has(reference::kBatchNorm | reference::kTransposedConvolution))) {
    return std::nullopt;
  }
  Attributes attributes;
  for (const auto& [key, value] : step.attributes) {
    const DType* dtype = std::get_if<DType>(&value);
    attributes.set(key, dtype != nullptr && *dtype == half ? DType::kFloat32 : value);
  }
  Patch patch(step);
  std::vector<EdgePtr> inputs = step.inputs;
  for (EdgePtr& input : inputs) {
    if (input->dtype == half) input = cast(patch, input, DType::kFloat32);
  }
  patch.add(step.op, std::move(inputs), std::move(attributes));
  std::vector<EdgePtr> results = patch.steps.back().outputs;
  results[0] = cast(patch, results[0], half);
  return patch.returning(std::move(results));
}

constexpr Rewrite kFormulaRewrites[] = {
    {"expand_clip", Stage::kExpand, expand_clip, {.ops = {"ClipByValue"}}},
    {"expand_fake_quant",
     Stage::kExpand,
     expand_fake_quant,
     {.ops = {"FakeQuantWithMinMaxArgs", "FakeQuantWithMinMaxVars",
              "FakeQuantWithMinMaxVarsPerChannel"}}},
    {"expand_fourier",
     Stage::kExpand,
     expand_fourier,
     {.ops = {"FFT2D", "FFT3D", "IFFT2D", "IFFT3D", "RFFT2D", "RFFT3D", "IRFFT2D", "IRFFT3D"}}},
    {"expand_l2_loss", Stage::kExpand, expand_l2_loss, {.ops = {"L2Loss"}}},
    {"expand_lrn", Stage::kExpand, expand_lrn, {.ops = {"LRN"}}},
    {"expand_max_pool_v2", Stage::kExpand, expand_max_pool_v2, {.ops = {"MaxPoolV2"}}},
    {"cast_before_resize", Stage::kExpand, cast_before_resize},
    {"widen_halves", Stage::kExpand, widen_halves},
};

}  // namespace

std::span<const Rewrite> formula_rewrites() { return kFormulaRewrites; }

}  // namespace assay::optimized
