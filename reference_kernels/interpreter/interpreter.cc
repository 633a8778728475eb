#include "reference_kernels/interpreter/interpreter.h"

#include <algorithm>
#include <iterator>

#include "base/limits.h"
#include "formats/tflite/builtin_node.h"
#include "graph/convert.h"
#include "graph/tensor_budget.h"

namespace assay::reference {
namespace {

constexpr std::int64_t kWorkOfAStatement = 1024;

bool is_dead(const Value& value) { return std::holds_alternative<Dead>(value); }

/// TensorFlow's truth value: a scalar's own, or else whether the tensor has elements.
bool is_true(const Value& condition) {
  const Tensor& tensor = as_tensor(condition);
  if (tensor.rank() > 0) return tensor.size() > 0;
  if (tensor.dtype() == DType::kString) return !tensor.data<std::string>()[0].empty();
  return to_vector<bool>(tensor)[0];
}

std::int64_t read_selector(const Value& selector) {
  const Tensor& tensor = as_tensor(selector);
  require(tensor.rank() == 0, "its selector must be a scalar, but has shape {}", tensor.shape());
  return to_vector<std::int64_t>(tensor)[0];
}

/// One run of a graph, or one call of a function.
class Invocation {
 public:
  Invocation(const BoundGraph& graph, const RunOptions& options, RunState& state)
      : graph_(graph),
        options_(options),
        state_(state),
        statement_is_dead_(graph.statements.size()) {}

  std::vector<Value> run(std::vector<Value> feeds) && {
    slots_ = std::move(feeds);
    slots_.resize(graph_.slot_dtypes.size());
    for (const BoundGraph::Unit& unit : graph_.frames[0].units) run_unit(unit, 0);
    return read(graph_.result_slots);
  }

 private:
  using Statement = BoundGraph::Statement;

  std::vector<Value> read(std::span<const int> slots) const {
    std::vector<Value> values;
    values.reserve(slots.size());
    for (const int slot : slots) values.push_back(slots_[slot]);
    return values;
  }

  void release(const BoundGraph::Unit& unit) {
    for (const int slot : unit.released_slots) slots_[slot] = Dead();
  }

  void write(int id, std::vector<Value> outputs, bool dead) {
    const Statement& statement = graph_.statements[id];
    statement_is_dead_[id] = dead;
    outputs.resize(statement.bound.output_dtypes.size());
    if (options_.watch && !dead) options_.watch(statement, outputs);
    std::move(outputs.begin(), outputs.end(), slots_.begin() + statement.first_output_slot);
  }

  /// Whether the statement lies in a branch that was not taken, or an iteration that is over.
  bool is_skipped(const Statement& statement, std::int64_t iteration) const {
    const auto dead_inputs =
        std::count_if(statement.input_slots.begin(), statement.input_slots.end(),
                      [&](int slot) { return is_dead(slots_[slot]); });
    if (statement.control() == Control::kMerge)
      return dead_inputs == std::ssize(statement.input_slots);
    if (statement.control() == Control::kEnter && iteration > 0 &&
        !statement.bound.node.attributes.get<bool>("is_constant")) {
      return true;
    }
    return dead_inputs > 0 ||
           std::any_of(statement.control_sources.begin(), statement.control_sources.end(),
                       [&](int id) { return statement_is_dead_[id]; });
  }

  void begin_iteration() const {
    state_.count_work(kWorkOfAStatement);
    require(state_.work <= options_.most_work, "a loop does not end");
  }

  void run_unit(const BoundGraph::Unit& unit, std::int64_t iteration) {
    state_.count_work(kWorkOfAStatement);
    state_.check_deadline();
    if (unit.loop >= 0) {
      run_loop(graph_.frames[unit.loop]);
      return release(unit);
    }
    const Statement& statement = graph_.statements[unit.statement];
    const bool skipped = is_skipped(statement, iteration);
    std::vector<Value> inputs = skipped ? std::vector<Value>() : read(statement.input_slots);
    // Before the statement runs, so that the last reader of a list may change it in place.
    release(unit);
    if (skipped) {
      // An Exit keeps its value from the one iteration in which it was live.
      if (statement.control() != Control::kExit) write(unit.statement, {}, true);
    } else if (statement.control() == Control::kNone) {
      write(unit.statement, options_.evaluate(statement.bound, std::move(inputs), state_), false);
    } else {
      write(unit.statement,
            with_context([&] { return describe(statement.bound.node); },
                         [&] { return run_control(statement, std::move(inputs)); }),
            false);
    }
  }

