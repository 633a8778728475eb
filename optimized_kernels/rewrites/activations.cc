// Rewrites that find an activation which a graph spells in several ops. They read a formula as
// coefficient * x * gate(polynomial in x), so its order and grouping do not matter.

#include <cmath>
#include <numbers>

#include "optimized_kernels/operators/f32/operands.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

/// No spelling nests deeper, and the limit keeps a long chain from taking quadratic time.
constexpr int kDeepestFormula = 6;

/// A coefficient for each power, from 0.
using Cubic = std::array<double, 4>;

/// Whether only the rounding of a few float32 constants sets them apart.
bool is_about(double value, double wanted) {
  return std::abs(value - wanted) <= std::numeric_limits<float>::epsilon() * std::abs(wanted);
}

bool is_about(const Cubic& value, const Cubic& wanted) {
  return std::equal(value.begin(), value.end(), wanted.begin(),
                    [](double a, double b) { return is_about(a, b); });
}

/// Nothing if two terms have the same power, since they might cancel an infinity.
std::optional<Cubic> add_terms(Cubic a, const Cubic& b) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] != 0 && b[i] != 0) return std::nullopt;
    a[i] += b[i];
  }
  return a;
}

std::optional<Cubic> multiply_terms(const Cubic& a, const Cubic& b) {
  Cubic product{};
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) {
      if (a[i] == 0 || b[j] == 0) continue;
      if (i + j >= product.size() || product[i + j] != 0) return std::nullopt;
      product[i + j] = a[i] * b[j];
    }
  }
  return product;
}

/// A constant that is far from overflow and underflow.
std::optional<double> moderate_scalar(const Edge& edge) {
  const std::optional<float> value = scalar_of(edge);
  if (value && std::abs(*value) > 1e-3 && std::abs(*value) < 1e3) return *value;
  return std::nullopt;
}

std::optional<Cubic> cubic_in(const Edge& x, const Edge& edge, int depth = kDeepestFormula) {
  if (&edge == &x) return Cubic{0, 1};
  if (const std::optional<double> value = moderate_scalar(edge)) return Cubic{*value};
  const Step* step = edge.producer;
  if (step == nullptr || step->inputs.empty() || depth == 0) return std::nullopt;
  const std::optional<Cubic> a = cubic_in(x, step->input(0), depth - 1);
  if (!a) return std::nullopt;
  if (step->op == "Neg") return multiply_terms(*a, {-1});
  if (step->op == "Square") return multiply_terms(*a, *a);
  if (step->inputs.size() != 2) return std::nullopt;
  const std::optional<Cubic> b = cubic_in(x, step->input(1), depth - 1);
  if (!b) return std::nullopt;
  if (step->op == "Mul") return multiply_terms(*a, *b);
  if (is_addition(*step)) return add_terms(*a, *b);
  if (is_division(*step) && step->input(1).constant) return multiply_terms(*a, {1 / (*b)[0]});
  if (step->op == "Pow" && *a == Cubic{0, 1} && *b == Cubic{3}) return Cubic{0, 0, 0, 1};
  return std::nullopt;
}

/// A tree of multiplications, flattened.
struct Factors {
  double coefficient = 1;
  std::vector<EdgePtr> edges;

  /// Fails if the step is no multiplication.
  bool include(const Step& step, int depth = kDeepestFormula) {
    const auto divisor = is_division(step) ? moderate_scalar(step.input(1)) : std::nullopt;
    if (step.op != "Mul" && !divisor) return false;
    coefficient /= divisor.value_or(1);
    for (const EdgePtr& input : std::span(step.inputs).first(divisor ? 1 : 2)) {
      const Step* inner = depth > 0 ? sole_producer(*input) : nullptr;
      if (const std::optional<double> value = moderate_scalar(*input)) {
        coefficient *= *value;
      } else if (inner == nullptr || !include(*inner, depth - 1)) {
        edges.push_back(input);
      }
    }
    return true;
  }
};

/// coefficient * x * (offset + function(argument))
struct GatedInput {
  EdgePtr x;
  double coefficient;
  double offset;
  std::string_view function;
  Cubic argument;

  bool has(double wanted_coefficient, double wanted_offset, std::string_view op) const {
    return function == op && offset == wanted_offset && is_about(coefficient, wanted_coefficient);
  }
};

