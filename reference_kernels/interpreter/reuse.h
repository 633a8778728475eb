#pragma once

#include "reference_kernels/interpreter/bound_graph.h"

namespace assay::reference {

/// Sets BoundNode::reuse, reads_computed and bias, in the graph and in the bodies of its
/// .tflite operators. Nothing is known of where a function's arguments come from or its results go.
void mark_reuse(BoundGraph& graph, bool is_function);

}  // namespace assay::reference
