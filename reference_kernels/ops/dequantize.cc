// TensorFlow's Dequantize, which spreads a quantized dtype's integers over a range of floats.

#include <algorithm>
#include <cmath>

#include "graph/convert.h"
#include "graph/quantized_dtypes.h"
#include "reference_kernels/ops/families.h"
#include "reference_kernels/table/call.h"

namespace assay::reference {
namespace {

/// y = base + (q - origin) * step
struct LevelSpacing {
  double operator()(double q) const { return base + (q - origin) * step; }
  /// Kernels multiply this out in several ways, and round each term before it cancels.
  double size_of_terms(double q) const {
    return std::abs(base) + (std::abs(q) + std::abs(origin)) * std::abs(step);
  }

  double base = 0;
  double origin = 0;
  double step = 0;
};

/// The multiple of the step that is nearest to `min`. A symmetric range makes that a tie, so this
/// counts in float32, as TensorFlow does.
double nearest_level(float min, float max, double steps) {
  if (min == max) return min;
  const auto step = static_cast<float>((max - min) / steps);
  return std::round(min / step) * step;
}

LevelSpacing level_spacing(const Call& call, double min, double max) {
  const double steps = std::exp2(8 * static_cast<double>(element_size(call.dtype(0)))) - 1;
  const double lowest = kSigned.has(unquantized(call.dtype(0))) ? -(steps + 1) / 2 : 0;
  const auto& mode = call.attribute<std::string>("mode");
  if (mode == "SCALED") {
    const double step = max / (lowest + steps);
    if (lowest == 0) return {.step = step};
    return {.step =
                std::max(min / (lowest + (call.attribute<bool>("narrow_range") ? 1 : 0)), step)};
  }
  const double base = mode == "MIN_FIRST"
                          ? nearest_level(static_cast<float>(min), static_cast<float>(max), steps)
                          : min;
  return {.base = base, .origin = lowest, .step = (max - min) / steps};
}

Shapes infer_range_dequantize(const Operands& in) {
  const Shape& shape = in.shape(0);
  const auto axis = in.attribute<std::int64_t>("axis");
  require(-1 <= axis && axis < shape.rank(), "axis {} is neither -1 nor an axis of {}", axis,
          shape);
  const std::int64_t ranges = axis < 0 ? 1 : shape[axis];
  require(in.shape(1).element_count() == ranges && in.shape(2).element_count() == ranges,
          "min_range and max_range must have {} elements, not shapes {} and {}", ranges,
          in.shape(1), in.shape(2));
  const auto& mode = in.attribute<std::string>("mode");
  require(mode == "MIN_COMBINED" || in.output_dtype(0) == DType::kFloat32,
          "mode {} gives only float32", mode);
  if (mode == "MIN_FIRST" && ranges > 1) unsupported("MIN_FIRST along an axis is not implemented");
  return {shape};
}

void eval_range_dequantize(Call& call) {
  const std::vector<double> q = to_vector<double>(call.input(0));
  const std::vector<double> maxima = to_vector<double>(call.input(2));
  std::vector<LevelSpacing> channels;
  for (const double min : to_vector<double>(call.input(1))) {
    channels.push_back(level_spacing(call, min, maxima[channels.size()]));
  }
  if (q.empty()) return;
  const auto axis = call.attribute<std::int64_t>("axis");
  const std::int64_t run = axis < 0 ? 1 : call.shape(0).strides()[axis];
  const auto spacing_at = [&](std::int64_t i) { return channels[i / run % channels.size()]; };

  Tensor result(DType::kFloat64, call.shape(0));
  const std::span<double> y = result.data<double>();
  for (std::int64_t i = 0; i < result.size(); ++i) y[i] = spacing_at(i)(q[i]);
  // The terms are float32, whatever the result is.
  const double term_epsilons =
      2 * float_format(DType::kFloat32).epsilon / float_format(call.output_dtype(0)).epsilon;
  call.move(result, [&](std::int64_t i, double magnitude) {
    return magnitude + term_epsilons * spacing_at(i).size_of_terms(q[i]);
  });
  call.set_output(0, result);
}

}  // namespace

Family dequantize_ops() {
  static constexpr OpDef kOps[] = {
      {.name = "Dequantize",
       .signature = "input: T, min_range: float32, max_range: float32 -> output: dtype",
       .attributes = "mode: {MIN_COMBINED|MIN_FIRST|SCALED} = MIN_COMBINED; "
                     "narrow_range: bool = false; axis: int = -1; "
                     "dtype: {bfloat16|float32} = float32",
       .types = kQuantized,
       .rounding = kComposed,
       .infer = infer_range_dequantize,
       .eval = eval_range_dequantize},
  };
  return kOps;
}

}  // namespace assay::reference
