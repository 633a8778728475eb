// The activation functions of neural networks.

#include <cmath>

#include "reference_kernels/numerics/formula.h"
#include "reference_kernels/ops/elementwise.h"
#include "reference_kernels/ops/families.h"

namespace assay::reference {
namespace {

constexpr std::string_view kActivation = "features: T -> activations: T";

constexpr double kSeluScale = 1.0507009873554804934193349852946;
constexpr double kSeluAlpha = 1.6732632423543772848170429916717;

void eval_leaky_relu(Call& call) {
  // TensorFlow rounds the slope to the node's dtype.
  const double alpha = float_format(call.dtype(0)).round(call.attribute<float>("alpha"));
  map_unary<kFloats>(call, [&](double x) { return x > 0 ? x : alpha * x; });
}

void eval_softsign(Call& call) {
  const Term x(call, 0);
  call.set_output(0, (x / (apply_op("Abs", {x}) + 1)).tensor());
}

Shapes infer_gradient(const Operands& in) {
  require(in.shape(0).element_count() == in.shape(1).element_count(), "y is {}, but dy is {}",
          in.shape(0), in.shape(1));
  return {in.shape(0)};
}

void eval_sigmoid_grad(Call& call) {
  const Term y(call, 0);
  call.set_output(0, (Term(call, 1).reshaped(y.shape()) * y * (1 - y)).tensor());
}

void eval_tanh_grad(Call& call) {
  const Term y(call, 0);
  call.set_output(0, (Term(call, 1).reshaped(y.shape()) * (1 - y * y)).tensor());
}

constexpr OpDef gradient_row(std::string_view name, void (*eval)(Call&)) {
  return {name, "y: T, dy: T -> z: T", "", kInexact, kComposed, infer_gradient, eval};
}

}  // namespace

Family activation_ops() {
  static constexpr OpDef kOps[] = {
      unary<kReals>(
          "Relu", kExact, []<class T>(T x) { return kMaximum(x, T{0}); }, kActivation)
          .with(kClamps),
      unary<kReals>(
          "Relu6", kExact, []<class T>(T x) { return kMinimum(kMaximum(x, T{0}), T{6}); },
          kActivation)
          .with(kClamps),
      {.name = "LeakyRelu",
       .signature = kActivation,
       .attributes = "alpha: float = 0.2; T: type = float32",
       .types = kFloats,
       .rounding = kProduct,
       .infer = same_shape,
       .eval = eval_leaky_relu},
      unary<kFloats>(
          "Elu", kBoundedFunction, [](double x) { return x < 0 ? std::expm1(x) : x; }, kActivation)
          .within({.low = -1}),
      unary<kFloats>(
          "Selu", kBoundedFunction,
          [](double x) { return kSeluScale * (x < 0 ? kSeluAlpha * std::expm1(x) : x); },
          kActivation),
      unary<kFloats>(
          "Softplus", kBoundedFunction,
          [](double x) { return kMaximum(x, 0.0) + std::log1p(std::exp(-std::abs(x))); },
          kActivation),
      {.name = "Softsign",
       .signature = kActivation,
       .types = kFloats,
       .rounding = kComposed,
       .infer = same_shape,
       .eval = eval_softsign,
       .range = {-1, 1}},
      unary<kInexact>("Sigmoid", kBoundedFunction,
                      [](auto x) { return 1.0 / (1.0 + std::exp(-x)); })
          .within({0, 1}),
      gradient_row("SigmoidGrad", eval_sigmoid_grad),
      gradient_row("TanhGrad", eval_tanh_grad),
  };
  return kOps;
}

}  // namespace assay::reference
