#include "backends/optimized_backend.h"

#include <utility>

#include "graph/graph_def.h"
#include "optimized_kernels/runtime.h"

namespace assay::backends {
namespace {

Graph take_graph(Job& job) {
  return parse_graph_def(std::exchange(job.graph_def, {}), Encoding::kBinary);
}

class OptimizedExecutable : public Executable {
 public:
  OptimizedExecutable(Job& job, const std::vector<std::string>& disabled_rewrites)
      : runtime_(take_graph(job), job.feeds, job.fetches,
                 {.threads = job.threads, .disabled_rewrites = disabled_rewrites}) {
    runtime_.prepare(job.inputs);
  }

  std::span<const Tensor> run(std::span<const Tensor> inputs) override {
    return runtime_.run(inputs);
  }
  std::int64_t fallback_nodes() const override { return runtime_.fallback_nodes(); }

 private:
  optimized::Runtime runtime_;
};

class OptimizedBackend : public Backend {
 public:
  explicit OptimizedBackend(std::vector<std::string> disabled_rewrites)
      : disabled_rewrites_(std::move(disabled_rewrites)) {}

  BackendInfo describe() const override {
    return {.name = "optimized", .version = ASSAY_VERSION, .isa = optimized::isa()};
  }

  std::unique_ptr<Executable> compile(Job& job) override {
    return std::make_unique<OptimizedExecutable>(job, disabled_rewrites_);
  }

 private:
  std::vector<std::string> disabled_rewrites_;
};

}  // namespace

std::unique_ptr<Backend> make_optimized_backend(std::vector<std::string> disabled_rewrites) {
  return std::make_unique<OptimizedBackend>(std::move(disabled_rewrites));
}

}  // namespace assay::backends
