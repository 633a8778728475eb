#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reports/results/results.h"

// What `assay bench` measured.
namespace assay::reports::speed {

enum class Clock { kWall, kCpu };

/// The mean of some back-to-back runs, as the worker timed them.
struct Repetition {
  double time_ns(Clock clock) const { return clock == Clock::kWall ? wall_ns : cpu_ns; }

  std::int64_t runs = 1;
  double wall_ns = 0;
  double cpu_ns = 0;
};

struct StepTime {
  std::string name;
  std::string op;
  std::int64_t time_ns = 0;
};

/// One case on one backend.
struct Benchmark {
  /// "SUITE/CASE/BACKEND".
  std::string name() const { return case_name + "/" + backend; }
  bool is_timed() const { return !repetitions.empty(); }
  /// Only the time of outputs that pass enters a summary.
  bool counts() const { return is_timed() && status == Status::kPass; }
  std::vector<double> times_ns(Clock clock) const;

  /// "SUITE/CASE".
  std::string case_name;
  std::string backend;
  Status status = Status::kError;
  std::string message;
  /// Empty if the outputs were wrong, unless those are timed too. Those of one index were taken
  /// in the same round.
  std::vector<Repetition> repetitions;
  /// Of the graph's convolutions and matrix products.
  double flops = 0;
  /// What the harness's own machine reached between the repetitions. Zero if it does not apply.
  double peak_flops_per_second = 0;
  std::int64_t compile_time_ns = 0;
  std::int64_t peak_memory_bytes = 0;
  std::int64_t fallback_nodes = 0;
  std::vector<StepTime> steps;
};

/// A benchmark beside its baseline.
struct Change {
  enum class Verdict {
    kNoSlower,
    kUnconfirmed,  ///< It looked slower, but not once it was measured again.
    kRegression,
  };

  std::string name;
  Verdict verdict = Verdict::kNoSlower;
  /// Its time over the baseline's. For a suspect, this and `p` rest on the later measurements.
  double ratio = 1;
  /// The rank test's one-sided p-value, corrected for the number of benchmarks.
  double p = 1;
};

/// What must be equal for the times of two runs to be comparable.
struct Conditions {
  std::string host_name;
  std::string cpu_model;
  int cpu_count = 0;
  int threads = 1;
};

struct Timings {
  /// Null if there is none.
  const Backend* find_backend(std::string_view name) const;
  const Benchmark* find(std::string_view case_name, std::string_view backend) const;
  /// Whether a backend gave no time or a wrong output. An older build that serves as the baseline
  /// is excused, since it may lack what a new case needs.
  bool has_failure() const;
  bool has_regression() const;

  std::string date;
  Conditions conditions;
  std::vector<double> load_averages;
  double mhz_per_cpu = 0;
  Clock clock = Clock::kWall;
  std::vector<Backend> backends;
  std::vector<Benchmark> benchmarks;
  /// The backend or the file that `changes` compare with, if any.
  std::string baseline;
  std::vector<Change> changes;
  /// False if the run was interrupted.
  bool complete = true;
};

}  // namespace assay::reports::speed
