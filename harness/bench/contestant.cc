#include "harness/bench/contestant.h"

#include "backends/protocol/stopwatch.h"

namespace assay::harness::bench {

using backends::Outcome;
using reports::Status;

Contestant::Contestant(const BackendSpec& spec, const Contest& contest)
    : contest_(contest), command_(spec.command) {
  if (!spec.is_reference()) worker_.emplace(spec.command, contest.options.timeout);
}

void Contestant::start() {
  if (worker_) return judge(worker_->run(contest_.test.job));
  const reports::Result result = contest_.judge.judge_reference();
  accept({result.status, result.message},
         contest_.judge.reference_outcome().kind == Outcome::Kind::kRan);
}

std::optional<double> Contestant::warm_up(backends::Seconds least) {
  const auto last =
      bench::warm_up([&](int runs) { return run_batch(runs); }, least, contest_.clock);
  return last ? std::optional(last->time_ns(contest_.clock)) : std::nullopt;
}

void Contestant::add_repetition(int runs) {
  if (const auto taken = take_repetition([&](int count) { return run_batch(count); }, runs)) {
    result_.repetitions.push_back(*taken);
  }
}

void Contestant::check_again() {
  if (is_out() || !worker_) return;
  const Status before = result_.status;
  judge(run({}));
  if (result_.status != before) result_.message.insert(0, "after it had run many times: ");
}

void Contestant::profile(int runs) {
  if (is_out() || !worker_) return;
  const Outcome outcome = run({.runs = runs, .omit_outputs = true, .profile = true});
  if (outcome.kind != Outcome::Kind::kRan) return judge(outcome);
  for (const backends::StepTime& step : outcome.steps) {
    result_.steps.push_back({step.name, step.op, step.time_ns});
  }
}

Outcome Contestant::run(backends::RunCount count) {
  if (worker_) return worker_->run_again(count);
  try {
    const reference::RunOptions options{.deadline =
                                            backends::deadline_after(contest_.options.timeout)};
    const backends::Stopwatch stopwatch;
    for (int i = 0; i < count.runs; ++i) {
      contest_.judge.interpreter()->run(contest_.test.job.inputs, options);
    }
    return {.time_ns = stopwatch.elapsed_ns() / count.runs,
            .cpu_time_ns = stopwatch.cpu_ns() / count.runs};
  } catch (const Error& error) {
    return Outcome::of(error);
  }
}

std::optional<reports::speed::Repetition> Contestant::run_batch(int runs) {
  if (is_out()) return std::nullopt;
  const Outcome outcome = run({.runs = runs, .omit_outputs = true});
  if (outcome.kind != Outcome::Kind::kRan) {
    judge(outcome);
    return std::nullopt;
  }
  const reports::speed::Repetition repetition{runs, static_cast<double>(outcome.time_ns),
                                              static_cast<double>(outcome.cpu_time_ns)};
  if (repetition.wall_ns <= 0 || repetition.time_ns(contest_.clock) <= 0) {
    accept({Status::kFail, "the worker does not say how long a run takes"}, false);
    return std::nullopt;
  }
  result_.compile_time_ns = outcome.compile_time_ns;
  result_.peak_memory_bytes = outcome.peak_memory_bytes;
  result_.fallback_nodes = outcome.fallback_nodes;
  return repetition;
}

void Contestant::judge(const Outcome& outcome) {
  if (outcome.kind != Outcome::Kind::kRan) return accept(ask_judge(outcome), false);
  const backends::BackendInfo& backend = worker_->info();
  if (const Verdict* known = contest_.findings.find(backend, outcome.outputs)) {
    return accept(*known, true);
  }
  const Verdict verdict = ask_judge(outcome);
  contest_.findings.add(backend, outcome.outputs, verdict);
  accept(verdict, true);
}

Verdict Contestant::ask_judge(const Outcome& outcome) {
  // In a worker of its own, since this one must keep its job and its peak memory.
  std::optional<backends::WorkerClient> second;
  bool is_repeatable = true;
  const auto run_job = [&](const backends::Job& job) {
    if (!second) second.emplace(command_, contest_.options.timeout);
    Outcome shown = second->run(job);
    is_repeatable &=
        shown.kind != Outcome::Kind::kTimedOut && shown.kind != Outcome::Kind::kCrashed;
    return shown;
  };
  const auto freedom = worker_ ? parse_freedom(worker_->info().declares) : reference::Freedom();
  // Such a contest treats a failure and a doubt alike.
  if (contest_.times_wrong_outputs && outcome.kind == Outcome::Kind::kRan &&
      contest_.judge.cannot_pass({outcome.outputs, freedom, run_job})) {
    return {Status::kInconclusive,
            "its outputs change when its layers are shown, and their allowance is too wide to "
            "tell; `assay run` searches for a wrong layer"};
  }
  const reports::Result result = contest_.judge.judge(outcome, freedom, run_job);
  // The fixed rule also stands in when the reference runs out of time.
  is_repeatable &= result.rule == "derived" || contest_.options.tolerance.has_value();
  return {result.status, result.message, is_repeatable};
}

void Contestant::accept(const Verdict& verdict, bool has_run) {
  const bool stays_in = has_run && contest_.times_wrong_outputs && verdict.status == Status::kFail;
  is_out_ = verdict.status > Status::kInconclusive && !stays_in;
  if (is_out_) result_.repetitions.clear();
  if (verdict.status < result_.status) return;
  result_.status = verdict.status;
  result_.message = verdict.message;
}

}  // namespace assay::harness::bench
