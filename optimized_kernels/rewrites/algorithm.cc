// Rewrites that let an operator use another algorithm, which rounds in another way.

#include "optimized_kernels/operators/winograd.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {
namespace {

std::optional<Patch> allow_winograd(const Step& step) {
  if (step.winograd || choose_winograd(step, best_kernels(), true) == nullptr) return std::nullopt;
  Step marked = step;
  marked.winograd = true;
  Patch patch(step);
  return patch.returning({patch.add(std::move(marked))});
}

constexpr Rewrite kAlgorithmRewrites[] = {
    {"winograd", Stage::kChoose, allow_winograd},
};

}  // namespace

std::span<const Rewrite> algorithm_rewrites() { return kAlgorithmRewrites; }

}  // namespace assay::optimized
