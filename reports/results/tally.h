#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/results/results.h"

namespace assay::reports {

/// Totals over some results of one backend.
struct Tally {
  std::int64_t count(Status status) const { return counts[static_cast<int>(status)]; }
  std::int64_t total() const;
  /// Over the cases that both it and the reference ran. Absent if there are none.
  std::optional<double> speed_up() const;

  std::array<std::int64_t, kStatuses.size()> counts{};
  /// The passes in which another runtime evaluated some node.
  std::int64_t borrowed = 0;
  /// The results that an expectations file lists.
  std::int64_t expected = 0;
  /// The results that fail the run.
  std::int64_t unacceptable = 0;
  /// The largest share of its allowance that a pass used, and the sum over all passes.
  double allowance_used = 0;
  double sum_of_shares = 0;
  double time_ns = 0;
  double shared_time_ns = 0;
  double reference_time_ns = 0;
};

/// Each vector has a tally for each of the report's backends, in their order.
struct Tallies {
  std::map<std::string, std::vector<Tally>> by_suite;
  std::vector<Tally> overall;
};

/// A backend whose scope left it no case at all, or null. One shard of several may have none.
const Backend* find_idle_backend(const Report& report);

Tallies tally(const Report& report);

}  // namespace assay::reports
