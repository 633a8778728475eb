#include "optimized_kernels/runtime.h"

#include <list>

#include "optimized_kernels/plan/describe.h"
#include "optimized_kernels/plan/plan.h"
#include "optimized_kernels/program/lower.h"
#include "optimized_kernels/rewrites/rewrite.h"
#include "reference_kernels/interpreter.h"

namespace assay::optimized {
namespace {

/// Each plan has its own arena and packed weights.
constexpr std::size_t kMostPlans = 4;

/// A plan, the inputs that it holds for, and the reference's share of the graph.
class Specialization {
 public:
  Specialization(Lowered lowered, std::span<const Tensor> inputs, const Target& target)
      : remainder_(interpret_remainder(lowered)), plan_(std::move(lowered.program), target) {
    for (const Tensor& input : inputs) {
      Edge& key = keys_.emplace_back(Edge{.dtype = input.dtype(), .shape = input.shape()});
      if (lowered.fixed_feeds[keys_.size() - 1]) key.constant = input.clone();
    }
    fixed_fallbacks_ = plan_.borrowed_count();
    if (!remainder_) return;
    for (const auto& step : remainder_->program().steps) {
      fixed_fallbacks_ += step.control() != reference::Control::kNone;
    }
  }

  bool holds_for(std::span<const Tensor> inputs) const {
    return std::equal(keys_.begin(), keys_.end(), inputs.begin(), inputs.end(),
                      [](const Edge& key, const Tensor& input) {
                        return key.dtype == input.dtype() && key.shape == input.shape() &&
                               (!key.constant || *key.constant == input);
                      });
  }

  std::span<const Tensor> run(std::span<const Tensor> inputs, std::int64_t& fallback_nodes) {
    fallback_nodes = fixed_fallbacks_;
    const std::span<const Tensor> results = plan_.run(inputs);
    if (!remainder_) return results;
    const auto count_and_evaluate = [&](const reference::BoundNode& node,
                                        std::vector<reference::Value> operands,
                                        reference::RunState& state) {
      ++fallback_nodes;
      return reference::evaluate(node, std::move(operands), state);
    };
    outputs_ = remainder_->run(results, {.evaluate = count_and_evaluate});
    return outputs_;
  }

 private:
  static std::optional<reference::Interpreter> interpret_remainder(const Lowered& lowered) {
    if (!lowered.remainder) return std::nullopt;
    std::vector<reference::Feed> feeds;
    for (const EdgePtr& result : lowered.program.results) {
      feeds.push_back({lowered.remainder->feeds[feeds.size()], result->dtype});
    }
    return reference::Interpreter(lowered.remainder->graph, feeds, lowered.remainder->fetches);
  }

  std::optional<reference::Interpreter> remainder_;
  Plan plan_;
  std::vector<Edge> keys_;
  /// Borrowed steps, and the remainder's control flow.
  std::int64_t fixed_fallbacks_;
  std::vector<Tensor> outputs_;
};

}  // namespace

struct Runtime::State {
  Lowered optimize(std::span<const Tensor> inputs) const {
    Lowered lowered = lower(graph, feeds, fetches, inputs);
    apply_rewrites(lowered.program, rewrites);
    return lowered;
  }

  Graph graph;
  std::vector<TensorName> feeds;
  std::vector<TensorName> fetches;
  std::vector<Rewrite> rewrites;
  Target target;
  std::list<Specialization> plans;  ///< The last one used comes first.
  const Specialization* last_run = nullptr;
  std::int64_t fallback_nodes = 0;
};

std::string isa() { return std::string(best_kernels().isa); }

bool has_kernel(std::string_view op) {
  return find_operator(op) != nullptr || is_lowered_away(op) || is_expanded(op);
}

Runtime::Runtime(Graph graph, std::vector<TensorName> feeds, std::vector<TensorName> fetches,
                 Options options)
    : state_(new State{std::move(graph),
                       std::move(feeds),
                       std::move(fetches),
                       rewrites_except(options.disabled_rewrites),
                       {.threads = options.threads}}) {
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
  plans.emplace_front(state_->optimize(inputs), inputs, state_->target);
  if (plans.size() > kMostPlans) {
    // The caller may still hold the results of the last run.
    plans.erase(std::prev(plans.end(), &plans.back() == state_->last_run ? 2 : 1));
  }
}

std::span<const Tensor> Runtime::run(std::span<const Tensor> inputs) {
  prepare(inputs);
  state_->last_run = &state_->plans.front();
  return state_->plans.front().run(inputs, state_->fallback_nodes);
}

std::int64_t Runtime::fallback_nodes() const { return state_->fallback_nodes; }

PlanDescription Runtime::describe(std::span<const Tensor> inputs) {
  return describe_plan(state_->optimize(inputs), state_->fetches, state_->target);
}

}  // namespace assay::optimized
