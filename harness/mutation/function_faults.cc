// Faults of float32 functions and activations.

#include <cmath>
#include <numbers>

#include "harness/mutation/edits.h"
#include "harness/mutation/fault.h"

namespace assay::mutation {
namespace {

/// The 8 good bits that a CPU's estimate instructions give.
float estimate_of(float exact) {
  int exponent = 0;
  const float fraction = std::frexp(exact, &exponent);
  return std::ldexp(std::round(fraction * 256) / 256, exponent);
}

float reciprocal_in_one_step(float x) {
  const float guess = estimate_of(1 / x);
  return std::isnormal(guess) ? guess * (2 - x * guess) : 1 / x;
}

float rsqrt_in_one_step(float x) {
  const float guess = estimate_of(1 / std::sqrt(x));
  return std::isnormal(guess) ? guess * (3 - x * guess * guess) / 2 : guess;
}

/// Taylor's series to the fourth power, after the usual reduction: off by up to 6e-5.
float exp_of_degree_four(float x) {
  if (!(std::abs(x) < 87)) return std::exp(x);
  const double octaves = std::round(x / std::numbers::ln2);
  const double r = x - octaves * std::numbers::ln2;
  const double series = 1 + r * (1 + r / 2 * (1 + r / 3 * (1 + r / 4)));
  return static_cast<float>(series * std::exp2(octaves));
}

/// The form that GELU's approximation uses: off by up to 4e-4.
float erf_by_tanh(float x) { return std::tanh(1.1283792F * x * (1 + 0.08943F * x * x)); }

void skip_vector_tail(Site& s) {
  const std::int64_t size = s.output().size();
  if (size < 4) return;
  s.output() =
      zero_range(s.output().reshaped({size}), 0, size / 4 * 4, size).reshaped(s.output().shape());
}

constexpr Fault kFunctionFaults[] = {
    {"vector tail left unwritten",
     "AddV2 Sub Mul RealDiv Maximum Minimum SquaredDifference Pow Neg Abs Square Sqrt Rsqrt "
     "Reciprocal Exp Log Tanh Sigmoid Erf Sin Cos Floor Relu Relu6 LeakyRelu Elu Softplus Cast "
     "Less AddN",
     kFloat32, skip_vector_tail},
    {"reciprocal with one Newton step", "Reciprocal", kFloat32,
     [](Site& s) { s.compute(reciprocal_in_one_step); }},
    {"division with one Newton step", "RealDiv Div", kFloat32,
     [](Site& s) { s.compute([](float x, float y) { return x * reciprocal_in_one_step(y); }); }},
    {"rsqrt with one Newton step", "Rsqrt", kFloat32,
     [](Site& s) { s.compute(rsqrt_in_one_step); }},
    {"sqrt as x·rsqrt(x), NaN at 0", "Sqrt", kFloat32,
     [](Site& s) { s.compute([](float x) { return x * (1 / std::sqrt(x)); }); }},
    {"short exp polynomial", "Exp", kFloat32, [](Site& s) { s.compute(exp_of_degree_four); }},
    {"short exp polynomial in sigmoid", "Sigmoid", kFloat32,
     [](Site& s) { s.compute([](float x) { return 1 / (1 + exp_of_degree_four(-x)); }); }},
    {"exp saturates instead of overflowing", "Exp", kFloat32,
     [](Site& s) { s.compute([](float x) { return std::exp(std::min(x, 88.7F)); }); }},
    {"tanh overflows", "Tanh", kFloat32,
     [](Site& s) { s.compute([](float x) { return std::expm1(2 * x) / (std::exp(2 * x) + 1); }); }},
    {"sigmoid overflows", "Sigmoid", kFloat32,
     [](Site& s) { s.compute([](float x) { return std::exp(x) / (1 + std::exp(x)); }); }},
    {"softplus overflows", "Softplus", kFloat32,
     [](Site& s) { s.compute([](float x) { return std::log1p(std::exp(x)); }); }},
    {"expm1 as exp(x) - 1", "Expm1", kFloat32,
     [](Site& s) { s.compute([](float x) { return std::exp(x) - 1; }); }},
    {"log1p as log(1 + x)", "Log1p", kFloat32,
     [](Site& s) { s.compute([](float x) { return std::log(1 + x); }); }},
    {"erf by way of tanh", "Erf", kFloat32, [](Site& s) { s.compute(erf_by_tanh); }},
    {"sine's argument clamped, not reduced", "Sin Cos", kFloat32,
     [](Site& s) {
       s.set_input(0, map(s.input(0), [](double x) { return std::clamp(x, -100.0, 100.0); }));
     }},
    {"pow as exp(y·log(x))", "Pow", kFloat32,
     [](Site& s) { s.compute([](float x, float y) { return std::exp(y * std::log(x)); }); }},
    {"ReLU swallows NaN", "Relu Relu6", kFloat32,
     [](Site& s) { s.set_input(0, map(s.input(0), [](double x) { return std::fmax(x, 0); })); }},
    {"maximum swallows NaN", "Maximum", kFloat32,
     [](Site& s) { s.compute([](float x, float y) { return std::fmax(x, y); }); }},
    {"ReLU6 without its cap", "Relu6", kFloat32, [](Site& s) { s.become("Relu"); }},
    {"leaky ReLU as max(x, alpha·x)", "LeakyRelu", kFloat32,
     [](Site& s) {
       const double alpha = s.attribute<float>("alpha");
       s.output() = map(s.input(0), [&](double x) { return std::max(x, alpha * x); });
     }},
};

}  // namespace

Faults function_faults() { return kFunctionFaults; }

}  // namespace assay::mutation
