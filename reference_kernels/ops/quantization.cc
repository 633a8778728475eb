// Between the integers of a quantized tensor and the real numbers that they stand for.

#include <cmath>

#include "graph/convert.h"
#include "reference_kernels/ops/families.h"
#include "reference_kernels/table/call.h"

namespace assay::reference {
namespace {

Shapes infer_quantization(const Operands& in) {
  const auto count = std::ssize(in.attribute<std::vector<float>>("scale"));
  const auto zero_points = std::ssize(in.attribute<std::vector<std::int64_t>>("zero_point"));
  require(count > 0 && count == zero_points, "it has {} scales and {} zero points", count,
          zero_points);
  if (count > 1) {
    const int axis = normalize_axis(in.attribute<std::int64_t>("axis"), in.shape(0).rank());
    require(in.shape(0)[axis] == count, "{} scales do not fit axis {} of {}", count, axis,
            in.shape(0));
  }
  return same_shape(in);
}

/// result[i] = function(input[i], its scale, its zero point), in float64.
template <class Function>
Tensor map_with_scales(Call& call, const Function& function) {
  const auto& scales = call.attribute<std::vector<float>>("scale");
  const auto& zero_points = call.attribute<std::vector<std::int64_t>>("zero_point");
  const Shape& shape = call.shape(0);
  const Tensor input = convert(call.input(0), DType::kFloat64);
  const std::int64_t run =
      scales.size() == 1
          ? input.size()
          : shape.strides()[normalize_axis(call.attribute<std::int64_t>("axis"), shape.rank())];
  Tensor result(DType::kFloat64, shape);
  const std::span<const double> x = input.data<double>();
  const std::span<double> y = result.data<double>();
  for (std::int64_t start = 0; start < input.size(); start += run) {
    const std::size_t channel = start / run % scales.size();
    const double scale = scales[channel];
    const auto zero_point = static_cast<double>(zero_points[channel]);
    for (std::int64_t i = start; i < start + run; ++i) y[i] = function(x[i], scale, zero_point);
  }
  return result;
}

void eval_dequantize(Call& call) {
  Tensor reals =
      map_with_scales(call, [](double q, double scale, double zero) { return (q - zero) * scale; });
  if (call.arithmetic().is_perturbed() && element_size(call.dtype(0)) <= 2) {
    // Kernels may count from the integer 0, or from an end of the range, and round before that
    // cancels.
    const double span = element_size(call.dtype(0)) == 1 ? 0x1p8 : 0x1p16;
    const Tensor ranges =
        map_with_scales(call, [&](double, double scale, double) { return span * scale; });
    call.move(reals, [sizes = ranges.data<double>()](std::int64_t i, double) { return sizes[i]; });
  }
  call.set_output(0, reals);
}

void eval_quantize(Call& call) {
  const Tensor whole = map_with_scales(call, [](double x, double scale, double zero) {
    const double steps = std::round(x / scale);
    return std::isnan(steps) ? zero : steps + zero;
  });
  // The conversion to an integer saturates.
  call.set_output(0, whole);
}

}  // namespace

Family quantization_ops() {
  static constexpr OpDef kOps[] = {
      {.name = "lite.Dequantize",
       .signature = "input: T -> output: float32",
       // The product that reads `hybrid` weights may round its other operand to 8 bits.
       .attributes =
           "scale: list(float); zero_point: list(int); axis: int = 0; hybrid: bool = false",
       .types = kIntegers,
       .rounding = kProduct,
       .infer = infer_quantization,
       .eval = eval_dequantize,
       .traits = kDequantize},
      {.name = "lite.Quantize",
       .signature = "input: float32 -> output: dtype",
       .attributes = "scale: list(float); zero_point: list(int); axis: int = 0",
       .types = kIntegers,
       .infer = infer_quantization,
       .eval = eval_quantize,
       .traits = kQuantize},
  };
  return kOps;
}

}  // namespace assay::reference
