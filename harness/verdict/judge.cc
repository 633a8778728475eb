#include "harness/verdict/judge.h"

#include "backends/protocol/stopwatch.h"
#include "graph/prune.h"
#include "harness/verdict/comparison.h"
#include "harness/verdict/screening.h"
#include "reference_kernels/quantized/builtin_calls.h"
#include "reference_kernels/quantized/recipe.h"

namespace assay::harness {
namespace {

using backends::Outcome;
using reports::Result;
using reports::Status;

void mark_borrowed(const Outcome& outcome, std::vector<reports::LayerResult>& layers) {
  const std::vector<int>& listed = outcome.fallback_operators;
  if (outcome.fallback_nodes > 0 && listed.empty()) return;
  for (reports::LayerResult& layer : layers) {
    if (outcome.fallback_nodes > 0 && layer.operator_index < 0) continue;
    layer.borrowed = std::count(listed.begin(), listed.end(), layer.operator_index) > 0;
  }
}

}  // namespace

reference::Freedom parse_freedom(std::span<const std::string> declarations) {
  reference::Freedom freedom;
  for (const std::string& word : declarations) {
    if (word == "fp16") {
      freedom.fp16 = true;
    } else if (word == "bf16") {
      freedom.bf16 = true;
    } else if (word == "winograd") {
      freedom.winograd = true;
    } else {
      bad_input("it declares {:?}, which is not one of fp16, bf16 and winograd", word);
    }
  }
  return freedom;
}

Judge::Judge(const Case& test, JudgeOptions options) : case_(test), options_(options) {
  try {
    const backends::Job& job = test.job;
    interpreter_.emplace(test.graph, reference::make_feeds(job.feeds, job.inputs), job.fetches);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kBadInput && !test.expect_error) throw;
    // A bad graph may be the very error that is due, but a misspelt name would make any case pass.
    check_names_exist(test.graph.nodes, test.job.feeds);
    check_names_exist(test.graph.nodes, test.job.fetches);
    reference_outcome_ = Outcome::of(error);
    why_not_derived_ = error.what();
  }
}

const Outcome& Judge::reference_outcome() {
  if (reference_outcome_) return *reference_outcome_;
  try {
    bool is_exact = true;
    const reference::RunOptions options{
        .deadline = backends::deadline_after(options_.timeout),
        .call_builtin = options_.exact ? reference::call_exactly(*options_.exact, is_exact)
                                       : reference::call_within_band};
    const backends::Stopwatch stopwatch;
    reference_outcome_ = Outcome{.outputs = interpreter_->run(case_.job.inputs, options),
                                 .time_ns = stopwatch.elapsed_ns()};
  } catch (const Error& error) {
    is_broken_ = error.kind() == Error::Kind::kBadInput;
    reference_outcome_ = Outcome::of(error);
  }
  return *reference_outcome_;
}

Result Judge::judge_reference() {
  return decide(reference_outcome(), {}, std::bind_front(&Judge::run_reference, this), true);
}

bool Judge::cannot_pass(const Contender& backend) {
  return interpreter_ && reference::is_quantized(interpreter_->graph()) && !options_.exact &&
         allowance() != nullptr &&
         is_beyond_proof(case_, interpreter_->graph(), *allowance_, backend);
}

Result Judge::judge(const Outcome& outcome, const reference::Freedom& freedom,
                    const JobRunner& run_job) {
  return decide(outcome, freedom, run_job, false);
}

Result Judge::decide(const Outcome& outcome, const reference::Freedom& freedom,
                     const JobRunner& run_job, bool is_reference) {
  Result result{.status = Status::kFail, .message = outcome.message};
  switch (outcome.kind) {
    // clang-format off
    case Outcome::Kind::kUnsupported: result.status = Status::kUnsupported; return result;
    case Outcome::Kind::kCrashed: result.status = Status::kCrash; return result;
    case Outcome::Kind::kTimedOut: result.status = Status::kTimeout; return result;
    case Outcome::Kind::kOverwroteInput: return result;
    case Outcome::Kind::kFailed: judge_failure(outcome, result); return result;
    case Outcome::Kind::kRan: break;
      // clang-format on
  }
  result.time_ns = outcome.time_ns;
  result.fallback_nodes = outcome.fallback_nodes;
  if (case_.expect_error) {
    result.message = fmt::format("it ran, but should have been rejected: {}", *case_.expect_error);
    return result;
  }
  const Contender backend{outcome.outputs, freedom, run_job};
  if (check_types(outcome.outputs, result)) {
    judge_values(backend, is_reference, result);
  } else {
    judge_other_shapes(backend, result);
  }
  if (result.status == Status::kPass && !options_.all_layers) result.layers.clear();
  mark_borrowed(outcome, result.layers);
  return result;
}

void Judge::judge_failure(const Outcome& outcome, Result& result) {
  // Some faults of a case, such as a tensor above the size limit, show only in a run.
  reference_outcome();
  if (is_broken_) {
    result = {.status = Status::kError, .message = reference_outcome_->message};
  } else if (case_.expect_error) {
    result.status = Status::kPass;
  } else if (outcome.message.empty()) {
    result.message = "the backend failed, and gave no reason";
  }
}

bool Judge::check_types(std::span<const Tensor> outputs, Result& result) const {
  if (outputs.size() != case_.expected.size()) {
    result.message =
        fmt::format("it gave {} outputs, not {}", outputs.size(), case_.expected.size());
    return false;
  }
  bool all_match = true;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& stored = case_.expected[i];
    if (outputs[i].dtype() == stored.dtype() && outputs[i].shape() == stored.shape()) continue;
    all_match = false;
    result.add_sentence(fmt::format("output \"{}\" is {}, but should be {}", case_.output_names[i],
                                    describe_type(outputs[i].dtype(), outputs[i].shape()),
                                    describe_type(stored.dtype(), stored.shape())));
  }
  return all_match;
}

