#pragma once

#include <map>
#include <string>
#include <vector>

#include "backends/protocol/backend.h"

namespace assay::backends {

/// Gathers the times that a plug-in reports over several runs.
class StepProfiler {
 public:
  /// AssayRun::report_time. Times of one name within a run add up, as those of a loop's body do.
  static void report(void* profiler, const char* name, const char* op, std::int64_t time_ns);

  void begin_run() { ++runs_; }
  /// The median of each step, in the order in which they first ran.
  std::vector<StepTime> medians() const;

 private:
  struct Step {
    std::string name;
    std::string op;
    std::vector<std::int64_t> time_by_run;
  };

  std::size_t runs_ = 0;
  std::vector<Step> steps_;
  std::map<std::string, std::size_t> positions_;
};

}  // namespace assay::backends
