#pragma once

#include <functional>
#include <span>

#include "harness/bench/baseline.h"
#include "harness/bench/case_timer.h"
#include "harness/run/runner.h"

namespace assay::harness::bench {

struct BenchSettings {
  RunSettings run;
  TimingSettings timing;
  BaselineSettings baseline;
};

/// Called before each case and after the last, with the times so far.
using BenchObserver = std::function<void(const Progress&, const reports::speed::Timings&)>;

/// Times every case on every backend that has it in scope, and then looks for regressions. A
/// baseline that will not do is refused before anything is timed.
reports::speed::Timings run_benchmarks(std::span<const Selected> cases,
                                       std::vector<BackendSpec> backends,
                                       const BenchSettings& settings, const BenchObserver& observe);

}  // namespace assay::harness::bench
