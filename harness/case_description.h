#pragma once

#include <string>

#include "harness/selection.h"

namespace assay::harness {

/// `y = Conv2D(x, w) padding="SAME" strides=[1,1,1,1]`.
std::string format_node(const Node& node);

/// The case's parameters, graph, tensors and optimized plan, for a person to read.
std::string describe_case(const Selected& selected);

}  // namespace assay::harness
