#include "optimized_kernels/program/fed_values.h"

#include "optimized_kernels/program/semantics.h"

namespace assay::optimized {
namespace {

// Past these, a value is data rather than a shape, and would need a new plan for each run.
constexpr std::int64_t kMostFedIntegers = 64;
constexpr int kLongestShapeArithmetic = 64;

bool is_discrete(const Tensor& feed) { return (kIntegers | DType::kBool).has(feed.dtype()); }

bool may_decide_shapes(const Tensor& feed) {
  return feed.size() <= (is_discrete(feed) ? kMostFedIntegers : 1);
}

}  // namespace

FedValues::FedValues(std::span<const EdgePtr> feeds, std::span<const Tensor> inputs)
    : fixed_feeds_(feeds.size()) {
  for (int i = 0; i < std::ssize(feeds); ++i) {
    // A clone, since the plan outlives the caller's promise not to change its tensor.
    if (may_decide_shapes(inputs[i])) {
      known_[feeds[i].get()] = {i, 0, inputs[i].clone(), !is_discrete(inputs[i])};
    }
  }
}

void FedValues::follow(const Step& step) {
  Known result{.distance = 1};
  for (const EdgePtr& input : step.inputs) {
    if (input->constant) continue;
    const auto known = known_.find(input.get());
    if (known == known_.end()) return;
    result.distance = std::max(result.distance, known->second.distance + 1);
    result.needs_fed_reals |= known->second.needs_fed_reals;
  }
  if (result.distance > kLongestShapeArithmetic) return;
  for (const EdgePtr& output : step.outputs) known_[output.get()] = result;
}

bool FedValues::follows_from_integers(const Edge& edge) const {
  const auto known = known_.find(&edge);
  return known != known_.end() && !known->second.needs_fed_reals;
}

EdgePtr FedValues::fix(const EdgePtr& edge) {
  return known_.contains(edge.get()) ? make_constant(edge->name, value_of(*edge)) : nullptr;
}

Tensor FedValues::value_of(const Edge& edge) {
  if (edge.constant) return *edge.constant;
  const Known& known = known_.at(&edge);
  if (known.feed >= 0) fixed_feeds_[known.feed] = true;
  if (!known.value) {
    const Step& step = *edge.producer;
    std::vector<Tensor> inputs;
    for (const EdgePtr& input : step.inputs) inputs.push_back(value_of(*input));
    const std::vector<Tensor> outputs = evaluate_node(bind_step(step), std::move(inputs));
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      known_.at(step.outputs[i].get()).value = outputs[i];
    }
  }
  return *known.value;
}

}  // namespace assay::optimized
