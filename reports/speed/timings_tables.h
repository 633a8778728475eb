#pragma once

#include <string>
#include <vector>

#include "reports/speed/timings.h"

namespace assay::reports::speed {

/// Rows of cells, whose first two columns are names and the rest figures. The first row is the
/// header. With nothing to show, there is no row.
using Table = std::vector<std::vector<std::string>>;

struct Profile {
  std::string benchmark;
  Table steps;
};

/// What the terminal and the page show of a benchmark run. All of it is printable().
struct TimingsTables {
  /// The processor, the clock and the threads.
  std::string conditions;
  Table times;
  /// Of what failed, was borrowed or was left out.
  std::vector<std::string> remarks;
  Table speed_ups;
  /// Those that looked slower than the baseline.
  Table changes;
  /// Empty without a baseline.
  std::string against_baseline;
  std::vector<Profile> profiles;
};

TimingsTables tabulate_timings(const Timings& timings);

}  // namespace assay::reports::speed
