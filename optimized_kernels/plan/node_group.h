#pragma once

#include <span>
#include <unordered_set>
#include <vector>

#include "reference_kernels/interpreter/bound_graph.h"
#include "reference_kernels/table/evaluate.h"

// The remainder is interpreted node by node. So that nodes can still be fused, one may give a
// promise in the place of its output, which the node that needs it redeems.
namespace assay::optimized {

using NodeSet = std::unordered_set<const reference::BoundNode*>;

/// The nodes, in the graph and its functions, whose output serves only one later elementwise node,
/// directly or through each other. A convolution or a product takes no promise itself, so its
/// weights are not packed again when only the shapes before it change.
NodeSet find_fusible_nodes(const reference::BoundGraph& graph);

reference::Value promise(const reference::BoundNode& node, std::vector<reference::Value> operands);
bool is_promise(const reference::Value& value);

/// A node, after those that its operands promise.
struct NodeGroup {
  struct Operand {
    bool is_input;
    std::size_t index;  ///< Among the inputs, or else the members.
    bool operator==(const Operand&) const = default;
  };
  struct Member {
    const reference::BoundNode* node;
    std::vector<Operand> operands;
    bool operator==(const Member&) const = default;
  };

  /// The operands must be tensors or promises.
  NodeGroup(const reference::BoundNode& last, std::span<const reference::Value> operands);

  /// The outputs of the last member, by the reference.
  std::vector<reference::Value> evaluate(reference::RunState& state) const;

  std::vector<Member> members;
  std::vector<Tensor> inputs;
};

}  // namespace assay::optimized
