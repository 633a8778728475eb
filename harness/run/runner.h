#pragma once

#include <functional>
#include <span>

#include "harness/run/case_runner.h"

namespace assay::harness {

struct Progress {
  std::size_t cases_done = 0;
  std::size_t case_count = 0;
  /// Results that are neither a pass nor inconclusive.
  std::size_t failures = 0;
  /// Why no further case can run, if none can.
  std::string stop_reason;
};

/// Called once the backends have started, and then a few times a second, on the caller's thread.
/// Returning false ends the run.
using ProgressObserver = std::function<bool(const Progress&)>;

/// Runs a shard's cases on `jobs` threads, each with workers of its own. The results are in the
/// cases' order whatever the number of threads. Throws if a backend does not start.
///
/// If the observer or a stop_reason ends the run, the report is incomplete, and threads may still
/// be inside a case. The caller must then leave through std::_Exit, without destroying the suites.
reports::Report run_cases(std::span<const Selected> whole, const reports::Shard& shard,
                          const std::vector<BackendSpec>& backends, const RunSettings& settings,
                          int jobs, const ProgressObserver& observe);

}  // namespace assay::harness
