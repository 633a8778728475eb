#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"

namespace assay {

struct PruneRequest {
  std::span<const TensorName> feeds;
  std::span<const TensorName> fetches;
  /// Nodes wanted for their effect alone. They are treated as control inputs are.
  std::span<const std::string> effects;
  /// Whether a node that only control inputs lead to can run. If unset, none is kept.
  std::function<bool(const Node&)> can_run;
};

/// The nodes that the fetches need, each after its inputs (a loop's back edge aside).
///
/// A control input stays if the feeds can compute it, or if it is what places its reader in a
/// branch or a loop; otherwise it is dropped. An Assert needs only its condition, and loses the
/// data for its message if that cannot be computed.
///
/// Throws for an unknown name, two nodes of one name, a cycle, or a needed placeholder with no
/// feed.
std::vector<Node> prune(std::span<const Node> nodes, const PruneRequest& request);

/// The names that some node has as an input or a control input. They point into `nodes`.
std::set<std::string_view> nodes_read(std::span<const Node> nodes);

/// Throws unless the graph has a node for each name. The message lists the closest ones.
void check_names_exist(std::span<const Node> nodes, std::span<const TensorName> names);

}  // namespace assay
