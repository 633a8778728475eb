#include "reference_kernels/numerics/rounding.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "graph/convert.h"
#include "reference_kernels/numerics/exactness.h"
#include "reference_kernels/numerics/movement.h"

namespace assay::reference {
namespace {

std::vector<Complex> operand_per_element(const Call& call, int input, const Tensor& result) {
  return to_vector<Complex>(broadcast_to(call.input(input), result.shape()));
}

/// The real numbers behind each element of `result`. A unary op's one input serves as both.
struct RealOperands {
  RealOperands(const Call& call, const Tensor& result)
      : left(broadcast_to(call.input(0), result.shape())),
        right(broadcast_to(call.input(call.input_count() - 1), result.shape())),
        x(left.data<double>()),
        y(right.data<double>()),
        z(result.data<double>()),
        format(float_format(call.output_dtype(0))) {}

  Tensor left, right;
  std::span<const double> x, y, z;
  FloatFormat format;
};

/// How much each operand's size counts. A sum that starts from its bias rounds at that scale once
/// for each term.
std::array<double, 2> addition_weights(const Call& call) {
  std::array<double, 2> weights = {1, 1};
  if (const BoundNode::Bias& bias = call.node().bias; bias.sum != nullptr) {
    weights[bias.input] = std::sqrt(std::max(1, call.run().nodes[bias.sum].most_products));
  }
  return weights;
}

Arithmetic::Amount addition_amount(const Call& call, const Tensor& result) {
  const std::array<double, 2> weights = addition_weights(call);
  if (!kFloats.has(call.dtype(0))) {
    return [weights, x = magnitudes(broadcast_to(call.input(0), result.shape())),
            y = magnitudes(broadcast_to(call.input(1), result.shape()))](std::int64_t i, double) {
      return weights[0] * x[i] + weights[1] * y[i];
    };
  }
  return [weights, in = RealOperands(call, result), reuse = call.node().reuse](std::int64_t i,
                                                                               double) {
    if (adds_exactly(in.x[i], in.y[i], in.z[i], in.format, reuse)) return Move(0);
    // The least of x − min(x) has a root. The envelope's other side still admits a fused residue.
    const bool is_own_difference = in.z[i] == 0 && reuse <= Reuse::kRounded;
    return Move(weights[0] * std::abs(in.x[i]) + weights[1] * std::abs(in.y[i]),
                is_own_difference ? 0 : -HUGE_VAL);
  };
}

Arithmetic::Amount product_amount(const Call& call, const Tensor& result) {
  if (!kFloats.has(call.dtype(0)) || !kFloats.has(call.dtype(call.input_count() - 1))) {
    return [](std::int64_t, double size) { return size; };
  }
  return [in = RealOperands(call, result)](std::int64_t i, double size) {
    return multiplies_exactly(in.x[i], in.y[i], in.z[i], in.format) ? 0 : size;
  };
}

/// An absolute error, but none that changes the sign of a real result.
Arithmetic::Amount bounded_amount(const Tensor& result) {
  if (result.dtype() != DType::kFloat64) {
    return [](std::int64_t, double size) { return 4 * std::max(size, 1.0); };
  }
  return [y = result.data<double>()](std::int64_t i, double size) {
    const double epsilons = 4 * std::max(size, 1.0);
    return y[i] < 0 ? Move(epsilons, -HUGE_VAL, 0) : Move(epsilons, 0);
  };
}

/// How many epsilons each element of `result` moves by.
Arithmetic::Amount rounding_amount(const Call& call, const Tensor& result) {
  switch (call.node().rounding()) {
    case kAddition:
      return addition_amount(call, result);
    case kProduct:
      return product_amount(call, result);
    case kQuotient:
      return [](std::int64_t, double y) { return 2 * y; };
    case kRelativeFunction:
      return [](std::int64_t, double y) { return 4 * y; };
    case kBoundedFunction:
      return bounded_amount(result);
    case kPower:
      // The exponent's own ε goes in as its effect, |y·e·ln b|, since moving it would turn the
      // whole powers of a negative base into NaN.
      return [base = operand_per_element(call, 0, result),
              exponent = operand_per_element(call, 1, result),
              is_real = kFloats.has(call.dtype(0))](std::int64_t i, double y) {
        const double effect = std::abs(exponent[i] * std::log(base[i]));
        const bool stays = !std::isfinite(effect) || (is_real && base[i].real() < 0);
        return y * (4 + (stays ? 0 : effect));
      };
    default:
      return [](std::int64_t, double) { return 0.0; };
  }
}

void hold_to_range(const Range& range, Tensor& result) {
  if (range == Range() || result.dtype() != DType::kFloat64) return;
  for (double& y : result.data<double>()) y = std::clamp(y, range.low, range.high);
}

}  // namespace

bool moves_input(Rounding rounding, int input) {
  return rounding == kRelativeFunction || rounding == kBoundedFunction ||
         (rounding == kPower && input == 0);
}

void apply_rounding(const Call& call, int output, Tensor& result) {
  Arithmetic& arithmetic = call.arithmetic();
  const Rounding rounding = call.node().rounding();
  const DType dtype = call.output_dtype(output);
  if (!arithmetic.is_wide() || !kInexact.has(dtype)) return;

  if (rounding == kExact) {
    // It can still make a value that 16-bit storage cannot hold: an empty segment's maximum.
    const bool is_narrowed = arithmetic.freedom().stores_16_bits();
    if (is_narrowed && !arithmetic.defers_overflow()) result = arithmetic.overflowed(result, dtype);
  } else if (rounding == kNative) {
    if (!call.node().decides_shape) result = arithmetic.admit(result);
  } else if (!arithmetic.is_perturbed()) {
    // A composed op may hand on an input's elements, but those are in range already.
    arithmetic.settle(result, dtype, nullptr);
  } else {
    if (rounding != kComposed) arithmetic.settle(result, dtype, rounding_amount(call, result));
    hold_to_range(call.node().op->row.range, result);
  }
}

}  // namespace assay::reference
