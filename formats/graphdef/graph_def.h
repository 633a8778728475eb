#pragma once

#include <string>
#include <string_view>

#include "graph/graph.h"

namespace assay {

/// The two ways to store a protocol buffer.
enum class Encoding { kBinary, kText };

/// Text if the name ends in ".pbtxt", else binary.
Encoding encoding_of(std::string_view file_name);

/// Reads a TensorFlow GraphDef. An unknown field is an error in text, and ignored in binary.
Graph parse_graph_def(std::string_view file, Encoding encoding);
std::string serialize_graph_def(const Graph& graph, Encoding encoding);

/// The binary form of a text GraphDef, including what a Graph cannot hold: devices and debug info,
/// say.
std::string graph_def_to_binary(std::string_view text);

}  // namespace assay
