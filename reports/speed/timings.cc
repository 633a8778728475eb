#include "reports/speed/timings.h"

#include <algorithm>

namespace assay::reports::speed {

std::vector<double> Benchmark::times_ns(Clock clock) const {
  std::vector<double> times;
  for (const Repetition& repetition : repetitions) times.push_back(repetition.time_ns(clock));
  return times;
}

const Backend* Timings::find_backend(std::string_view name) const {
  for (const Backend& backend : backends) {
    if (backend.name == name) return &backend;
  }
  return nullptr;
}

const Benchmark* Timings::find(std::string_view case_name, std::string_view backend) const {
  for (const Benchmark& benchmark : benchmarks) {
    if (benchmark.case_name == case_name && benchmark.backend == backend) return &benchmark;
  }
  return nullptr;
}

bool Timings::has_failure() const {
  return std::ranges::any_of(benchmarks, [&](const Benchmark& benchmark) {
    const bool is_bad = !benchmark.is_timed() || benchmark.status == Status::kFail;
    return is_bad && benchmark.backend != baseline;
  });
}

bool Timings::has_regression() const {
  return std::ranges::count(changes, Change::Verdict::kRegression, &Change::verdict) > 0;
}

}  // namespace assay::reports::speed
