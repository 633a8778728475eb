#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "optimized_kernels/program/step.h"

namespace assay::optimized {

/// The part of a graph that no plan can hold: loops, lists and branches that a run decides,
/// strings, shapes that depend on data, and all that follows them. The reference runs it after the
/// plan.
struct Remainder {
  Graph graph;
  /// Placeholders for the plan's results, in their order.
  std::vector<TensorName> feeds;
  std::vector<TensorName> fetches;
};

class RemainderBuilder {
 public:
  /// Returns the node's index. Its name changes if that is taken.
  int add(Node node);
  Node& node(int index) { return nodes_[index]; }

  /// The name by which nodes read a planned edge.
  TensorName import(const EdgePtr& edge);
  /// A tensor that is always dead.
  TensorName dead(DType dtype);

  /// Keeps what `fetches` need, and appends the planned edges that it reads to `imports`.
  Remainder finish(std::vector<TensorName> fetches, const FunctionLibrary& functions,
                   std::vector<EdgePtr>& imports) const;

 private:
  std::vector<Node> nodes_;
  std::unordered_set<std::string> names_;
  std::vector<EdgePtr> imports_;
  std::unordered_map<EdgePtr, int> placeholders_;
};

}  // namespace assay::optimized
