// A float op with no weights, between Dequantize and Quantize, becomes one op on the integers.

#include <algorithm>
#include <cmath>

#include "optimized_kernels/microkernels/q8/reduce.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/rewrites/quantized_match.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

EdgePtr add_on_grids(Patch& patch, std::string op, const std::vector<QuantizedEdge>& operands,
                     const Grid& result, Shape shape, Attributes attributes = {}) {
  Grids grids{.output = result};
  std::vector<EdgePtr> inputs;
  for (const auto& [edge, grid] : operands) {
    inputs.push_back(edge);
    grids.inputs.push_back(grid);
  }
  EdgePtr output =
      patch.add_own(std::move(op), std::move(inputs), std::move(shape), std::move(attributes));
  patch.steps.back().detail = std::move(grids);
  return output;
}

/// This and those below make one `q8.` op of an 8-bit builtin: its float op with the Dequantize,
/// the activation and the Quantize.
std::optional<Patch> quantized_arithmetic(const Step& step, const Target&) {
  const auto op = float_op_under(step, {"AddV2", "Sub", "Mul", "SquaredDifference"});
  if (!op) return std::nullopt;
  const auto a = stored_under(op->step->input(0)), b = stored_under(op->step->input(1));
  if (!a || !b) return std::nullopt;
  Patch patch(step);
  const std::string name = op->step->op == "AddV2" ? "q8.Add" : "q8." + op->step->op;
  return patch.returning({add_on_grids(patch, name, {*a, *b}, op->grid, step.output().shape)});
}

/// The input as [outer, length, inner], with the reduced axes in the middle.
EdgePtr reduced_in_the_middle(Patch& patch, EdgePtr x, const std::vector<bool>& is_reduced) {
  Shape kept, reduced;
  for (int axis = 0; axis < x->shape.rank(); ++axis) {
    if (x->shape[axis] > 1) (is_reduced[axis] ? reduced : kept).push_back(axis);
  }
  std::int64_t length = 1, inner = 1;
  for (const std::int64_t axis : reduced) length *= x->shape[axis];
  const auto lies_between = [&](std::int64_t axis) {
    return reduced.rank() > 0 && reduced[0] < axis && axis < reduced.back();
  };
  const bool are_apart = std::any_of(kept.begin(), kept.end(), lies_between);
  for (const std::int64_t axis : kept) {
    if (are_apart || reduced.rank() == 0 || axis > reduced.back()) inner *= x->shape[axis];
  }
  if (are_apart) {
    Shape order = join(reduced, kept);
    for (int axis = 0; axis < x->shape.rank(); ++axis) {
      if (x->shape[axis] == 1) order.push_back(axis);
    }
    x = patch.transpose(x, order);
  }
  return patch.reshape(x, {x->size() / length / inner, length, inner});
}

std::optional<Patch> quantized_reduction(const Step& step, const Target&) {
  const auto op = float_op_under(step, {"Mean", "Sum"});
  std::optional<QuantizedEdge> x = op ? stored_under(op->step->input(0)) : std::nullopt;
  if (!x || x->edge->size() / step.output().size() > q8::kMostTerms) return std::nullopt;
  Patch patch(step);
  x->edge = reduced_in_the_middle(patch, x->edge, reduced_axes_of(*op->step));
  return patch.returning(
      {add_on_grids(patch, "q8." + op->step->op, {*x}, op->grid, step.output().shape)});
}

std::optional<Patch> quantized_average_pool(const Step& step, const Target&) {
  const auto op = float_op_under(step, {"AvgPool"});
  const std::optional<QuantizedEdge> x = op ? stored_under(op->step->input(0)) : std::nullopt;
  if (!x || x->grid.scale != op->grid.scale) return std::nullopt;
  const std::optional<ImageWindow> window = image_window(*op->step);
  if (!window || window->rows.taps * window->columns.taps > q8::kMostTerms) return std::nullopt;
  Patch patch(step);
  return patch.returning({add_on_grids(patch, "q8.AvgPool", {*x}, op->grid, step.output().shape,
                                       op->step->attributes)});
}

std::optional<Patch> quantized_softmax(const Step& step, const Target&) {
  constexpr float kFinestScale = 0x1p-30f;
  const auto op = float_op_under(step, {"Softmax"});
  if (!op || op->grid.scale < kFinestScale) return std::nullopt;
  const Edge* logits = &op->step->input(0);
  std::optional<float> sharpness = 1;
  if (const Step* product = sole_producer(*logits);
      product != nullptr && product->op == "Mul" && product->input(0).shape == logits->shape) {
    logits = &product->input(0);
    sharpness = scalar_of(product->input(1));
  }
  const std::optional<QuantizedEdge> x = stored_under(*logits);
  if (!x || !sharpness || !std::isfinite(*sharpness) || *sharpness < 0) return std::nullopt;
  Patch patch(step);
  return patch.returning({add_on_grids(patch, "q8.Softmax", {*x}, op->grid, step.output().shape,
                                       {{"sharpness", *sharpness}})});
}

std::optional<Patch> quantized_resize(const Step& step, const Target&) {
  const auto op = float_op_under(step, {"ResizeBilinear"});
  const std::optional<QuantizedEdge> x = op ? stored_under(op->step->input(0)) : std::nullopt;
  if (!x || x->grid != op->grid) return std::nullopt;
  Patch patch(step);
  if (x->edge->shape == step.output().shape) return patch.returning({x->edge});
  return patch.returning({add_on_grids(patch, "q8.ResizeBilinear", {*x}, op->grid,
                                       step.output().shape, op->step->attributes)});
}

constexpr Rewrite kQuantizedOpRewrites[] = {
    {"quantized_arithmetic", Stage::kPacked, quantized_arithmetic},
    {"quantized_average_pool", Stage::kPacked, quantized_average_pool},
    {"quantized_reduction", Stage::kPacked, quantized_reduction},
    {"quantized_resize", Stage::kPacked, quantized_resize},
    {"quantized_softmax", Stage::kPacked, quantized_softmax},
};

}  // namespace

std::span<const Rewrite> quantized_op_rewrites() { return kQuantizedOpRewrites; }

}  // namespace assay::optimized
