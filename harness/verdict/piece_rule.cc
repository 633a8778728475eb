#include "harness/verdict/piece_rule.h"

#include <algorithm>
#include <cmath>

#include "harness/verdict/allowance.h"
#include "harness/verdict/grid.h"
#include "harness/verdict/shown_inputs.h"
#include "harness/verdict/typical_error.h"
#include "reference_kernels/quantized/builtin_calls.h"
#include "reference_kernels/quantized/recipe.h"

namespace assay::harness {
namespace {

using reference::Band;
using reference::Recipe;
using reports::Status;
using Statement = reference::BoundGraph::Statement;

/// The statement that makes the piece's one output, if it has a band and all else is constant.
const Statement* find_banded(const reference::BoundGraph& graph) {
  std::vector<bool> is_fed(graph.slot_dtypes.size());
  std::fill_n(is_fed.begin(), graph.feed_count, true);
  const Statement* last = graph.statements.empty() ? nullptr : &graph.statements.back();
  for (const Statement& statement : graph.statements) {
    const bool reads_feed = std::any_of(statement.input_slots.begin(), statement.input_slots.end(),
                                        [&](int slot) { return is_fed[slot]; });
    const bool may_round = reads_feed || recipe_of(statement) != Recipe::kPlain;
    if (&statement != last && may_round) return nullptr;
  }
  if (last == nullptr || graph.result_slots != std::vector{last->first_output_slot}) return nullptr;
  const Recipe recipe = recipe_of(*last);
  return recipe == Recipe::kRoundsOnce || recipe == Recipe::kHybrid ? last : nullptr;
}

/// The root mean square of a hybrid layer's errors, in standard deviations, over what it may be.
/// Truncation, say, hides inside the band of each element, but not here.
double share_of_spread(const Band& band, const Parts& actual) {
  double squares = 0;
  double count = 0;
  for (std::int64_t i = 0; i < actual.size(); ++i) {
    const double reach = std::max(band.high[i] - band.center[i], band.center[i] - band.low[i]);
    if (!(reach > 0) || !std::isfinite(actual[i] - band.center[i])) continue;
    squares += std::pow((actual[i] - band.center[i]) / reach * reference::kHybridDeviations, 2);
    ++count;
  }
  return count == 0 ? 0 : std::sqrt(squares / count) / (1 + std::max(0.5, 5 / std::sqrt(count)));
}

/// An integer is in its band or not. This says how close to the edge a passing one came.
double share_of_reach(const Band& band, const Parts& actual) {
  double share = 0;
  for (std::int64_t i = 0; i < actual.size(); ++i) {
    share = std::max(share, std::abs(actual[i] - band.center[i]) / band.reach[i]);
  }
  return share;
}

class PieceJudge {
 public:
  PieceJudge(Case piece, const JudgeOptions& options)
      : piece_(std::move(piece)),
        options_(options),
        interpreter_(piece_.graph, reference::make_feeds(piece_.job.feeds, piece_.job.inputs),
                     piece_.job.fetches) {}

  PieceVerdict judge(const reference::Freedom& freedom) && {
    const bool needs_bits = options_.exact && reference::is_quantized(interpreter_.graph());
    if (needs_bits && hold_to_bits()) return std::move(verdict_);
    if (const Statement* banded = find_banded(interpreter_.graph())) {
      hold_to_band(*banded);
    } else {
      hold_to_allowance(freedom);
    }
    if (needs_bits && !has_float_output()) {
      worsen(Status::kInconclusive, "its exact bits are not known, so it was held to its band");
    }
    return std::move(verdict_);
  }

 private:
  bool has_float_output() const {
    return std::any_of(piece_.expected.begin(), piece_.expected.end(),
                       [](const Tensor& output) { return kInexact.has(output.dtype()); });
  }

  void worsen(Status status, std::string reason) {
    if (status <= verdict_.status) return;
    verdict_.status = status;
    verdict_.reason = std::move(reason);
  }

  bool check_type(std::size_t output, DType dtype, const Shape& shape) {
    const Tensor& actual = piece_.expected[output];
    if (actual.dtype() == dtype && actual.shape() == shape) return true;
    worsen(Status::kFail,
           fmt::format("it gives {}, but should give {}",
                       describe_type(actual.dtype(), actual.shape()), describe_type(dtype, shape)));
    verdict_.outputs.clear();
    return false;
  }

  reports::OutputResult& add(const Tensor& expected, const Envelope& envelope,
                             std::string_view what) {
    const std::size_t i = verdict_.outputs.size();
    const Tensor& actual = piece_.expected[i];
    Comparison& added =
        verdict_.outputs.emplace_back(compare(actual, expected, envelope, std::nullopt));
    verdict_.centers.push_back(expected);
    added.output.name = piece_.output_names[i];
    added.output.steps =
        measure_steps(actual, expected, grid_of(piece_.graph, piece_.job.fetches[i]).step);
    worsen(added.status,
           fmt::format("{} of {} elements are {}", added.output.differing, actual.size(), what));
    return added.output;
  }

  /// False if they are not known.
  bool hold_to_bits() {
    if (has_float_output()) return false;
    bool is_exact = true;
    const std::vector<Tensor> bits = interpreter_.run(
        piece_.job.inputs, {.most_work = reference::kWorkOfALongRun,
                            .call_builtin = reference::call_exactly(*options_.exact, is_exact)});
    for (std::size_t i = 0; is_exact && i < bits.size(); ++i) {
      if (!check_type(i, bits[i].dtype(), bits[i].shape())) break;
      add(bits[i], Envelope(Parts(bits[i]), Tolerance{0, 0}), "not the exact ones");
    }
    return is_exact;
  }

