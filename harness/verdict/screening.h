#pragma once

#include "harness/verdict/allowance.h"
#include "harness/verdict/layer_judge.h"

namespace assay::harness {

/// Whether a backend is sure not to pass an integer model: its outputs change when its layers are
/// shown, and their envelope is too wide to decide. To tell whether it also fails takes ten times
/// as long.
bool is_beyond_proof(const Case& test, const reference::BoundGraph& graph, Allowance& allowance,
                     const Contender& backend);

}  // namespace assay::harness
