#include "backends/worker/optimized_backend.h"

#include <malloc.h>

#include <algorithm>
#include <utility>

namespace assay::backends {
namespace {

Graph take_graph(Job& job) { return import_model(std::exchange(job.model, {})); }

/// While it lasts, a large block goes back to the system once it is freed. Planning frees each
/// weight as it makes the next form, and glibc's heap would keep the holes. A run is better off
/// with the heap, whose pages need no faults.
struct PromptFreeing {
  PromptFreeing() { map_blocks_from(256 << 10); }
  PromptFreeing(const PromptFreeing&) = delete;
  ~PromptFreeing() { map_blocks_from(32 << 20); }

  static void map_blocks_from([[maybe_unused]] int bytes) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, bytes);
    mallopt(M_TRIM_THRESHOLD, 2 * bytes);
#endif
  }
};

/// Each step with the shapes of its operands, and no time yet.
std::vector<StepTime> list_steps(const optimized::PlanDescription& plan) {
  using Kind = optimized::PlanDescription::Kind;
  std::vector<std::string> operands(plan.nodes.size());
  // A step that stacks a sequence has an operand for each of its rows.
  constexpr std::size_t kLongestList = 80;
  for (const auto& edge : plan.edges) {
    std::string& list = operands[edge.to];
    if (!edge.shape || list.ends_with("...")) continue;
    list += " " + (list.size() < kLongestList ? to_string(*edge.shape) : "...");
  }
  std::vector<StepTime> steps;
  for (std::size_t i = 0; i < plan.nodes.size(); ++i) {
    const auto& node = plan.nodes[i];
    if (node.kind == Kind::kStep) steps.push_back({node.name, node.op + operands[i]});
    if (node.kind == Kind::kFallback) {
      steps.push_back({node.name, node.op + kBorrowedMark + operands[i]});
    }
  }
  return steps;
}

class OptimizedExecutable : public Executable {
 public:
  OptimizedExecutable(Job& job, const optimized::Options& options)
      : runtime_(take_graph(job), job.feeds, job.fetches, options) {
    runtime_.prepare_last(job.inputs);  // A job has one set of inputs.
  }

  std::span<const Tensor> run(std::span<const Tensor> inputs) override {
    return runtime_.run(inputs);
  }
  std::int64_t fallback_nodes() const override { return runtime_.fallback_nodes(); }

  std::vector<StepTime> profile(std::span<const Tensor> inputs, int runs) override {
    std::vector<StepTime> steps = list_steps(runtime_.describe(inputs));
    std::vector<std::vector<std::int64_t>> times_by_run(runs);
    for (auto& times : times_by_run) times = runtime_.time_steps(inputs);
    steps.resize(times_by_run.front().size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      std::vector<std::int64_t> times(runs);
      for (int run = 0; run < runs; ++run) times[run] = times_by_run[run][i];
      std::nth_element(times.begin(), times.begin() + runs / 2, times.end());
      steps[i].time_ns = times[runs / 2];
    }
    return steps;
  }

 private:
  optimized::Runtime runtime_;
};

class OptimizedBackend : public Backend {
 public:
  explicit OptimizedBackend(optimized::Options options) : options_(std::move(options)) {}

  BackendInfo describe() const override {
    BackendInfo info{
        .name = "optimized", .version = ASSAY_VERSION, .isa = std::string(isa_name(options_.isa))};
    info.formats = {Format::kGraphDef, Format::kTfLite};
    if (std::ranges::count(options_.disabled_rewrites, "winograd") == 0) {
      info.declares = {"winograd"};
    }
    return info;
  }

  std::unique_ptr<Executable> compile(Job& job) override {
    optimized::Options options = options_;
    options.threads = job.threads;
    const PromptFreeing prompt_freeing;
    return std::make_unique<OptimizedExecutable>(job, options);
  }

 private:
  optimized::Options options_;
};

}  // namespace

std::unique_ptr<Backend> make_optimized_backend(optimized::Options options) {
  return std::make_unique<OptimizedBackend>(std::move(options));
}

}  // namespace assay::backends
