#pragma once

#include <vector>

#include "harness/fuzz/draft.h"
#include "reference_kernels/table/call.h"

namespace assay::harness::fuzz {

/// Throws for a node that the reference evaluates but TensorFlow rejects, or aborts on. The
/// reference follows TensorFlow's kernels, and its shape rules are often stricter than those.
void check_tensorflow_accepts(const reference::BoundNode& node, const std::vector<Wire>& inputs,
                              const Wire& output);

}  // namespace assay::harness::fuzz
