#include "optimized_kernels/rewrites/match.h"

#include <cmath>
#include <limits>

#include "optimized_kernels/operators/f32/elementwise.h"
#include "optimized_kernels/operators/f32/fused_tail.h"
#include "optimized_kernels/operators/f32/operands.h"

namespace assay::optimized {
namespace {

// Without these limits a long chain would take quadratic time: each step would look back over all
// the reshapes before it, or copy the list of all the ops that were absorbed before it.
constexpr int kMostReshapesCrossed = 16;
constexpr std::size_t kMostAbsorbedOps = 32;

std::optional<Tensor> if_finite(Tensor tensor) {
  for (const float value : tensor.data<float>()) {
    if (!std::isfinite(value)) return std::nullopt;
  }
  return tensor;
}

const Step* behind_reshapes(const Edge& edge, const Step* (*producer_of)(const Edge&)) {
  const Step* producer = producer_of(edge);
  for (int crossed = 0; producer != nullptr && producer->has(reference::kReshape); ++crossed) {
    producer = crossed < kMostReshapesCrossed ? producer_of(producer->input(0)) : nullptr;
  }
  return producer;
}

}  // namespace

const Step* sole_producer(const Edge& edge) { return edge.uses == 1 ? edge.producer : nullptr; }

const Step* producer_behind_reshapes(const Edge& edge) {
  return behind_reshapes(edge, [](const Edge& each) -> const Step* { return each.producer; });
}

const Step* sole_producer_behind_reshapes(const Edge& edge) {
  return behind_reshapes(edge, sole_producer);
}

const Step* step_under(const Step& step, int side) {
  if (step.input(side).size() != step.output().size()) return nullptr;
  const Step* producer = sole_producer_behind_reshapes(step.input(side));
  return producer != nullptr && producer->fusion.ops.size() < kMostAbsorbedOps ? producer : nullptr;
}

const Step* product_under(const Step& step, int side) {
  const Step* product = step_under(step, side);
  return product != nullptr && f32::takes_fusion(*product) ? product : nullptr;
}

bool is_addition(const Step& step) {
  return f32::binary_of(step) == Binary::kAdd && !is_channels_first(step);
}

bool is_division(const Step& step) { return f32::binary_of(step) == Binary::kDiv; }

std::optional<float> scalar_of(const Edge& edge) {
  if (!edge.constant || edge.dtype != DType::kFloat32 || edge.size() != 1) return std::nullopt;
  return edge.constant->data<float>()[0];
}

bool repeats_whole(const Shape& operand, const Shape& result) {
  int first = 0;
  while (first < operand.rank() && operand[first] == 1) ++first;
  const int rank = operand.rank() - first;
  return rank <= result.rank() && operand.from(first) == result.last(rank);
}

bool ColumnAffine::scales() const {
  return std::any_of(scale.begin(), scale.end(), [](double factor) { return factor != 1; });
}

bool ColumnAffine::shifts() const {
  return std::any_of(shift.begin(), shift.end(), [](double term) { return term != 0; });
}

std::optional<ColumnAffine> column_affine(const Step& step, int side, std::int64_t columns) {
  const bool divides = is_division(step) && side == 0;
  const bool multiplies = step.op == "Mul" || divides;
  if (!(multiplies || is_addition(step) || step.op == "Sub") || !f32::has_float_operands(step)) {
    return std::nullopt;
  }
  const Edge& operand = step.input(1 - side);
  if (!operand.constant || columns % operand.size() != 0 ||
      !repeats_whole(operand.shape, step.output().shape)) {
    return std::nullopt;
  }
  const std::span<const float> values = operand.constant->data<float>();
  ColumnAffine affine{std::vector<double>(columns, 1), std::vector<double>(columns, 0)};
  for (std::int64_t j = 0; j < columns; ++j) {
    const double value = values[j % operand.size()];
    if (!std::isfinite(value) || (divides && value == 0)) return std::nullopt;
    if (multiplies) {
      affine.scale[j] = divides ? 1 / value : value;
    } else {
      affine.shift[j] = step.op == "Sub" && side == 0 ? -value : value;
      if (step.op == "Sub" && side == 1) affine.scale[j] = -1;
    }
  }
  return affine;
}

std::optional<Tensor> scaled(const Tensor& values, const std::vector<double>& factors,
                             std::int64_t run) {
  Tensor result(DType::kFloat32, values.shape());
  const float* x = values.data<float>().data();
  const std::span<float> ys = result.data<float>();
  constexpr float kSmallest = std::numeric_limits<float>::min();
  bool underflows = false;
  for (auto y = ys.begin(); y != ys.end();) {
    for (const double factor : factors) {
      for (std::int64_t i = 0; i < run; ++i, ++x, ++y) {
        *y = static_cast<float>(*x * factor);
        underflows |= std::abs(*y) < kSmallest && std::abs(*x) >= kSmallest && factor != 0;
      }
    }
  }
  if (underflows) return std::nullopt;
  return if_finite(std::move(result));
}

std::optional<Tensor> transformed(const Tensor& values, const ColumnAffine& affine) {
  Tensor result = values.clone();
  const std::span<float> y = result.data<float>();
  for (std::size_t j = 0; j < y.size(); ++j) {
    y[j] = static_cast<float>(y[j] * affine.scale[j] + affine.shift[j]);
  }
  return if_finite(std::move(result));
}

}  // namespace assay::optimized
