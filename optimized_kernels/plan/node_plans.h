#pragma once

#include <list>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "optimized_kernels/plan/node_group.h"
#include "optimized_kernels/plan/plan.h"
#include "optimized_kernels/rewrites/rewrite.h"
#include "reference_kernels/table/evaluate.h"

namespace assay::optimized {

/// Runs the remainder's large nodes on operators. Only a run shows their shapes, so each node, or
/// group of `fusible` nodes, gets a plan of its own for each set of shapes that it meets.
class NodePlans {
 public:
  /// The `rewrites` must outlast it.
  NodePlans(std::span<const Rewrite> rewrites, const Target& target, NodeSet fusible)
      : rewrites_(rewrites), target_(target), fusible_(std::move(fusible)) {}

  /// Notes a tensor that outlasts this and never changes, so that a plan may pack it.
  void add_constant(const Tensor& constant) { constants_.insert(constant.bytes()); }

  /// For RunOptions::evaluate.
  std::vector<reference::Value> run(const reference::BoundNode& node,
                                    std::vector<reference::Value> operands,
                                    reference::RunState& state);

  /// How many nodes the reference has evaluated so far.
  std::int64_t borrowed_count() const { return borrowed_count_; }

 private:
  struct NodePlan {
    bool holds_for(const NodeGroup& group) const;
    std::vector<reference::Value> run(std::span<const Tensor> inputs);

    std::vector<NodeGroup::Member> members;
    /// Each input's dtype and shape, and its value if the plan relies on that.
    std::vector<Edge> keys;
    std::optional<Plan> plan;  ///< Unset if it would only borrow.
    std::size_t bytes = 0;
    /// Whether its outputs are the arena itself, and not copies. It cannot run during a `loan`.
    bool lends = true;
    std::weak_ptr<void> loan;
  };

  /// Evaluated once, since half of a loop's nodes may be constants.
  const std::vector<reference::Value>& value_of(const reference::BoundNode& constant);
  NodePlan& find_or_make(const NodeGroup& group);
  void make(std::span<const Tensor> inputs, NodePlan& made) const;

  std::span<const Rewrite> rewrites_;
  Target target_;
  NodeSet fusible_;
  std::unordered_set<const std::byte*> constants_;
  std::unordered_map<const reference::BoundNode*, std::vector<reference::Value>> constant_values_;
  /// By the last node of their group. The last one used comes first.
  std::unordered_map<const reference::BoundNode*, std::list<NodePlan>> plans_;
  std::size_t bytes_ = 0;
  std::int64_t borrowed_count_ = 0;
};

}  // namespace assay::optimized
