#include "optimized_kernels/rewrites/stored_weights.h"

#include <algorithm>
#include <cmath>

#include "graph/convert.h"
#include "optimized_kernels/operators/geometry.h"

namespace assay::optimized {
namespace {

const Step* dequantizer_of(const Edge& real) {
  return real.producer != nullptr && real.producer->op == "lite.Dequantize" ? real.producer
                                                                            : nullptr;
}

/// The bias in the unit of each column's sums.
std::optional<std::vector<std::int32_t>> integer_bias(const Edge& bias,
                                                      const std::vector<double>& units) {
  const Step* step = dequantizer_of(bias);
  if (step == nullptr || !step->input(0).constant || step->input(0).dtype != DType::kInt32 ||
      bias.size() != std::ssize(units)) {
    return std::nullopt;
  }
  const auto& scales = step->attribute<std::vector<float>>("scale");
  const auto& zero_points = step->attribute<std::vector<std::int64_t>>("zero_point");
  for (std::size_t j = 0; j < units.size(); ++j) {
    if (scales[j % scales.size()] != static_cast<float>(units[j]) ||
        zero_points[j % scales.size()] != 0) {
      return std::nullopt;
    }
  }
  return to_vector<std::int32_t>(*step->input(0).constant);
}

/// For each index along `axis`, the sum of the constant weights' distances from their zero point.
std::vector<double> total_magnitudes(const StoredWeights& weights, int axis) {
  const Shape& shape = weights.edge->shape;
  const std::int64_t run = shape.strides()[axis];
  const std::vector<std::int16_t> values = to_vector<std::int16_t>(*weights.edge->constant);
  std::vector<double> totals(shape[axis]);
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    totals[i / run % shape[axis]] += std::abs(values[i] - weights.grid.zero_point);
  }
  return totals;
}

bool fits_32_bits(const QuantizedLayer& layer, const std::vector<double>& magnitudes) {
  constexpr double kLimit = 0x1p31 * (1 - 0x1p-20);
  const double input = std::max(layer.input.zero_point - layer.input.lowest,
                                layer.input.highest - layer.input.zero_point);
  for (std::size_t j = 0; j < magnitudes.size(); ++j) {
    const double sum = input * magnitudes[j] + std::abs(static_cast<double>(layer.bias[j]));
    const double multiplier = std::abs(layer.multipliers[j]);
    if (!(sum < kLimit && sum * multiplier < kLimit)) return false;
  }
  return true;
}

}  // namespace

std::optional<StoredWeights> weights_under(const Edge& real) {
  const Step* step = dequantizer_of(real);
  if (step == nullptr || !kByteTypes.has(step->input(0).dtype) || real.size() == 0)
    return std::nullopt;
  const auto& zero_points = step->attribute<std::vector<std::int64_t>>("zero_point");
  const DType dtype = step->input(0).dtype;
  const int lowest = dtype == DType::kInt8 ? -128 : 0;
  if (std::ranges::count(zero_points, zero_points[0]) != std::ssize(zero_points) ||
      zero_points[0] < lowest || zero_points[0] > lowest + 255) {
    return std::nullopt;
  }
  return StoredWeights{.edge = step->inputs[0],
                       .grid = {dtype, 1, static_cast<int>(zero_points[0]), lowest, lowest + 255},
                       .scales = step->attribute<std::vector<float>>("scale"),
                       .axis = wrap_axis(step->attribute<std::int64_t>("axis"), real.shape.rank()),
                       .is_hybrid = step->attribute<bool>("hybrid")};
}

const Edge& before_reshapes(const Edge& edge) {
  const Edge* source = &edge;
  while (source->producer != nullptr && source->producer->has(reference::kReshape)) {
    source = &source->producer->input(0);
  }
  return *source;
}

const Edge* before_transpose(const Edge& edge, const Shape& order) {
  const Step* step = edge.producer;
  return step != nullptr && step->op == "Transpose" && constant_integers(*step, 1) == order
             ? &step->input(0)
             : nullptr;
}

std::optional<QuantizedLayer> layer_arithmetic(const Grid& input, const StoredWeights& weights,
                                               int axis, std::int64_t terms, const Edge* bias,
                                               const Grid& output) {
  if (weights.scales.size() > 1 && weights.axis != axis) return std::nullopt;
  const auto columns = static_cast<std::size_t>(weights.edge->shape[axis]);
  QuantizedLayer layer{.input = input, .weights = weights.grid, .output = output};
  std::vector<double> units;
  for (std::size_t j = 0; j < columns; ++j) {
    units.push_back(double{input.scale} * weights.scales[j % weights.scales.size()]);
    layer.multipliers.push_back(static_cast<float>(units.back() / output.scale));
  }
  const auto integers =
      bias != nullptr ? integer_bias(*bias, units) : std::vector<std::int32_t>(columns);
  if (!integers) return std::nullopt;
  layer.bias = *integers;

  const Grid& grid = weights.grid;
  const double farthest = std::max(grid.zero_point - grid.lowest, grid.highest - grid.zero_point);
  if (fits_32_bits(layer, std::vector(columns, farthest * static_cast<double>(terms))) ||
      (weights.edge->constant && fits_32_bits(layer, total_magnitudes(weights, axis)))) {
    return layer;
  }
  return std::nullopt;
}

}  // namespace assay::optimized
