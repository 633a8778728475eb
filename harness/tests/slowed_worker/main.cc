// Usage: slowed-worker GRAPH_FILE SHARE
// The optimized runtime with a planted regression, for scripts/measure-alarms: after each run of
// that one graph, it keeps the core busy for SHARE of the CPU time that the run took.

#include <string>

#include "backends/optimized_backend.h"
#include "backends/serve.h"
#include "backends/stopwatch.h"
#include "graph/files.h"

namespace assay::backends {
namespace {

double time_a_reading() {
  constexpr int kReadings = 1000;
  const Stopwatch stopwatch;
  for (int i = 1; i < kReadings; ++i) stopwatch.cpu_ns();
  return static_cast<double>(stopwatch.cpu_ns()) / kReadings;
}

class SlowedExecutable : public Executable {
 public:
  SlowedExecutable(std::unique_ptr<Executable> real, double share)
      : real_(std::move(real)), share_(share) {}

  std::span<const Tensor> run(std::span<const Tensor> inputs) override {
    const Stopwatch stopwatch;
    const std::span<const Tensor> outputs = real_->run(inputs);
    // Reading the CPU clock is a system call, which must not add to the slowdown.
    const double run_ns = static_cast<double>(stopwatch.cpu_ns()) - reading_ns_;
    while (static_cast<double>(stopwatch.cpu_ns()) + reading_ns_ < run_ns * (1 + share_)) {
    }
    return outputs;
  }

 private:
  std::unique_ptr<Executable> real_;
  double share_;
  double reading_ns_ = time_a_reading();
};

class SlowedBackend : public Backend {
 public:
  SlowedBackend(const std::string& graph_def, double share)
      : graph_hash_(std::hash<std::string>()(graph_def)), share_(share) {}

  BackendInfo describe() const override { return real_->describe(); }

  std::unique_ptr<Executable> compile(Job& job) override {
    if (std::hash<std::string>()(job.graph_def) != graph_hash_) return real_->compile(job);
    return std::make_unique<SlowedExecutable>(real_->compile(job), share_);
  }

 private:
  std::unique_ptr<Backend> real_ = make_optimized_backend({});
  std::size_t graph_hash_;
  double share_;
};

}  // namespace
}  // namespace assay::backends

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  assay::backends::serve([&] {
    return std::make_unique<assay::backends::SlowedBackend>(assay::read_file(argv[1]),
                                                            std::stod(argv[2]));
  });
}
