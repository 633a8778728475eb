#pragma once

#include <optional>
#include <span>
#include <vector>

#include "optimized_kernels/plan/node_plans.h"
#include "optimized_kernels/plan/plan.h"
#include "optimized_kernels/program/lower.h"
#include "reference_kernels/interpreter/interpreter.h"

namespace assay::optimized {

/// A plan, the inputs that it holds for, and the reference's share of the graph.
class Specialization {
 public:
  Specialization(Lowered lowered, std::span<const Tensor> inputs, std::span<const Rewrite> rewrites,
                 const Target& target);

  bool holds_for(std::span<const Tensor> inputs) const;
  std::span<const Tensor> run(std::span<const Tensor> inputs);

  Plan& plan() { return plan_; }

  /// Of the last run.
  std::int64_t fallback_nodes() const { return fixed_fallbacks_ + remainder_evaluations_; }

 private:
  std::optional<reference::Interpreter> remainder_;
  NodePlans node_plans_;
  Plan plan_;
  /// Each input's dtype and shape, and its value if the plan relies on that.
  std::vector<Edge> keys_;
  /// Borrowed steps, and the remainder's control flow.
  std::int64_t fixed_fallbacks_;
  std::int64_t remainder_evaluations_ = 0;
  std::vector<Tensor> outputs_;
};

}  // namespace assay::optimized
