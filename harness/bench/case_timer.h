#pragma once

#include <map>
#include <random>
#include <span>
#include <vector>

#include "harness/bench/contestant.h"
#include "harness/run/case_runner.h"
#include "optimized_kernels/cpu/isa.h"

namespace assay::harness::bench {

struct TimingSettings {
  int repetitions = 10;
  /// A repetition holds as many runs as last this long, and at least one.
  backends::Seconds repetition_time{0.02};
  reports::speed::Clock clock = reports::speed::Clock::kWall;
  bool profile = false;
  bool times_wrong_outputs = false;
  /// Where verdicts are kept between runs.
  std::optional<std::filesystem::path> verdict_folder;
  optimized::Isa isa = optimized::best_isa();  ///< Whose peak is measured.
};

/// Times one case at a time, in rounds that give each backend one repetition. A machine's speed
/// drifts, and this way it drifts for all alike.
class CaseTimer {
 public:
  CaseTimer(RunSettings run, TimingSettings timing)
      : run_(std::move(run)), timing_(std::move(timing)) {}

  /// A benchmark for each backend, or none if the case expects an error.
  std::vector<reports::speed::Benchmark> time(const Selected& selected,
                                              std::span<const BackendSpec> candidates);

 private:
  std::vector<reports::speed::Benchmark> time_contestants(const Selected& selected,
                                                          std::span<const BackendSpec> backends);
  std::vector<std::size_t> shuffled_indices(std::size_t count);
  /// Returns the FMA peak that it measured between the rounds, if asked to.
  double run_rounds(std::span<Contestant> contestants, bool measure_peak);

  RunSettings run_;
  TimingSettings timing_;
  std::mt19937 order_source_;
  std::map<const CaseEntry*, Findings> findings_;
};

}  // namespace assay::harness::bench
