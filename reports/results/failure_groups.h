#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "reports/results/results.h"

namespace assay::reports {

/// Some results of one backend that have the same status, other than a pass.
struct FailureGroup {
  const Result& first() const { return *results.front(); }

  std::vector<const Result*> results;
  /// How many cases they are among, such as those of their suite.
  std::int64_t case_count = 0;
  /// The values that all of them have, leaving out those that all the cases have. Empty for a
  /// group of one.
  Parameters shared;
  /// How many cases outside the group have all of those values too.
  std::int64_t lookalikes = 0;
};

/// `results` are among the `cases`.
FailureGroup make_group(std::vector<const Result*> results,
                        const std::vector<const Result*>& cases);

/// By suite, then backend. It leaves out what an expectations file lists, and points into `report`.
std::vector<FailureGroup> group_failures(const Report& report);

/// "all 12 have stride=2 and padding=SAME, and no other case does". Empty if they share nothing.
std::string describe_shared(const FailureGroup& group);

/// Up to `count` results, taken from each group in turn, so that one large group hides no other.
/// Inconclusive ones come last.
std::set<const Result*> sample_failures(std::span<const FailureGroup> groups, std::size_t count);

}  // namespace assay::reports
