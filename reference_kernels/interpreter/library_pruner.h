#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "graph/graph.h"

namespace assay::reference {

/// Which of a function's nodes run although no result needs them.
enum class Effects {
  kListed,    ///< Its control results.
  kStateful,  ///< Those, each Assert, and each stateful call.
};

/// What TensorFlow runs of a pruned node's functions. Only a PartitionedCall keeps to the list.
Effects effects_of_call(const Node& node);

/// Prunes a graph, and the functions that it calls, to what the reference has to run.
class LibraryPruner {
 public:
  /// `library` must outlive this.
  explicit LibraryPruner(const FunctionLibrary& library) : library_(library) {}

  /// Throws one error that lists every op which is needed and not implemented.
  std::vector<Node> prune_graph(std::span<const Node> nodes, std::span<const TensorName> feeds,
                                std::span<const TensorName> fetches);

  /// The same, but it lets such ops be. `effects` are as in PruneRequest.
  std::vector<Node> prune_body(std::span<const Node> nodes, std::span<const TensorName> feeds,
                               std::span<const TensorName> fetches,
                               std::span<const std::string> effects);

  /// The function with only the nodes that it needs. Throws if it is missing or recursive.
  const Function& pruned_function(const std::string& name, Effects effects = Effects::kListed);

 private:
  /// For each op that is not implemented, a node that uses it.
  using MissingOps = std::map<std::string, std::string>;

  struct PrunedFunction {
    Function function;
    bool can_run = true;
    /// The length of the longest chain of calls that starts with this one.
    int call_depth = 1;
  };

  const PrunedFunction& visit_function(const std::string& name, Effects effects);
  /// Whether the node's op is implemented, and all that its functions need.
  bool can_run(const Node& node);
  /// Looks through pruned `nodes`, and through each function that is not yet in `searched`.
  void find_missing(std::span<const Node> nodes, std::set<const Function*>& searched,
                    MissingOps& missing);

  const FunctionLibrary& library_;
  std::map<std::pair<std::string, Effects>, PrunedFunction> pruned_;
  std::set<std::string> open_functions_;
};

/// The functions that a control-flow node may run, in the order of the op's attributes. An op that
/// is not implemented has none.
std::vector<std::string> called_functions(const Node& node);

}  // namespace assay::reference