void Judge::judge_values(const Contender& backend, bool is_reference, Result& result) {
  if (allowance() != nullptr && reference::is_quantized(interpreter_->graph())) {
    if (!quantized_) quantized_.emplace(case_, options_, *interpreter_, *allowance_, layers());
    result.status = Status::kPass;
    result.rule = "derived";
    if (is_reference) return quantized_->judge_reference(backend.outputs, result);
    LayerFindings findings = layers().judge(backend);
    if (!findings.message.empty()) result.add_sentence(findings.message);
    record_layers(findings, result);
    quantized_->judge(backend, findings, result);
  } else {
    const Allowance::Fit fit =
        judge_outputs(backend.outputs, backend.freedom, is_reference, result);
    // The reference's layers are right by definition, so they can only settle a doubt.
    if (!allowance_ || (is_reference && result.status != Status::kInconclusive)) return;
    judge_float_layers(backend, &fit, result);
  }
}

void Judge::judge_other_shapes(const Contender& backend, Result& result) {
  if (std::ranges::equal(backend.outputs, case_.expected, {}, &Tensor::dtype, &Tensor::dtype) &&
      allowance() != nullptr &&
      has_unsteady_shapes(*interpreter_, case_.job.inputs, backend.freedom)) {
    judge_float_layers(backend, nullptr, result);
  }
}

void Judge::judge_float_layers(const Contender& backend, const Allowance::Fit* fit,
                               Result& result) {
  const FloatJudge floats(case_, *allowance_, backend, fit, result.status);
  if (!options_.all_layers && !(floats.needs_layers() && floats.gains_from(layers().map()))) return;
  LayerFindings findings = layers().judge(
      backend, [&](std::span<const Tensor> shown) { return floats.is_explained_by(shown); });
  record_layers(findings, result);
  floats.conclude(findings, layers().map(), result);
  if (!options_.all_layers || findings.status == Status::kFail) return;
  // The layers were asked for, so what kept them from being judged is part of the result.
  if (!floats.needs_layers() && !findings.message.empty()) result.add_sentence(findings.message);
  if (findings.status == Status::kCrash) result.worsen(Status::kCrash);
}

void Judge::record_layers(LayerFindings& findings, Result& result) {
  if (findings.status == Status::kFail) {
    result.first_wrong_layer = findings.layers[*findings.suspect].name;
    result.layer_output = std::move(findings.wrong_output);
    backend_tensors_ = std::move(findings.tensors);
  }
  result.layers_judged = static_cast<int>(findings.layers.size());
  result.layers = std::move(findings.layers);
}

LayerJudge& Judge::layers() {
  if (!layers_) layers_.emplace(case_, *interpreter_, options_);
  return *layers_;
}

Outcome Judge::run_reference(const backends::Job& job) const {
  try {
    const reference::Interpreter interpreter(
        case_.graph, reference::make_feeds(job.feeds, job.inputs), job.fetches);
    return {.outputs = interpreter.run(job.inputs, {.most_work = reference::kWorkOfALongRun})};
  } catch (const Error& error) {
    return Outcome::of(error);
  }
}

Allowance::Fit Judge::judge_outputs(std::span<const Tensor> outputs,
                                    const reference::Freedom& freedom, bool is_reference,
                                    Result& result) {
  Allowance* derived = allowance();
  const FreeOrder order = interpreter_ ? FreeOrder(interpreter_->graph()) : FreeOrder();
  const std::vector<Tensor> actual = order.sorted(outputs);
  const std::vector<Tensor> expected = order.sorted(case_.expected);
  Allowance::Fit fit;
  if (derived != nullptr) {
    fit = derived->fit(outputs, freedom);
  } else {
    for (const Tensor& stored : expected) {
      fit.envelopes.emplace_back(Parts(stored), options_.tolerance.value_or(Tolerance()));
    }
  }
  result.status = Status::kPass;
  result.rule = derived ? "derived" : "fixed";
  result.perturbed_runs = fit.runs;

  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& stored = expected[i];
    const auto doubt_floor = derived ? std::optional(derived->floor(i, freedom)) : std::nullopt;
    auto [status, output] = compare(actual[i], stored, fit.envelopes[i], doubt_floor);
    output.name = case_.output_names[i];
    if (status != Status::kPass) {
      result.add_sentence(fmt::format(
          "output \"{}\": {} of {} elements differ{}", output.name, output.differing, stored.size(),
          status == Status::kFail ? "" : ", but the case is too ill-conditioned to judge them"));
    }
    result.worsen(status);
    result.outputs.push_back(std::move(output));
  }

  if (fit.rejects_stored) {
    result.add_sentence(
        "the reference and the stored outputs disagree; judged around the stored ones");
    if (is_reference) result.worsen(Status::kFail);
  }
  if (!derived && !options_.tolerance) {
    result.add_sentence(fmt::format(
        "judged by the fixed rule, as the reference gives no allowance: {}", why_not_derived_));
  }
  return fit;
}

Allowance* Judge::allowance() {
  if (!allowance_ && !options_.tolerance && why_not_derived_.empty()) {
    try {
      allowance_.emplace(*interpreter_, case_);
    } catch (const Error& error) {
      why_not_derived_ = error.what();
    }
  }
  return allowance_ ? &*allowance_ : nullptr;
}

}  // namespace assay::harness
