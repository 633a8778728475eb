// Builtins that map each element, or each pair of elements.

#include <cmath>
#include <numbers>

#include "base/fail.h"
#include "formats/tflite/import/builtins.h"

namespace assay::tflite {
namespace {

void arithmetic(Body& body) {
  body.give_real(with_fused_activation(body, call(body.row(), body.reals())));
}

void comparison(Body& body) {
  const Quantization& left = body.input_tensor(0).quantization;
  const Quantization& right = body.input_tensor(1).quantization;
  const bool are_alike = left.scales == right.scales && left.zero_points == right.zero_points;
  body.give(call(body.row(), are_alike ? body.inputs() : body.reals()));
}

template <int kLow, int kHigh>
void bounded_relu(Body& body) {
  body.give_real(clamp(body.real(0), kLow, kHigh));
}

void leaky_relu(Body& body) {
  body.give_real(call("LeakyRelu", {body.real(0)}, body.options({"alpha"})));
}

void prelu(Body& body) {
  const Value x = body.real(0);
  const Value below_zero = call("Minimum", {x, body.number(0)}) * body.real(1);
  body.give_real(call("Relu", {x}) + below_zero);
}

void hard_swish(Body& body) {
  const Value x = body.real(0);
  // In LiteRT's order, whose product can overflow.
  body.give_real(x * call("Relu6", {x + 3}) / 6);
}

void gelu(Body& body) {
  const Value x = body.real(0);
  const auto twice_the_gate = [&] {
    if (!body.option<bool>("approximate")) return call("Erfc", {x * -std::sqrt(0.5)});
    const Value cubic = x + x * x * x * 0.044715;
    return call("Tanh", {cubic * std::sqrt(2 / std::numbers::pi)}) + 1;
  }();
  body.give_real(x * 0.5 * twice_the_gate);
}

/// A condition of one element may choose between scalars too.
void select_builtin(Body& body) {
  const TensorDef& condition = body.input_tensor(0);
  const bool is_single = condition.shape == Shape{1} && body.input_tensor(1).shape.rank() == 0 &&
                         condition.shape_signature != Shape{-1};
  body.give(
      call("Select", {is_single ? body.scalar(0) : body.input(0), body.input(1), body.input(2)}));
}

void part_of_complex(Body& body) {
  body.give(call(body.row(), body.inputs(), {{"Tout", body.output_dtype()}}));
}

void cast_builtin(Body& body) { body.give(cast(body.input(0), body.output_dtype())); }

void bitcast(Body& body) {
  body.give(call("Bitcast", body.inputs(), {{"type", body.output_dtype()}}));
}

Value as_float32(Body& body) {
  const TensorDef& input = body.input_tensor(0);
  if (kIntegers.has(input.dtype)) return dequantize(body.input(0), input.quantization);
  return input.dtype == DType::kFloat32 ? body.input(0) : cast(body.input(0), DType::kFloat32);
}

void dequantize_builtin(Body& body) { body.give(as_float32(body)); }

void quantize_builtin(Body& body) {
  body.give(quantize(as_float32(body), body.output_tensor().quantization, body.output_dtype()));
}

void fake_quant(Body& body) {
  const Value level = call("FakeQuantWithMinMaxArgs", body.inputs(),
                           body.options({"min", "max", "num_bits", "narrow_range"}));
  // LiteRT counts up from the lowest level, and so rounds at that one's size. The division is there
  // since a quotient is never taken for exact.
  const float lowest = body.option<float>("min");
  body.give((level + -lowest) / 1 + lowest);
}

void bucketize(Body& body) {
  // An integer is rounded to float32 before it is compared.
  const bool is_integer = kIntegers.has(body.input_tensor(0).dtype);
  const Value x = is_integer ? cast(body.input(0), DType::kFloat32) : body.input(0);
  body.give(call("lite.Bucketize", {x}, body.options({"boundaries"})));
}

constexpr Builtin kElementwiseBuiltins[] = {
    {"ABS", on_reals, "Abs"},
    {"ADD", arithmetic, "AddV2"},
    {"ADD_N", on_reals, "AddN"},
    {"ATAN2", on_reals, "Atan2"},
    {"BITCAST", bitcast},
    {"BITWISE_XOR", on_stored, "BitwiseXor"},
    {"BUCKETIZE", bucketize},
    {"CAST", cast_builtin},
    {"CEIL", on_reals, "Ceil"},
    {"COMPLEX_ABS", part_of_complex, "ComplexAbs"},
    {"COS", on_reals, "Cos"},
    {"DEQUANTIZE", dequantize_builtin},
    {"DIV", arithmetic, "Div"},
    {"ELU", on_reals, "Elu"},
    {"EQUAL", comparison, "Equal"},
    {"EXP", on_reals, "Exp"},
    {"FAKE_QUANT", fake_quant},
    {"FLOOR", on_reals, "Floor"},
    {"FLOOR_DIV", on_stored, "FloorDiv"},
    {"FLOOR_MOD", on_stored, "FloorMod"},
    {"GELU", gelu},
    {"GREATER", comparison, "Greater"},
    {"GREATER_EQUAL", comparison, "GreaterEqual"},
    {"HARD_SWISH", hard_swish},
    {"IMAG", part_of_complex, "Imag"},
    {"LEAKY_RELU", leaky_relu},
    {"LESS", comparison, "Less"},
    {"LESS_EQUAL", comparison, "LessEqual"},
    {"LOG", on_reals, "Log"},
    {"LOGICAL_AND", on_stored, "LogicalAnd"},
    {"LOGICAL_NOT", on_stored, "LogicalNot"},
    {"LOGICAL_OR", on_stored, "LogicalOr"},
    {"LOGISTIC", on_reals, "Sigmoid"},
    {"MAXIMUM", on_stored, "Maximum"},
    {"MINIMUM", on_stored, "Minimum"},
    {"MUL", arithmetic, "Mul"},
    {"NEG", on_reals, "Neg"},
    {"NOT_EQUAL", comparison, "NotEqual"},
    {"POW", on_reals, "Pow"},
    {"PRELU", prelu},
    {"QUANTIZE", quantize_builtin},
    {"REAL", part_of_complex, "Real"},
    {"RELU", on_reals, "Relu"},
    {"RELU6", on_reals, "Relu6"},
    {"RELU_0_TO_1", bounded_relu<0, 1>},
    {"RELU_N1_TO_1", bounded_relu<-1, 1>},
    {"RIGHT_SHIFT", on_stored, "RightShift"},
    {"ROUND", on_reals, "Round"},
    {"RSQRT", on_reals, "Rsqrt"},
    {"SELECT", select_builtin},
    {"SELECT_V2", on_stored, "SelectV2"},
    {"SIGN", on_reals, "Sign"},
    {"SIN", on_reals, "Sin"},
    {"SQRT", on_reals, "Sqrt"},
    {"SQUARE", on_reals, "Square"},
    {"SQUARED_DIFFERENCE", on_reals, "SquaredDifference"},
    {"SUB", arithmetic, "Sub"},
    {"TANH", on_reals, "Tanh"},
};

}  // namespace

Builtins elementwise_builtins() { return kElementwiseBuiltins; }

}  // namespace assay::tflite
