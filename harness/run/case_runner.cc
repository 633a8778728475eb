#include "harness/run/case_runner.h"

#include "base/limits.h"
#include "harness/inspect/graph_excerpt.h"
#include "harness/inspect/op_uses.h"
#include "reports/render/text.h"

namespace assay::harness {
namespace {

using backends::Outcome;
using reports::Result;
using reports::Status;

/// The first run that does not repeat `first`, as a failure.
std::optional<Outcome> find_unsteady_run(backends::WorkerClient& worker, const Outcome& first,
                                         int repeat) {
  for (int run = 2; run <= repeat; ++run) {
    Outcome again = worker.run_again();
    if (again.kind == Outcome::Kind::kRan && again.outputs == first.outputs) continue;
    if (again.kind == Outcome::Kind::kRan)
      again.message = "the outputs changed from those of run 1";
    if (again.kind == Outcome::Kind::kRan || again.kind == Outcome::Kind::kUnsupported) {
      again.kind = Outcome::Kind::kFailed;
    }
    again.message = fmt::format("run {} of {}: {}", run, repeat, again.message);
    return again;
  }
  return std::nullopt;
}

/// A refusal names its own cause, and an error is the suite's.
bool is_worth_explaining(Status status) {
  return status != Status::kPass && status != Status::kUnsupported && status != Status::kError;
}

std::string suite_flags(const Suite& suite) {
  return suite.prefers_converted ? " --converted" : "";
}

std::optional<std::string> find_outside(const BackendSpec& spec, std::span<const Case> examples) {
  for (const Case& test : examples) {
    if (auto outside = spec.find_outside(test)) return outside;
  }
  return std::nullopt;
}

std::string judging_flags(const JudgeOptions& judge) {
  std::string text;
  if (const auto& fixed = judge.tolerance) {
    text += fmt::format(" --atol {} --rtol {}", fixed->atol, fixed->rtol);
  }
  if (judge.exact) {
    text += *judge.exact == reference::ExactRuntime::kLiteRt ? " --exact litert" : " --exact micro";
  }
  return text;
}

std::string running_flags(const RunSettings& settings) {
  return (settings.repeat != 1 ? fmt::format(" --repeat {}", settings.repeat) : "") +
         (settings.allow_fallback ? "" : " --no-fallback");
}

}  // namespace

CaseResults CaseRunner::run(const Selected& selected) {
  std::vector<std::size_t> readers;
  for (std::size_t i = 0; i < roster_.size(); ++i) {
    if (roster_.spec(i).reads(selected.entry->format)) readers.push_back(i);
  }
  if (readers.empty()) return {};

  CaseResults found;
  std::vector<Result>& results = found.results;
  try {
    std::vector<Case> examples = load(selected);
    for (std::size_t i = readers.size(); i-- > 0;) {
      if (auto outside = find_outside(roster_.spec(readers[i]), examples)) {
        found.out_of_scope.emplace_back(readers[i], std::move(*outside));
        readers.erase(readers.begin() + static_cast<std::ptrdiff_t>(i));
      }
    }
    if (!readers.empty()) results = run_examples(std::move(examples), readers);
  } catch (const backends::RunStopped&) {
    throw;
  } catch (const std::exception& error) {
    results.assign(readers.size(), {.status = Status::kError, .message = error.what()});
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    Result& result = results[i];
    const BackendSpec& spec = roster_.spec(readers[i]);
    result.backend = spec.name;
    result.suite = selected.suite->name;
    result.case_name = selected.entry->name;
    result.parameters = selected.entry->parameters;
    if (result.status == Status::kError)
      result.message = fmt::format("{}: {}", describe(selected), result.message);
    if (result.status != Status::kPass) result.rerun = rerun_command(selected, spec);
    // The reference is what `explain` holds other backends to.
    if (is_worth_explaining(result.status) && !spec.is_reference()) {
      result.explain = explain_command(selected, spec);
    }
  }
  return found;
}

std::vector<Case> CaseRunner::load(const Selected& selected) {
  if (open_suite_ != selected.suite) {
    archive_ = Archive::open(selected.suite->path);
    open_suite_ = selected.suite;
  }
  return selected.entry->load(*archive_);
}

std::vector<Result> CaseRunner::run_examples(std::vector<Case> examples,
                                             std::span<const std::size_t> readers) {
  std::vector<Result> results(readers.size(), {.status = Status::kPass});
  std::string warning;
  for (Case& test : examples) {
    if (warning.empty()) warning = test.warning();
    test.job.threads = settings_.threads;
    Judge judge(test, settings_.judge);
    const std::vector<std::string> ops = list_ops(test);
    const std::vector<reports::OpUse> uses = list_op_uses(test);
    for (std::size_t i = 0; i < results.size(); ++i) {
      backends::WorkerClient& worker = roster_.worker(readers[i]);
      Result result =
          roster_.spec(readers[i]).is_reference()
              ? judge.judge_reference()
              : attempt_and_blame(worker, [&] { return run_worker(worker, test, judge); });
      result.ops = ops;
      result.uses = uses;
      if (result.status != Status::kPass) result.graph = excerpt_graph(test);
      if (result.status >= results[i].status) results[i] = std::move(result);
    }
  }
  for (Result& result : results) result.warning = warning;
  return results;
}

Attempt CaseRunner::run_worker(backends::WorkerClient& worker, const Case& test,
                               Judge& judge) const {
  Outcome outcome = worker.run(test.job);
  if (outcome.kind == Outcome::Kind::kRan && outcome.fallback_nodes > 0 &&
      !settings_.allow_fallback) {
    return {.result = {.status = Status::kUnsupported,
                       .message = fmt::format(
                           "it left {} nodes to another runtime, which --no-fallback forbids",
                           outcome.fallback_nodes),
                       .fallback_nodes = outcome.fallback_nodes}};
  }
  if (outcome.kind == Outcome::Kind::kRan && !test.expect_error) {
    if (auto unsteady = find_unsteady_run(worker, outcome, settings_.repeat))
      outcome = std::move(*unsteady);
  }
  Result result = judge.judge(outcome, parse_freedom(worker.info().declares),
                              [&](const backends::Job& job) { return worker.run(job); });
  return {std::move(outcome), std::move(result)};
}

std::string CaseRunner::rerun_command(const Selected& selected, const BackendSpec& spec) const {
  using reports::shell_word;
  std::string command =
      fmt::format("{} run {} --filter {} {}", shell_word(settings_.program),
                  shell_word(selected.suite->path.string()), shell_word(selected.full_name()),
                  spec.flag + settings_.flags() + suite_flags(*selected.suite));
  if (!settings_.scope_file.empty()) command += " --scope " + shell_word(settings_.scope_file);
  return command + running_flags(settings_);
}

std::string CaseRunner::explain_command(const Selected& selected, const BackendSpec& spec) const {
  using reports::shell_word;
  return fmt::format("{} explain {} --case {} {}", shell_word(settings_.program),
                     shell_word(selected.suite->path.string()), shell_word(selected.entry->name),
                     spec.flag + settings_.flags() + suite_flags(*selected.suite));
}

std::string RunSettings::verdict_flags() const {
  return judging_flags(judge) + running_flags(*this);
}

std::string RunSettings::flags() const {
  const RunSettings defaults;
  std::string text = judging_flags(judge);
  if (judge.timeout != defaults.judge.timeout) {
    text += fmt::format(" --timeout {}", judge.timeout.count());
  }
  if (threads != defaults.threads) text += fmt::format(" --threads {}", threads);
  if (size_limit() != kDefaultSizeLimit) text += fmt::format(" --size-limit {}", size_limit());
  return text;
}

}  // namespace assay::harness
