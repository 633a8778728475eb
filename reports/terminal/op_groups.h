#pragma once

#include <string>
#include <vector>

#include "reports/results/failure_groups.h"

namespace assay::reports {

/// The results of one backend that have the same status, and that one op answers for.
struct OpGroup {
  /// The op or, where no one op is to blame, "suite NAME".
  std::string label;
  /// They are counted among the backend's cases that use the op, or that are in the suite.
  FailureGroup failures;
};

/// Wrong answers come first, then refusals, then what leaves the run green; within each, the
/// largest groups. It leaves out what an expectations file lists, and points into `report`.
std::vector<OpGroup> group_by_op(const Report& report);

}  // namespace assay::reports
