#pragma once

#include "reference_kernels/interpreter/bound_graph.h"

namespace assay::reference {

/// Sets BoundNode::bias where a node adds a bias to another's sum, perhaps after constant factors
/// and other biases. The marks hold the nodes' addresses, so a copy of the graph needs its own.
void mark_biases(BoundGraph& graph);

}  // namespace assay::reference
