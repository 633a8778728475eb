#include "optimized_kernels/plan/node_group.h"

#include <algorithm>
#include <map>

#include "optimized_kernels/operators/table.h"

namespace assay::optimized {
namespace {

using reference::BoundGraph;
using reference::BoundNode;
using reference::Value;

/// It also bounds how deep promises nest.
constexpr int kMostMembersOfGroup = 16;

struct Promise : reference::Object {
  Promise(const BoundNode& promised, std::vector<Value> its_operands)
      : node(promised), operands(std::move(its_operands)) {}

  const BoundNode& node;
  std::vector<Value> operands;
};

const Promise* as_promise(const Value& value) {
  const auto* object = std::get_if<std::shared_ptr<reference::Object>>(&value);
  return object != nullptr ? dynamic_cast<const Promise*>(object->get()) : nullptr;
}

bool takes_promises(const BoundNode& node) {
  using enum reference::Traits;
  const auto is_plain = [](DType dtype) { return kFixedSizeTypes.has(dtype); };
  return node.has(kElementwise | kAddsBias | kSelects) &&
         std::ranges::all_of(node.input_dtypes, is_plain);
}

bool gives_promises(const BoundNode& node) {
  return takes_promises(node) || node.has(reference::kConvolution | reference::kMatrixProduct);
}

void add_fusible_nodes(const BoundGraph& graph, NodeSet& found) {
  // For each slot, the last statement of the one group that reads it.
  constexpr int kUnread = -1, kNeeded = -2;
  std::vector<int> readers(graph.slot_dtypes.size(), kUnread);
  for (const int slot : graph.result_slots) readers[slot] = kNeeded;
  for (const BoundGraph::Statement& statement : graph.statements) {
    if (takes_promises(statement.bound)) continue;
    for (const int slot : statement.input_slots) readers[slot] = kNeeded;
  }

  std::vector<int> member_counts(graph.statements.size(), 1);
  for (int id = static_cast<int>(graph.statements.size()) - 1; id >= 0; --id) {
    const BoundGraph::Statement& statement = graph.statements[id];
    if (!gives_promises(statement.bound)) continue;
    int group = readers[statement.first_output_slot];
    if (group >= 0 && ++member_counts[group] <= kMostMembersOfGroup) {
      found.insert(&statement.bound);
    } else {
      group = id;
    }
    for (const int slot : statement.input_slots) {
      readers[slot] = readers[slot] == kUnread || readers[slot] == group ? group : kNeeded;
    }
  }
}

/// Returns the member's index. `added` has those of the promises so far.
std::size_t add_member(NodeGroup& group, const BoundNode& node, std::span<const Value> operands,
                       std::map<const Promise*, std::size_t>& added) {
  NodeGroup::Member member{&node};
  for (const Value& operand : operands) {
    if (const Promise* source = as_promise(operand)) {
      if (!added.contains(source)) {
        added.emplace(source, add_member(group, source->node, source->operands, added));
      }
      member.operands.push_back({.is_input = false, .index = added.at(source)});
    } else {
      member.operands.push_back({.is_input = true, .index = group.inputs.size()});
      group.inputs.push_back(reference::as_tensor(operand));
    }
  }
  group.members.push_back(std::move(member));
  return group.members.size() - 1;
}

}  // namespace

NodeSet find_fusible_nodes(const BoundGraph& graph) {
  NodeSet found;
  std::unordered_set<const BoundGraph*> seen;
  for (std::vector<const BoundGraph*> left = {&graph}; !left.empty();) {
    const BoundGraph& body = *left.back();
    left.pop_back();
    add_fusible_nodes(body, found);
    for (const BoundGraph::Statement& statement : body.statements) {
      for (const auto& callee : statement.callees) {
        if (seen.insert(callee.get()).second) left.push_back(callee.get());
      }
    }
  }
  return found;
}

Value promise(const BoundNode& node, std::vector<Value> operands) {
  return std::make_shared<Promise>(node, std::move(operands));
}

bool is_promise(const Value& value) { return as_promise(value) != nullptr; }

NodeGroup::NodeGroup(const BoundNode& last, std::span<const Value> operands) {
  std::map<const Promise*, std::size_t> added;
  add_member(*this, last, operands, added);
}

std::vector<Value> NodeGroup::evaluate(reference::RunState& state) const {
  std::vector<std::vector<Value>> outputs;
  for (const Member& member : members) {
    std::vector<Value> values;
    values.reserve(member.operands.size());
    for (const auto [is_input, index] : member.operands) {
      values.push_back(is_input ? inputs[index] : outputs[index][0]);
    }
    outputs.push_back(reference::evaluate(*member.node, std::move(values), state));
  }
  return std::move(outputs.back());
}

}  // namespace assay::optimized
