#pragma once

#include <vector>

#include "backends/listing/listing.h"
#include "harness/suites/case.h"
#include "reports/results/results.h"

namespace assay::harness {

reports::OpUse describe_use(const backends::ListedGraph& graph, const backends::ListedNode& node);

/// Each distinct way in which the case uses an op, for the support table. A case that is invalid on
/// purpose, or that cannot be listed, shows nothing of what a backend supports, and has none.
std::vector<reports::OpUse> list_op_uses(const Case& test);

}  // namespace assay::harness