  void run_loop(const BoundGraph::Frame& loop) {
    const auto is_back_edge = [&](const BoundGraph::Unit& unit) {
      return unit.statement >= 0 &&
             graph_.statements[unit.statement].control() == Control::kNextIteration;
    };
    for (const BoundGraph::Unit& unit : loop.units) {
      if (unit.statement >= 0) write(unit.statement, {}, true);
    }
    bool goes_on = true;
    for (std::int64_t iteration = 0; goes_on; ++iteration) {
      begin_iteration();
      for (const BoundGraph::Unit& unit : loop.units) {
        if (!is_back_edge(unit)) run_unit(unit, iteration);
      }
      // Back edges go last, once every Merge has read what they held from the iteration before.
      goes_on = false;
      for (const BoundGraph::Unit& unit : loop.units) {
        if (!is_back_edge(unit)) continue;
        run_unit(unit, iteration);
        goes_on |= !statement_is_dead_[unit.statement];
      }
    }
  }

  std::vector<Value> call(const Statement& statement, std::size_t callee,
                          std::vector<Value> arguments) const {
    return Invocation(*statement.callees[callee], options_, state_).run(std::move(arguments));
  }

  /// Moves the inputs that follow the selector into the call.
  std::vector<Value> call_branch(const Statement& statement, std::size_t branch,
                                 std::span<Value> inputs) const {
    return call(
        statement, branch,
        {std::make_move_iterator(inputs.begin() + 1), std::make_move_iterator(inputs.end())});
  }

  std::vector<Value> run_control(const Statement& statement, std::vector<Value> inputs) const {
    switch (statement.control()) {
      case Control::kSwitch:
        if (read_selector(inputs[1]) != 0) return {Dead(), inputs[0]};
        return {inputs[0], Dead()};
      case Control::kMerge: {
        const auto live = std::find_if_not(inputs.begin(), inputs.end(), is_dead);
        return {*live, Tensor::scalar(static_cast<std::int32_t>(live - inputs.begin()))};
      }
      case Control::kCall:
        if (options_.call_builtin && tflite::is_builtin(statement.bound.node)) {
          return options_.call_builtin(statement, std::move(inputs), options_, state_);
        }
        return call(statement, 0, std::move(inputs));
      case Control::kIf:
        return call_branch(statement, is_true(inputs[0]) ? 0 : 1, inputs);
      case Control::kCase: {
        require(!statement.callees.empty(), "it has no branches");
        // Any index out of range, negative ones too, takes the last branch.
        const auto index = static_cast<std::size_t>(read_selector(inputs[0]));
        return call_branch(statement, std::min(index, statement.callees.size() - 1), inputs);
      }
      case Control::kWhile:
        while (is_true(call(statement, 0, inputs)[0])) {
          begin_iteration();
          inputs = call(statement, 1, std::move(inputs));
        }
        return inputs;
      default:
        return inputs;
    }
  }

  const BoundGraph& graph_;
  const RunOptions& options_;
  RunState& state_;
  std::vector<Value> slots_;
  std::vector<bool> statement_is_dead_;
};

}  // namespace

std::vector<Value> run_body(const BoundGraph::Statement& call, std::vector<Value> arguments,
                            const RunOptions& options, RunState& state) {
  return Invocation(*call.callees.at(0), options, state).run(std::move(arguments));
}

std::vector<Tensor> Interpreter::run(std::span<const Tensor> inputs,
                                     const RunOptions& options) const {
  if (std::ssize(inputs) != graph_.feed_count) {
    bad_input("the graph takes {} inputs, not {}", graph_.feed_count, inputs.size());
  }
  const TensorBudget budget(total_size_limit());
  RunState state{.arithmetic = options.arithmetic, .deadline = options.deadline};
  std::vector<Value> feeds;
  for (const Tensor& input : inputs) {
    const DType wanted = graph_.slot_dtypes[feeds.size()];
    if (input.dtype() != wanted) {
      bad_input("input {} is {}, but should be {}", feeds.size(), input.dtype(), wanted);
    }
    feeds.emplace_back(state.arithmetic.admit_feed(input));
  }

  std::vector<Tensor> outputs;
  for (const Value& result : Invocation(graph_, options, state).run(std::move(feeds))) {
    outputs.push_back(with_context([&] { return fmt::format("output {}", outputs.size()); },
                                   [&] { return as_tensor(result); }));
    if (state.arithmetic.defers_overflow()) {
      const DType dtype = graph_.slot_dtypes[graph_.result_slots[outputs.size() - 1]];
      outputs.back() = state.arithmetic.overflowed(outputs.back(), dtype);
    }
  }
  if (options.work_done != nullptr) *options.work_done = state.work;
  return outputs;
}

std::vector<DType> Interpreter::output_dtypes() const {
  std::vector<DType> dtypes;
  for (const int slot : graph_.result_slots) dtypes.push_back(graph_.slot_dtypes[slot]);
  return dtypes;
}

std::vector<Feed> make_feeds(std::span<const TensorName> names, std::span<const Tensor> inputs) {
  if (names.size() != inputs.size()) {
    bad_input("{} tensors cannot fill {} feeds", inputs.size(), names.size());
  }
  std::vector<Feed> feeds;
  for (const TensorName& name : names) feeds.push_back({name, inputs[feeds.size()].dtype()});
  return feeds;
}

}  // namespace assay::reference
