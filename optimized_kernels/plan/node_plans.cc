#include "optimized_kernels/plan/node_plans.h"

#include <algorithm>

#include "optimized_kernels/program/semantics.h"

namespace assay::optimized {
namespace {

/// The reference evaluates a smaller node sooner than a plan is made.
constexpr std::int64_t kFewestElements = 256;
/// Enough for a loop over the scales of an image pyramid.
constexpr std::size_t kMostPlansOfNode = 16;
constexpr std::size_t kMostBytesOfNodePlans = 256 << 20;

/// Whether all operands are tensors, and an operator would have work to do on them.
bool is_large(const reference::BoundNode& node, std::span<const reference::Value> operands) {
  using enum reference::Traits;
  std::int64_t elements = 0;
  for (const reference::Value& operand : operands) {
    const Tensor* input = std::get_if<Tensor>(&operand);
    if (input == nullptr) return false;
    elements += input->size();
  }
  return elements >= kFewestElements && !node.output_dtypes.empty() &&
         !node.has(kStateful | kIdentity | kReshape | kShapeOnly);
}

/// The tensor's elements, kept alive by `owner` alone.
Tensor owned_by(const std::shared_ptr<void>& owner, Tensor tensor) {
  return Tensor::over(tensor.dtype(), tensor.shape(), {owner, tensor.bytes()});
}

}  // namespace

bool NodePlans::NodePlan::holds_for(const NodeGroup& group) const {
  const auto fits = [](const Edge& key, const Tensor& input) {
    return key.dtype == input.dtype() && key.shape == input.shape() &&
           (!key.constant || key.constant->bytes() == input.bytes() || *key.constant == input);
  };
  return std::ranges::equal(keys, group.inputs, fits) && members == group.members;
}

std::vector<reference::Value> NodePlans::NodePlan::run(std::span<const Tensor> inputs) {
  // A plan keeps its last inputs, which must not prolong another's loan.
  std::vector<Tensor> unowned;
  unowned.reserve(inputs.size());
  for (const Tensor& input : inputs) unowned.push_back(owned_by(nullptr, input));
  const std::span<const Tensor> results = plan->run(unowned);
  const auto lent = std::make_shared<std::vector<Tensor>>(results.begin(), results.end());
  loan = lent;
  std::vector<reference::Value> outputs;
  for (const Tensor& result : results) {
    outputs.emplace_back(lends ? owned_by(lent, result) : result.clone());
  }
  return outputs;
}

std::vector<reference::Value> NodePlans::run(const reference::BoundNode& node,
                                             std::vector<reference::Value> operands,
                                             reference::RunState& state) {
  if (node.has(reference::kConstant)) return value_of(node);
  if (!is_large(node, operands) && std::ranges::none_of(operands, is_promise)) {
    ++borrowed_count_;
    return reference::evaluate(node, std::move(operands), state);
  }
  if (fusible_.contains(&node)) return {promise(node, std::move(operands))};
  const NodeGroup group(node, operands);
  NodePlan& found = find_or_make(group);
  borrowed_count_ += found.plan ? found.plan->borrowed_count() : std::ssize(group.members);
  return found.plan ? found.run(group.inputs) : group.evaluate(state);
}

const std::vector<reference::Value>& NodePlans::value_of(const reference::BoundNode& constant) {
  std::vector<reference::Value>& value = constant_values_[&constant];
  if (value.empty()) {
    reference::RunState state;
    value = reference::evaluate(constant, {}, state);
    add_constant(reference::as_tensor(value[0]));
  }
  return value;
}

NodePlans::NodePlan& NodePlans::find_or_make(const NodeGroup& group) {
  std::list<NodePlan>& plans = plans_[group.members.back().node];
  const auto found =
      std::ranges::find_if(plans, [&](const NodePlan& plan) { return plan.holds_for(group); });
  // A node whose last output is still in use, as in a loop, gets a new plan that makes copies.
  const bool is_lent = found != plans.end() && !found->loan.expired();
  if (found != plans.end() && !is_lent) {
    plans.splice(plans.begin(), plans, found);
    return plans.front();
  }
  if (bytes_ > kMostBytesOfNodePlans) {
    for (auto& [other, its_plans] : plans_) its_plans.clear();
    bytes_ = 0;
  } else if (plans.size() == kMostPlansOfNode) {
    bytes_ -= plans.back().bytes;
    plans.pop_back();
  }
  NodePlan& made = plans.emplace_front();
  made.members = group.members;
  made.lends = !is_lent;
  try {
    make(group.inputs, made);
  } catch (const Error&) {
    made.plan.reset();  // The reference names the fault, or runs what is too large to plan.
  }
  bytes_ += made.bytes;
  return made;
}

void NodePlans::make(std::span<const Tensor> inputs, NodePlan& made) const {
  Program program{.has_remainder = true};
  std::vector<EdgePtr> edges;
  for (const Tensor& input : inputs) {
    Edge& key = made.keys.emplace_back(
        Edge{made.members.back().node->node.name, input.dtype(), input.shape()});
    program.feeds.push_back(std::make_shared<Edge>(key));
    if (constants_.contains(input.bytes())) key.constant = input;
    edges.push_back(key.constant ? std::make_shared<Edge>(key) : program.feeds.back());
  }
  const auto fix_value = [&](const EdgePtr& edge) -> EdgePtr {
    constexpr std::int64_t kLargestFixedValue = 64;
    const auto index = std::ranges::find(edges, edge) - edges.begin();
    if (index == std::ssize(edges) || edge->size() > kLargestFixedValue) return nullptr;
    return make_constant(edge->name, made.keys[index].constant.emplace(inputs[index].clone()));
  };
  std::vector<EdgePtr> promised;
  for (const NodeGroup::Member& member : made.members) {
    std::vector<EdgePtr> operands;
    operands.reserve(member.operands.size());
    for (const auto [is_input, index] : member.operands) {
      operands.push_back(is_input ? edges[index] : promised[index]);
    }
    std::optional<Step> step = make_step(*member.node, std::move(operands), fix_value);
    if (!step) return;
    program.results = step->outputs;
    promised.push_back(step->outputs[0]);
    if (!step->output().constant) attach(program.steps.emplace_back(std::move(*step)));
  }
  for (const EdgePtr& result : program.results) ++result->uses;
  apply_rewrites(program, rewrites_, target_);
  made.plan.emplace(std::move(program), target_);
  if (made.plan->borrowed_count() >= std::ssize(made.members)) return made.plan.reset();
  made.bytes = made.plan->arena_bytes();
  for (const Edge& key : made.keys) made.bytes += key.constant ? key.constant->byte_size() : 0;
}

}  // namespace assay::optimized