std::optional<GatedInput> gated_input(const Step& step) {
  Factors factors;
  if (!f32::has_float_operands(step) || !factors.include(step) || factors.edges.size() != 2) {
    return std::nullopt;
  }
  for (const int side : {0, 1}) {
    const EdgePtr& x = factors.edges[side];
    const Step* gate = sole_producer(*factors.edges[1 - side]);
    double offset = 0;
    if (gate != nullptr && is_addition(*gate)) {
      const int constant = gate->input(0).constant ? 0 : 1;
      offset = scalar_of(gate->input(constant)).value_or(0);
      gate = offset != 0 ? sole_producer(gate->input(1 - constant)) : nullptr;
    }
    if (gate == nullptr || gate->inputs.size() != 1 || x->shape != step.output().shape) continue;
    if (const std::optional<Cubic> argument = cubic_in(*x, gate->input(0))) {
      return GatedInput{x, factors.coefficient, offset, gate->op, *argument};
    }
  }
  return std::nullopt;
}

Patch activating(const Step& step, std::string op, const EdgePtr& x, Attributes attributes = {}) {
  Patch patch(step);
  return patch.returning({patch.add_own(std::move(op), {x}, x->shape, std::move(attributes))});
}

/// This and those below take a formula in any order and grouping. Its constants must be right to
/// the precision of float32.
std::optional<Patch> recognize_swish(const Step& step, const Target&) {
  const std::optional<GatedInput> gated = gated_input(step);
  if (!gated || !gated->has(1, 0, "Sigmoid")) return std::nullopt;
  const double slope = gated->argument[1];
  if (slope <= 0 || gated->argument != Cubic{0, slope}) return std::nullopt;
  return activating(step, "Swish", gated->x, {{"alpha", static_cast<float>(slope)}});
}

std::optional<Patch> recognize_gelu(const Step& step, const Target&) {
  const std::optional<GatedInput> gated = gated_input(step);
  if (!gated) return std::nullopt;
  const Cubic& argument = gated->argument;
  constexpr double kRootHalf = std::numbers::sqrt2 / 2;
  if ((gated->has(0.5, 1, "Erf") && is_about(argument, {0, kRootHalf})) ||
      (gated->has(0.5, 0, "Erfc") && is_about(argument, {0, -kRootHalf}))) {
    return activating(step, "Gelu", gated->x);
  }
  if (!gated->has(0.5, 1, "Tanh") || argument[1] <= 0 || argument[3] <= 0 ||
      argument != Cubic{0, argument[1], 0, argument[3]}) {
    return std::nullopt;
  }
  // (1 + tanh(z)) / 2 = sigmoid(2 z)
  return activating(step, "CubicSwish", gated->x,
                    {{"alpha", static_cast<float>(2 * argument[1])},
                     {"beta", static_cast<float>(2 * argument[3])}});
}

std::optional<Patch> recognize_hard_swish(const Step& step, const Target&) {
  const std::optional<GatedInput> gated = gated_input(step);
  const bool matches =
      gated && ((gated->has(1.0 / 6, 0, "Relu6") && gated->argument == Cubic{3, 1}) ||
                (gated->has(1, 0, "HardSigmoid") && gated->argument == Cubic{0, 1}));
  if (!matches) return std::nullopt;
  return activating(step, "HardSwish", gated->x);
}

/// relu6(x + 3) / 6
std::optional<Patch> recognize_hard_sigmoid(const Step& step, const Target&) {
  Factors factors;
  if (!f32::has_float_operands(step) || !factors.include(step) || factors.edges.size() != 1 ||
      !is_about(factors.coefficient, 1.0 / 6)) {
    return std::nullopt;
  }
  const Step* cap = sole_producer(*factors.edges[0]);
  const Step* sum = cap != nullptr && cap->op == "Relu6" ? cap->input(0).producer : nullptr;
  for (int side = 0; sum != nullptr && is_addition(*sum) && side < 2; ++side) {
    if (scalar_of(sum->input(1 - side)) == 3 && sum->input(side).shape == step.output().shape) {
      return activating(step, "HardSigmoid", sum->inputs[side]);
    }
  }
  return std::nullopt;
}

constexpr Rewrite kActivationRewrites[] = {
    {"recognize_swish", Stage::kRecognize, recognize_swish},
    {"recognize_gelu", Stage::kRecognize, recognize_gelu},
    {"recognize_hard_swish", Stage::kRecognize, recognize_hard_swish},
    {"recognize_hard_sigmoid", Stage::kRecognize, recognize_hard_sigmoid},
};

}  // namespace

std::span<const Rewrite> activation_rewrites() { return kActivationRewrites; }

}  // namespace assay::optimized
