#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backends/protocol/backend.h"
#include "formats/tflite/file.h"
#include "graph/graph.h"

namespace assay::harness {

/// Whether a file of that name is a .tflite or a GraphDef.
Format format_of_file(std::string_view file_name);

/// A graph with its inputs and the outputs that it should give, whichever format it came from.
struct Case {
  /// Sets `graph` and the job's model from a file of that name.
  void set_graph(std::string file, std::string_view file_name);
  /// The same, for a .tflite of any name. Gives what the file holds.
  tflite::File set_tflite(std::string file, std::string_view file_name);

  /// Why a pass would prove next to nothing. Empty for most cases.
  std::string warning() const;

  Graph graph;
  backends::Job job;
  /// The fetches as the suite spells them.
  std::vector<std::string> output_names;
  /// One for each fetch, unless the case expects an error.
  std::vector<Tensor> expected;
  /// Why a backend must reject the case, if it must.
  std::optional<std::string> expect_error;
  /// How far the stored floats may be from those that TensorFlow saw.
  double uncertainty = 0;
  /// The stored outputs are those of the float graph that a quantized model was converted from.
  bool stores_float_results = false;
};

}  // namespace assay::harness
