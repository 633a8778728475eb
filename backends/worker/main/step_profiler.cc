#include "backends/worker/main/step_profiler.h"

#include <algorithm>

namespace assay::backends {

void StepProfiler::report(void* profiler, const char* name, const char* op, std::int64_t time_ns) {
  auto& self = *static_cast<StepProfiler*>(profiler);
  const auto [entry, is_new] = self.positions_.emplace(name ? name : "", self.steps_.size());
  if (is_new) self.steps_.push_back({entry->first, op ? op : ""});
  std::vector<std::int64_t>& times = self.steps_[entry->second].time_by_run;
  times.resize(self.runs_);
  times.back() += std::max<std::int64_t>(time_ns, 0);
}

std::vector<StepTime> StepProfiler::medians() const {
  std::vector<StepTime> medians;
  for (const Step& step : steps_) {
    std::vector<std::int64_t> times = step.time_by_run;
    times.resize(runs_);
    std::sort(times.begin(), times.end());
    medians.push_back({step.name, step.op, times[runs_ / 2]});
  }
  return medians;
}

}  // namespace assay::backends
