#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "optimized_kernels/cpu/isa.h"
#include "optimized_kernels/plan/description.h"

namespace assay::optimized {

struct Options {
  /// Results do not depend on it.
  int threads = 1;
  std::vector<std::string> disabled_rewrites;
  /// One of available_isas().
  Isa isa = best_isa();
};

/// Whether the op runs without the reference, for at least one dtype.
bool has_kernel(std::string_view op);

/// Runs a graph by plans, each made for one set of input shapes. It serves one thread at a time.
class Runtime {
 public:
  Runtime(Graph graph, std::vector<TensorName> feeds, std::vector<TensorName> fetches,
          Options options = {});
  Runtime(Runtime&&) noexcept;
  Runtime& operator=(Runtime&&) noexcept;
  ~Runtime();

  /// Plans for these inputs, if that is not done yet. This is where a bad graph is found.
  void prepare(std::span<const Tensor> inputs);

  /// The same, for a caller who needs no other plan. The runtime lets go of the graph, so that no
  /// weights are kept beside their packed form. Inputs that need another plan are then an error.
  void prepare_last(std::span<const Tensor> inputs);

  /// Takes a tensor for each feed, and gives one for each fetch. The next run overwrites their
  /// elements, so clone() any that must last.
  std::span<const Tensor> run(std::span<const Tensor> inputs);

  /// How many nodes the reference evaluated in the last run.
  std::int64_t fallback_nodes() const;

  /// Runs the plan, and gives the nanoseconds of each step, in the order of describe(). The nodes
  /// that no plan can hold are left out. It overwrites the last run's results.
  std::vector<std::int64_t> time_steps(std::span<const Tensor> inputs);

  PlanDescription describe(std::span<const Tensor> inputs);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay::optimized
