// Rewrites that move work into the epilogue of a convolution or a matrix product.

#include <cmath>

#include "optimized_kernels/operators/f32/elementwise.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

/// Makes the other operand of an addition the `slot` of the product's fusion, if `fits` agrees.
template <class Fits>
std::optional<Patch> fuse_addend(const Step& step, std::optional<int> Fusion::*slot, Fits fits) {
  if (!is_addition(step)) return std::nullopt;
  for (const int side : {0, 1}) {
    const Step* product = product_under(step, side);
    if (product == nullptr) continue;
    const Fusion& done = product->fusion;
    if (done.*slot || done.residual || done.activation || !fits(*product, step.input(1 - side)))
      continue;
    Step fused = *product;
    fused.fusion.*slot = static_cast<int>(fused.inputs.size());
    fused.inputs.push_back(step.inputs[1 - side]);
    return Patch(step).absorbing(step, std::move(fused));
  }
  return std::nullopt;
}

/// A convolution or a product adds a value for each column in its epilogue.
std::optional<Patch> fuse_bias(const Step& step, const Target&) {
  return fuse_addend(step, &Fusion::bias, [&](const Step& product, const Edge& bias) {
    return bias.size() == product.output().shape.back() &&
           repeats_whole(bias.shape, step.output().shape);
  });
}

/// It adds a tensor of its own shape there.
std::optional<Patch> fuse_residual(const Step& step, const Target&) {
  return fuse_addend(step, &Fusion::residual, [&](const Step&, const Edge& residual) {
    return residual.size() == step.output().size();
  });
}

/// What `step` does to its input `side`, if that is an activation or a bound.
std::optional<UnaryCall> activation_on(const Step& step, int side) {
  if (step.op != "Maximum" && step.op != "Minimum") return f32::unary_of(step);
  const float bound = scalar_of(step.input(1 - side)).value_or(NAN);
  if (std::isnan(bound)) return std::nullopt;
  return step.op == "Maximum" ? UnaryCall{Unary::kClamp, bound, kInfinity}
                              : UnaryCall{Unary::kClamp, -kInfinity, bound};
}

/// It applies a unary function there, or a Maximum or Minimum with a constant.
std::optional<Patch> fuse_activation(const Step& step, const Target&) {
  for (int side = 0; side < std::ssize(step.inputs); ++side) {
    const Step* product = product_under(step, side);
    std::optional<UnaryCall> activation = product ? activation_on(step, side) : std::nullopt;
    if (!activation) continue;
    if (const std::optional<UnaryCall>& first = product->fusion.activation) {
      if (first->function != Unary::kClamp || activation->function != Unary::kClamp) continue;
      activation = {Unary::kClamp, std::clamp(first->alpha, activation->alpha, activation->beta),
                    std::clamp(first->beta, activation->alpha, activation->beta)};
    }
    Step fused = *product;
    fused.fusion.activation = activation;
    return Patch(step).absorbing(step, std::move(fused));
  }
  return std::nullopt;
}

constexpr Rewrite kEpilogueRewrites[] = {
    {"fuse_bias", Stage::kFuse, fuse_bias},
    {"fuse_residual", Stage::kFuse, fuse_residual},
    {"fuse_activation", Stage::kFuse, fuse_activation},
};

}  // namespace

std::span<const Rewrite> epilogue_rewrites() { return kEpilogueRewrites; }

}  // namespace assay::optimized
