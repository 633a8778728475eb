// Rounding floats to the values that a quantized tensor could hold.

#include "reference_kernels/ops/fake_quant.h"

#include <algorithm>
#include <cmath>

#include "graph/convert.h"
#include "reference_kernels/numerics/formula.h"
#include "reference_kernels/ops/families.h"

namespace assay::reference {

QuantLevels nudge_levels(const Operands& in, float min, float max) {
  if (min == 0 && max == 0) return {};
  const float first = in.attribute<bool>("narrow_range") ? 1 : 0;
  const auto last = static_cast<float>((1 << in.attribute<std::int64_t>("num_bits")) - 1);
  const float spacing = (max - min) / (last - first);
  const float zero = std::round(std::clamp(first - min / spacing, first, last));
  return {.lowest = (first - zero) * spacing,
          .highest = (last - zero) * spacing,
          .spacing = spacing,
          .per_unit = (last - first) / (max - min),
          .below_zero = zero - first};
}

namespace {

/// How a version of the op counts levels, which decides where a near tie goes.
enum class LevelCount { kByProduct, kByQuotient };

/// Quantizes to one range, or to one for each channel of the last axis.
void fake_quantize(Call& call, const Tensor& min, const Tensor& max, LevelCount count) {
  const std::vector<float> maxima = to_vector<float>(max);
  std::vector<QuantLevels> channels;
  for (const float minimum : to_vector<float>(min)) {
    channels.push_back(nudge_levels(call, minimum, maxima[channels.size()]));
  }
  const auto each = [&](float QuantLevels::*field) {
    std::vector<float> values;
    values.reserve(channels.size());
    for (const QuantLevels& levels : channels) values.push_back(levels.*field);
    return Term(call, Tensor::of<float>(min.shape(), values), DType::kFloat32);
  };

  const Term lowest = each(&QuantLevels::lowest);
  const Term spacing = each(&QuantLevels::spacing);
  const Term capped = apply_op("Minimum", {Term(call, 0), each(&QuantLevels::highest)});
  const Term height = apply_op("Maximum", {capped, lowest}) - lowest;
  const Term level =
      count == LevelCount::kByProduct ? height * each(&QuantLevels::per_unit) : height / spacing;
  const Term rounded = apply_op("Floor", {level - each(&QuantLevels::below_zero) + 0.5});
  call.set_output(0, (rounded * spacing).tensor());
}

Shapes infer_fake_quant(const Operands& in) {
  const std::int64_t bits = in.attribute<std::int64_t>("num_bits");
  require(2 <= bits && bits <= 16, "num_bits must be from 2 to 16, not {}", bits);
  return same_shape(in);
}

Shapes infer_fake_quant_args(const Operands& in) {
  const float min = in.attribute<float>("min");
  const float max = in.attribute<float>("max");
  require(min < max, "min {} is not below max {}", min, max);
  return infer_fake_quant(in);
}

Shapes infer_fake_quant_vars(const Operands& in) {
  in.shape_of_rank(1, 0);
  in.shape_of_rank(2, 0);
  return infer_fake_quant(in);
}

Shapes infer_fake_quant_per_channel(const Operands& in) {
  require(in.shape(0).rank() > 0, "a scalar has no channels");
  const Shape channels = in.shape(0).last(1);
  require(in.shape(1) == channels && in.shape(2) == channels,
          "min and max must have shape {}, not {} and {}", channels, in.shape(1), in.shape(2));
  return infer_fake_quant(in);
}

void eval_fake_quant_args(Call& call) {
  fake_quantize(call, Tensor::scalar(call.attribute<float>("min")),
                Tensor::scalar(call.attribute<float>("max")), LevelCount::kByProduct);
}

template <LevelCount kCount>
void eval_fake_quant_vars(Call& call) {
  fake_quantize(call, call.input(1), call.input(2), kCount);
}

}  // namespace

Family fake_quant_ops() {
  constexpr std::string_view kTakesRange =
      "inputs: float32, min: float32, max: float32 -> outputs: float32";
  constexpr std::string_view kLevels = "num_bits: int = 8; narrow_range: bool = false";
  static constexpr OpDef kOps[] = {
      {.name = "FakeQuantWithMinMaxArgs",
       .signature = "inputs: float32 -> outputs: float32",
       .attributes =
           "min: float = -6; max: float = 6; num_bits: int = 8; narrow_range: bool = false",
       .rounding = kComposed,
       .infer = infer_fake_quant_args,
       .eval = eval_fake_quant_args},
      {.name = "FakeQuantWithMinMaxVars",
       .signature = kTakesRange,
       .attributes = kLevels,
       .rounding = kComposed,
       .infer = infer_fake_quant_vars,
       .eval = eval_fake_quant_vars<LevelCount::kByQuotient>},
      {.name = "FakeQuantWithMinMaxVarsPerChannel",
       .signature = kTakesRange,
       .attributes = kLevels,
       .rounding = kComposed,
       .infer = infer_fake_quant_per_channel,
       .eval = eval_fake_quant_vars<LevelCount::kByProduct>},
  };
  return kOps;
}

}  // namespace assay::reference
