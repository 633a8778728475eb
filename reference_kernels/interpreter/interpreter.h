#pragma once

#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "reference_kernels/interpreter/bound_graph.h"
#include "reference_kernels/table/evaluate.h"

namespace assay::reference {

/// Minutes of work, in steps of about one multiply-add.
inline constexpr std::int64_t kWorkOfALongRun = std::int64_t{1} << 38;

struct RunOptions {
  Arithmetic arithmetic;
  Deadline deadline = Deadline::max();
  /// A loop that goes on after this much work is an error. Unlike a deadline, that is the same on
  /// every host, so it is the limit for a run that a verdict rests on.
  std::int64_t most_work = std::numeric_limits<std::int64_t>::max();
  /// If set, it takes the work of a run that ends.
  std::int64_t* work_done = nullptr;
  /// Evaluates each node that is not control flow. Replace it to watch, or to alter, a run.
  std::function<std::vector<Value>(const BoundNode&, std::vector<Value>, RunState&)> evaluate =
      reference::evaluate;
  /// If set, it takes each builtin of a .tflite, in the place of run_body().
  std::function<std::vector<Value>(const BoundGraph::Statement&, std::vector<Value>,
                                   const RunOptions&, RunState&)>
      call_builtin;
  /// If set, it sees the outputs of each node that runs, control flow included.
  std::function<void(const BoundGraph::Statement&, std::span<const Value>)> watch;
};

/// Runs the function that `call` calls.
std::vector<Value> run_body(const BoundGraph::Statement& call, std::vector<Value> arguments,
                            const RunOptions& options, RunState& state);

/// Runs a graph node by node. It is the specification that other runtimes are judged by.
class Interpreter {
 public:
  /// Prunes and checks the graph. It keeps no reference to its arguments.
  Interpreter(const Graph& graph, std::span<const Feed> feeds, std::span<const TensorName> fetches)
      : graph_(bind_graph(graph, feeds, fetches)) {}

  /// Takes a tensor for each feed, and gives one for each fetch. Unless the arithmetic is the
  /// rounded one, float results may be wider than their dtype. Threads may share an interpreter.
  std::vector<Tensor> run(std::span<const Tensor> inputs, const RunOptions& options = {}) const;

  std::vector<DType> output_dtypes() const;
  const BoundGraph& graph() const { return graph_; }

 private:
  BoundGraph graph_;
};

/// Pairs each name with the dtype of its tensor.
std::vector<Feed> make_feeds(std::span<const TensorName> names, std::span<const Tensor> inputs);

}  // namespace assay::reference
