#include "optimized_kernels/runtime.h"

#include <list>

#include "base/fail.h"
#include "optimized_kernels/operators/table.h"
#include "optimized_kernels/plan/describe.h"
#include "optimized_kernels/plan/specialization.h"
#include "optimized_kernels/rewrites/rewrite.h"

namespace assay::optimized {

/// Each plan has its own arena and packed weights.
constexpr std::size_t kMostPlans = 4;

struct Runtime::State {
  /// If it is the `last` time, only the program holds the graph's constants from then on.
  Lowered optimize(std::span<const Tensor> inputs, bool last = false) {
    require(graph.has_value(), "the runtime has made its last plan, which is for other inputs");
    Lowered lowered = lower(*graph, feeds, fetches, inputs, reference::kDequantize);
    if (last) graph.reset();
    lowered.program.has_remainder = lowered.remainder.has_value();
    apply_rewrites(lowered.program, rewrites, target);
    return lowered;
  }

  std::optional<Graph> graph;
  std::vector<TensorName> feeds;
  std::vector<TensorName> fetches;
  std::vector<Rewrite> rewrites;
  Target target;
  std::list<Specialization> plans;  ///< The last one used comes first.
  const Specialization* last_run = nullptr;
  PlanDescription last_description;  ///< Of the plan of prepare_last().
};

bool has_kernel(std::string_view op) {
  return operator_table().find(op, kAnyType) != nullptr || is_lowered_away(op) || is_expanded(op);
}

Runtime::Runtime(Graph graph, std::vector<TensorName> feeds, std::vector<TensorName> fetches,
                 Options options)
    : state_(new State{std::move(graph),
                       std::move(feeds),
                       std::move(fetches),
                       rewrites_except(options.disabled_rewrites),
                       {.isa = parse_isa(isa_name(options.isa)), .threads = options.threads}}) {
  if (options.threads < 1) bad_input("it takes at least 1 thread, not {}", options.threads);
}

Runtime::Runtime(Runtime&&) noexcept = default;
Runtime& Runtime::operator=(Runtime&&) noexcept = default;
Runtime::~Runtime() = default;

void Runtime::prepare(std::span<const Tensor> inputs) {
  std::list<Specialization>& plans = state_->plans;
  const auto found = std::find_if(plans.begin(), plans.end(), [&](const Specialization& plan) {
    return plan.holds_for(inputs);
  });
  if (found != plans.end()) return plans.splice(plans.begin(), plans, found);
  plans.emplace_front(state_->optimize(inputs), inputs, state_->rewrites, state_->target);
  if (plans.size() > kMostPlans) {
    // The caller may still hold the results of the last run.
    plans.erase(std::prev(plans.end(), &plans.back() == state_->last_run ? 2 : 1));
  }
}

void Runtime::prepare_last(std::span<const Tensor> inputs) {
  Lowered lowered = state_->optimize(inputs, /*last=*/true);
  state_->last_run = nullptr;
  state_->plans.clear();
  state_->last_description = describe_lowered(lowered, state_->fetches);
  Specialization& only =
      state_->plans.emplace_front(std::move(lowered), inputs, state_->rewrites, state_->target);
  complete_description(state_->last_description, only.plan());
}

std::span<const Tensor> Runtime::run(std::span<const Tensor> inputs) {
  prepare(inputs);
  state_->last_run = &state_->plans.front();
  return state_->plans.front().run(inputs);
}

std::int64_t Runtime::fallback_nodes() const {
  return state_->last_run != nullptr ? state_->last_run->fallback_nodes() : 0;
}

std::vector<std::int64_t> Runtime::time_steps(std::span<const Tensor> inputs) {
  prepare(inputs);
  std::vector<std::int64_t> step_ns;
  state_->plans.front().plan().run(inputs, &step_ns);
  return step_ns;
}

PlanDescription Runtime::describe(std::span<const Tensor> inputs) {
  if (!state_->graph) {
    prepare(inputs);
    return state_->last_description;
  }
  Lowered lowered = state_->optimize(inputs);
  PlanDescription description = describe_lowered(lowered, state_->fetches);
  complete_description(description, Plan(std::move(lowered.program), state_->target));
  return description;
}

}  // namespace assay::optimized