  void hold_to_band(const Statement& banded) {
    Band band;
    const DType dtype = banded.bound.output_dtypes[0];
    const auto measure = [&](const Statement& builtin, std::vector<reference::Value> inputs,
                             const reference::RunOptions& options, reference::RunState& state) {
      if (&builtin != &banded) return run_body(builtin, std::move(inputs), options, state);
      band = reference::measure_band(builtin, inputs, state.deadline);
      return std::vector<reference::Value>(1, band.nearest(dtype));
    };
    const Tensor nearest = interpreter_.run(
        piece_.job.inputs, {.most_work = reference::kWorkOfALongRun, .call_builtin = measure})[0];
    if (!check_type(0, dtype, band.shape)) return;
    reports::OutputResult& output = add(nearest, Envelope(band, dtype), "outside their band");
    const Parts actual(piece_.expected[0]);
    if (kIntegers.has(dtype)) {
      const double share = share_of_reach(band, actual);
      output.allowance_used = output.differing > 0 ? std::max(share, 1.01) : std::min(share, 1.0);
    } else if (const double share = share_of_spread(band, actual); share > 1) {
      output.allowance_used = std::max(output.allowance_used, share);
      verdict_.outputs[0].status = Status::kFail;
      worsen(Status::kFail,
             fmt::format("its errors together are {:.1f} times what rounding its input explains",
                         share));
    }
  }

  void hold_to_allowance(const reference::Freedom& freedom) {
    const bool is_quantized = reference::is_quantized(interpreter_.graph());
    verdict_.is_vague = !is_quantized && allow_wider_inputs(piece_, interpreter_, freedom);
    std::optional<Allowance> allowance;
    try {
      allowance.emplace(interpreter_, piece_);
    } catch (const Error&) {
      if (has_unsteady_shapes(interpreter_, piece_.job.inputs, freedom)) {
        return worsen(Status::kInconclusive, "rounding decides the shape of its result");
      }
      const std::vector<Tensor> right =
          interpreter_.run(piece_.job.inputs, {.most_work = reference::kWorkOfALongRun});
      for (std::size_t i = 0; i < right.size(); ++i) {
        if (!check_type(i, right[i].dtype(), right[i].shape())) return;
      }
      throw;
    }
    piece_.expected = allowance->in_order(piece_.expected);
    const Allowance::Fit fit = allowance->fit_alone(piece_.expected, freedom);
    for (std::size_t i = 0; i < fit.envelopes.size(); ++i) {
      const Tensor center = allowance->center(i);
      add(center, fit.envelopes[i], "outside their allowance");
      if (verdict_.status != Status::kPass) continue;
      verdict_.is_vague |=
          compare(piece_.expected[i], center, fit.envelopes[i], allowance->floor(i, freedom))
              .status != Status::kPass;
      if (!is_quantized) hold_to_typical(*allowance, i, freedom);
    }
    verdict_.may_be_a_tie = !is_quantized && fails_in_erratic_integers(fit.envelopes);
  }

  bool fails_in_erratic_integers(std::span<const Envelope> envelopes) const {
    for (std::size_t i = 0; i < envelopes.size(); ++i) {
      const bool may_tie =
          kIntegers.has(piece_.expected[i].dtype()) && envelopes[i].widest_radius() > 0;
      if (verdict_.outputs[i].status == Status::kFail && !may_tie) return false;
    }
    return verdict_.status == Status::kFail;
  }

  void hold_to_typical(Allowance& allowance, std::size_t output,
                       const reference::Freedom& freedom) {
    const auto share = find_excess_error(allowance, output, piece_.expected[output], freedom);
    if (!share) return;
    verdict_.outputs[output].status = Status::kFail;
    double& used = verdict_.outputs[output].output.allowance_used;
    used = std::max(used, *share / kMostBeyondTypical);
    worsen(Status::kFail, fmt::format("{:.0f}% of its values err by more than {} storage explains",
                                      100 * *share, freedom.bf16 ? "bf16" : "fp16"));
  }

  Case piece_;
  const JudgeOptions& options_;
  reference::Interpreter interpreter_;
  PieceVerdict verdict_;
};

}  // namespace

PieceVerdict judge_piece(Case piece, const JudgeOptions& options,
                         const reference::Freedom& freedom) {
  try {
    return PieceJudge(std::move(piece), options).judge(freedom);
  } catch (const Error& error) {
    return {Status::kInconclusive,
            fmt::format("the reference cannot run it on the backend's inputs: {}", error.what())};
  }
}

bool has_unsteady_shapes(const reference::Interpreter& interpreter, std::span<const Tensor> inputs,
                         const reference::Freedom& freedom) {
  if (reference::is_quantized(interpreter.graph())) return false;
  reference::SumBounds bounds;
  std::int64_t work = 0;
  const auto run = [&](const reference::Arithmetic& arithmetic, std::int64_t most_work) {
    return interpreter.run(inputs,
                           {.arithmetic = arithmetic, .most_work = most_work, .work_done = &work});
  };
  const std::vector<Tensor> center =
      run(reference::Arithmetic::float64(&bounds), reference::kWorkOfALongRun);
  const std::int64_t most_work = Allowance::most_work_after(work);
  for (int i = 0; i < Allowance::kMostRuns; ++i) {
    try {
      const auto moved = run(reference::Arithmetic::perturbed({i, freedom}, &bounds), most_work);
      if (!std::ranges::equal(moved, center, {}, &Tensor::shape, &Tensor::shape)) return true;
    } catch (const Error&) {
      continue;  // As in an allowance, a run that fails is left out.
    }
  }
  return false;
}

}  // namespace assay::harness
