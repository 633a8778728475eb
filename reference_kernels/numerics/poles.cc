#include "reference_kernels/numerics/poles.h"

#include <cmath>

namespace assay::reference {

Tensor approach_pole(Call& call, int input) {
  Arithmetic& arithmetic = call.arithmetic();
  SumBounds* bounds = arithmetic.sum_bounds();
  if (bounds == nullptr || !kInexact.has(call.dtype(input)) || call.node().rounding() == kNative) {
    return call.input(input);
  }
  std::vector<std::int8_t>& signs = (*bounds)[{call.owner(), call.state().sums_made++}].signs;
  Tensor operand = call.input(input).clone();
  const std::span<double> parts = parts_of(operand);

  if (!arithmetic.is_perturbed()) {
    if (call.node().rounding() == kQuotient && kFloats.has(call.dtype(input))) {
      for (const double x : parts) signs.push_back(sign_of(x));
    }
    return operand;
  }
  const bool stops_at_zero = arithmetic.stops_divisors_at_zero() && signs.size() == parts.size();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const bool has_crossed = stops_at_zero && signs[i] * sign_of(parts[i]) < 0;
    if (parts[i] == 0 || has_crossed) parts[i] = std::copysign(0.0, arithmetic.next_sign());
  }
  return operand;
}

}  // namespace assay::reference
