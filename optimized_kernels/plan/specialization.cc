#include "optimized_kernels/plan/specialization.h"

#include <functional>

namespace assay::optimized {
namespace {

std::optional<reference::Interpreter> interpret_remainder(const Lowered& lowered) {
  if (!lowered.remainder) return std::nullopt;
  std::vector<reference::Feed> feeds;
  for (const EdgePtr& result : lowered.program.results) {
    feeds.push_back({lowered.remainder->feeds[feeds.size()], result->dtype});
  }
  return reference::Interpreter(lowered.remainder->graph, feeds, lowered.remainder->fetches);
}

NodePlans plans_for_remainder(const Lowered& lowered,
                              const std::optional<reference::Interpreter>& remainder,
                              std::span<const Rewrite> rewrites, const Target& target) {
  NodePlans plans(rewrites, target, remainder ? find_fusible_nodes(remainder->graph()) : NodeSet());
  for (const EdgePtr& result : lowered.program.results) {
    if (result->constant) plans.add_constant(*result->constant);
  }
  return plans;
}

}  // namespace

Specialization::Specialization(Lowered lowered, std::span<const Tensor> inputs,
                               std::span<const Rewrite> rewrites, const Target& target)
    : remainder_(interpret_remainder(lowered)),
      node_plans_(plans_for_remainder(lowered, remainder_, rewrites, target)),
      plan_(std::move(lowered.program), target),
      fixed_fallbacks_(plan_.borrowed_count()) {
  for (const Tensor& input : inputs) {
    Edge& key = keys_.emplace_back(Edge{.dtype = input.dtype(), .shape = input.shape()});
    if (lowered.fixed_feeds[keys_.size() - 1]) key.constant = input.clone();
  }
  if (!remainder_) return;
  for (const auto& step : remainder_->graph().statements) {
    fixed_fallbacks_ += step.control() != reference::Control::kNone;
  }
}

bool Specialization::holds_for(std::span<const Tensor> inputs) const {
  return std::equal(keys_.begin(), keys_.end(), inputs.begin(), inputs.end(),
                    [](const Edge& key, const Tensor& input) {
                      return key.dtype == input.dtype() && key.shape == input.shape() &&
                             (!key.constant || *key.constant == input);
                    });
}

std::span<const Tensor> Specialization::run(std::span<const Tensor> inputs) {
  const std::span<const Tensor> results = plan_.run(inputs);
  if (!remainder_) return results;
  const std::int64_t borrowed_before = node_plans_.borrowed_count();
  outputs_ = remainder_->run(results, {.evaluate = std::bind_front(&NodePlans::run, &node_plans_)});
  remainder_evaluations_ = node_plans_.borrowed_count() - borrowed_before;
  return outputs_;
}

}  // namespace assay::optimized
