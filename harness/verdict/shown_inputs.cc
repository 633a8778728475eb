#include "harness/verdict/shown_inputs.h"

#include <algorithm>
#include <cmath>

#include "graph/convert.h"
#include "harness/verdict/envelope.h"

namespace assay::harness {
namespace {

Tensor with_infinity_as(double largest, const Tensor& input) {
  if (input.dtype() != DType::kFloat32) return input;
  Tensor bounded = input.clone();
  for (float& x : bounded.data<float>()) {
    if (std::isinf(x)) x = std::copysign(static_cast<float>(largest), x);
  }
  return bounded;
}

}  // namespace

bool allow_wider_inputs(Case& piece, const reference::Interpreter& interpreter,
                        const reference::Freedom& freedom) {
  if (!freedom.stores_16_bits()) return false;
  const FloatFormat stored = reference::storage_format(DType::kFloat32, freedom);
  // What is uncertain at all also moves by the format's rounding.
  piece.uncertainty = stored.ulp(0);

  std::vector<Tensor> finite = piece.job.inputs;
  for (Tensor& input : finite) input = with_infinity_as(stored.largest, input);
  if (finite == piece.job.inputs) return false;
  const std::vector<Tensor> as_shown = interpreter.run(piece.job.inputs);
  const std::vector<Tensor> if_finite = interpreter.run(finite);

  bool has_changed = false;
  for (std::size_t output = 0; output < as_shown.size(); ++output) {
    Tensor& actual = piece.expected[output];
    const Tensor& right = as_shown[output];
    if (actual.dtype() != DType::kFloat32 || right.dtype() != DType::kFloat32 ||
        actual.shape() != right.shape() || if_finite[output].shape() != right.shape()) {
      continue;
    }
    const Parts given(actual), shown(right), other(if_finite[output]);
    actual = actual.clone();
    for (std::int64_t i = 0; i < actual.size(); ++i) {
      if (shown.same(i, other) || shown.same(i, given)) continue;
      actual.copy_from(i, right, i);
      has_changed = true;
    }
  }
  return has_changed;
}

}  // namespace assay::harness
