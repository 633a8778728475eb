// Faults of casts, rounding, integers and random streams.

#include <cmath>

#include "graph/convert.h"
#include "graph/quantized_dtypes.h"
#include "harness/mutation/edits.h"
#include "harness/mutation/fault.h"

namespace assay::mutation {
namespace {

void pass_inputs_through(DType dtype, Site& s) {
  for (int i = 0; i < s.input_count(); ++i) s.set_input(i, through(dtype, s.input(i)));
}

/// Converting from float64 saturates.
void saturate(Site& s) {
  const auto wide = [&](int input) { return convert(s.input(input), DType::kFloat64); };
  s.output() = convert(op(s.node().node.op, {wide(0), wide(1)}), s.dtype(0));
}

void reinterpret_inputs_as(DType dtype, Site& s) {
  const Tensor result =
      op(s.node().node.op, {convert(s.input(0), dtype), convert(s.input(1), dtype)});
  s.output() = convert(result, s.output_dtype(0));
}

void swap_seeds(Site& s) {
  const std::int64_t seed = s.attribute<std::int64_t>("seed");
  s.set("seed", s.attribute<std::int64_t>("seed2"));
  s.set("seed2", seed);
}

constexpr Fault kNumberFaults[] = {
    {"cast to an integer rounds to nearest", "Cast", kFloat32,
     [](Site& s) {
       if (kIntegers.has(s.output_dtype(0))) s.set_input(0, op("Rint", {s.input(0)}));
     }},
    {"cast to float16 truncates", "Cast", kFloat32,
     [](Site& s) {
       if (s.output_dtype(0) == DType::kFloat16) s.set("Truncate", true);
     }},
    {"cast to bfloat16 truncates", "Cast", kFloat32,
     [](Site& s) {
       if (s.output_dtype(0) == DType::kBFloat16) s.set("Truncate", true);
     }},
    {"halves round away from zero", "Round Rint", kFloat32,
     [](Site& s) { s.compute([](float x) { return std::round(x); }); }},
    {"rounding by way of int32", "Floor Ceil Round", kFloat32,
     [](Site& s) { s.output() = through(DType::kInt32, s.output()); }},
    {"floor division truncates", "FloorDiv", kSigned, [](Site& s) { s.become("TruncateDiv"); }},
    {"truncating division floors", "Div TruncateDiv", kSigned,
     [](Site& s) { s.become("FloorDiv"); }},
    {"floor modulo takes the dividend's sign", "FloorMod", kIndexTypes | kFloat32,
     [](Site& s) { s.become("TruncateMod"); }},
    {"int64 by way of float64", "AddV2 Sub Mul FloorDiv Maximum Equal Less Sum Cumsum Cast ArgMax",
     DType::kInt64, [](Site& s) { pass_inputs_through(DType::kFloat64, s); }},
    {"int32 by way of float32", "AddV2 Sub Mul FloorDiv Maximum Equal Less Sum MatMul",
     DType::kInt32, [](Site& s) { pass_inputs_through(kFloat32, s); }},
    {"integers saturate instead of wrapping", "AddV2 Sub Mul",
     kIntegers - DType::kInt64 - DType::kUInt64, saturate},
    {"unsigned compared as signed", "Less Maximum", DType::kUInt8,
     [](Site& s) { reinterpret_inputs_as(DType::kInt8, s); }},
    {"right shift drops the sign", "RightShift", DType::kInt32,
     [](Site& s) { reinterpret_inputs_as(DType::kUInt32, s); }},
    {"x ≥ y as not x < y, true for NaN", "GreaterEqual", kFloat32,
     [](Site& s) {
       s.output() = op("LogicalNot", {op("Less", {s.input(0), s.input(1)})});
     }},
    {"fake quantization ignores `narrow_range`",
     "FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel", kFloat32,
     [](Site& s) { s.set("narrow_range", false); }},
    {"dequantization ignores `narrow_range`", "Dequantize", kQuantized,
     [](Site& s) { s.set("narrow_range", false); }},
    {"`MIN_FIRST` does not round its minimum", "Dequantize", kQuantized,
     [](Site& s) {
       if (s.attribute<std::string>("mode") == "MIN_FIRST")
         s.set("mode", std::string("MIN_COMBINED"));
     }},
    {"Philox's key and stream swapped", "RandomUniform RandomUniformInt RandomStandardNormal",
     kAnyValue, swap_seeds},
    {"Philox restarts in each iteration", "RandomUniform", kAnyValue,
     [](Site& s) { s.state().counter = 0; }},
};

}  // namespace

Faults number_faults() { return kNumberFaults; }

}  // namespace assay::mutation
