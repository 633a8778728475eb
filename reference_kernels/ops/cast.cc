// Changes of dtype.

#include <cmath>

#include "graph/convert.h"
#include "graph/quantized_dtypes.h"
#include "reference_kernels/ops/families.h"
#include "reference_kernels/table/call.h"

namespace assay::reference {
namespace {

/// `x` without the low bits that `target` has no room for.
Tensor drop_low_bits(const Tensor& x, DType target) {
  const FloatFormat kept{.epsilon = float_format(target).epsilon,
                         .smallest_normal = float_format(x.dtype()).smallest_normal};
  Tensor wide = convert(x, wide_dtype(x.dtype())).clone();
  for (double& part : parts_of(wide)) {
    if (std::isfinite(part)) part -= std::fmod(part, kept.ulp(part));
  }
  return wide;
}

/// TensorFlow heeds `Truncate` only between floats, and for bfloat16 only from float32.
bool can_truncate(DType source, DType target) {
  if (target == DType::kBFloat16) return source == DType::kFloat32;
  return kInexact.has(source) && kInexact.has(target);
}

/// TensorFlow leaves open what a float becomes that the integer cannot hold, and its own kernels
/// saturate or wrap by the element's position. So a perturbed run makes it any integer.
Tensor cast_to_any_where_open(const Tensor& x, DType target, Arithmetic& arithmetic) {
  const bool is_signed = kSigned.has(target);
  const double end = std::ldexp(1, 8 * static_cast<int>(element_size(target)) - is_signed);
  Tensor integers = convert(x, target);
  std::int64_t i = 0;
  for (const double real : to_vector<double>(x)) {
    if (!(std::trunc(real) >= (is_signed ? -end : 0) && real < end)) {
      integers.copy_from(i, convert(Tensor::scalar(arithmetic.next_bits()), target), 0);
    }
    ++i;
  }
  return integers;
}

void eval_cast(Call& call) {
  Tensor x = call.input(0);
  const DType target = call.output_dtype(0);
  if (x.dtype() == target) return call.set_output(0, x);

  if (call.attribute<bool>("Truncate") && can_truncate(x.dtype(), target)) {
    x = drop_low_bits(x, target);
  }
  if (call.arithmetic().is_perturbed() && kInexact.has(x.dtype()) && kIntegers.has(target)) {
    x = cast_to_any_where_open(x, target, call.arithmetic());
  }
  // TensorFlow reaches the 16-bit floats through float32, and bool through the real part.
  if (target == DType::kFloat16 || target == DType::kBFloat16) x = convert(x, DType::kFloat32);
  if (target == DType::kBool && kComplexes.has(x.dtype())) x = convert(x, DType::kFloat64);
  call.set_output(0, x);
}

Shapes infer_bitcast(const Operands& in) {
  require((kNumbers | kQuantized).has(in.output_dtype(0)), "cannot bitcast to {}",
          in.output_dtype(0));
  const auto from = static_cast<std::int64_t>(element_size(in.dtype(0)));
  const auto to = static_cast<std::int64_t>(element_size(in.output_dtype(0)));
  const Shape& shape = in.shape(0);
  if (from == to) return {shape};
  if (from > to) return {join(shape, {from / to})};
  require(shape.rank() > 0 && shape.back() == to / from,
          "a bitcast from {} to {} needs a last axis of {}, but the shape is {}", in.dtype(0),
          in.output_dtype(0), to / from, shape);
  return {shape.first(shape.rank() - 1)};
}

void eval_bitcast(Call& call) {
  call.set_output(
      0, Tensor::from_bytes(call.output_dtype(0), call.output_shape(0), call.input(0).byte_view()));
}

}  // namespace

Family cast_ops() {
  static constexpr OpDef kOps[] = {
      {.name = "Cast",
       .signature = "x: SrcT -> y: DstT",
       .attributes = "Truncate: bool = false",
       .types = kNumbers | kQuantized | DType::kBool,
       .rounding = kNative,
       .infer = same_shape,
       .eval = eval_cast,
       .traits = kConversion | kElementwise},
      {.name = "Bitcast",
       .signature = "input: T -> output: type",
       .types = kNumbers | kQuantized,
       .rounding = kNative,
       .infer = infer_bitcast,
       .eval = eval_bitcast,
       .traits = kShowsBits},
  };
  return kOps;
}

}  // namespace assay::reference
