#pragma once

#include "formats/tflite/file.h"
#include "graph/graph.h"
#include "harness/suites/op_test_examples.h"

// Older op tests list their tensors by position alone. These give such an example its names.
namespace assay::harness {

bool lacks_names(const Example& example);

/// By the converted model's own inputs and outputs, as keys of its tensors.
void name_by_model(const tflite::Subgraph& model, Example& example);

/// By the converted model too, if it kept the graph's names, as the converter of those days did.
/// Says whether it has.
bool name_by_kept_names(const tflite::Subgraph& model, const Graph& graph, Example& example);

/// By the graph alone: its placeholders, and the tensors that nothing reads, in their order.
/// Throws if there are too few or too many of them to tell.
void name_by_graph(const Graph& graph, Example& example);

}  // namespace assay::harness
