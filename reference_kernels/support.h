#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace assay::reference {

/// Prunes a graph, and the functions that it calls, to what the reference has to run.
class Support {
 public:
  /// `library` must outlive this.
  explicit Support(const FunctionLibrary& library) : library_(library) {}

  /// Throws one error that lists every op which is needed and not implemented.
  std::vector<Node> prune_graph(std::span<const Node> nodes, std::span<const TensorName> feeds,
                                std::span<const TensorName> fetches);

  /// The function with only the nodes that it needs. Throws if it is missing or recursive.
  const Function& pruned_function(const std::string& name);

 private:
  /// For each op that is not implemented, a node that uses it.
  using MissingOps = std::map<std::string, std::string>;

  struct PrunedFunction {
    Function function;
    MissingOps missing;
  };

  std::vector<Node> prune_body(std::span<const Node> nodes, std::span<const TensorName> feeds,
                               std::span<const TensorName> fetches,
                               std::span<const std::string> effects, MissingOps& missing);
  const PrunedFunction& visit_function(const std::string& name);
  void find_missing(const Node& node, MissingOps& missing);

  const FunctionLibrary& library_;
  std::map<std::string, PrunedFunction> pruned_;
  std::set<std::string> open_functions_;
};

/// The functions that a control-flow node may run, in the order of the op's attributes.
std::vector<std::string> called_functions(const Node& node);

}  // namespace assay::reference
