#pragma once

#include <string>

#include "reports/results/tally.h"

namespace assay::reports {

/// A few lines for each backend: its counts, the share of the allowance that it used, and its time.
std::string render_totals(const Report& report, const Tallies& tallies);

/// The same figures as a table, with a row for each suite and backend.
std::string tabulate_suites(const Report& report, const Tallies& tallies);

}  // namespace assay::reports
