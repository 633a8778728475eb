#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/tensor.h"

namespace assay::harness {

/// One set of named inputs, and the outputs that TensorFlow gave for it. Older files have
/// no names, which leaves them empty.
struct Example {
  std::vector<std::pair<std::string, Tensor>> inputs;
  std::vector<std::pair<std::string, Tensor>> outputs;
};

/// Reads a .inputs file of TensorFlow Lite's op tests.
std::vector<Example> parse_examples(std::string_view file);

}  // namespace assay::harness
