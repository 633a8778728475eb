#include <algorithm>
#include <utility>

#include "base/resources.h"
#include "base/text.h"
#include "harness/cli/commands.h"
#include "harness/cli/console.h"
#include "harness/cli/report_flags.h"
#include "harness/cli/shared_flags.h"
#include "harness/cli/signals.h"
#include "harness/run/expectations.h"
#include "harness/run/job_limit.h"
#include "harness/run/runner.h"

namespace assay::cli {
namespace {

struct RunFlags {
  SuiteFlags suites;
  ContestFlags contest;
  ReportFlags report;
  int jobs = usable_cores();
  int repeat = 1;
  bool no_fallback = false;
  std::optional<std::string> shard;
  std::filesystem::path expect;
};

harness::RunSettings settings_of(const RunFlags& flags) {
  harness::RunSettings settings = flags.contest.settings();
  settings.repeat = flags.repeat;
  settings.allow_fallback = !flags.no_fallback;
  return settings;
}

int fit_jobs(int jobs, std::span<const harness::BackendSpec> backends) {
  const harness::JobLimit limit = harness::find_job_limit(backends);
  if (jobs <= limit.jobs) return jobs;
  print_message("warning", fmt::format("the limit on {} lowers --jobs from {} to {}",
                                       limit.resource, jobs, limit.jobs));
  return limit.jobs;
}

reports::Report run_with_progress(std::span<const harness::Selected> cases,
                                  const reports::Shard& shard, const RunFlags& flags,
                                  std::string& stop_reason) {
  const std::vector<harness::BackendSpec> backends = flags.contest.backends();
  const int jobs = fit_jobs(flags.jobs, backends);
  const ProgressBar bar;
  bool has_started = false;
  const auto observe = [&](const harness::Progress& progress) {
    // While the workers start there is nothing to save, so a signal ends the process at once.
    if (!std::exchange(has_started, true)) catch_interrupts();
    bar.show(progress);
    stop_reason = progress.stop_reason;
    return !was_interrupted();
  };
  return harness::run_cases(cases, shard, backends, settings_of(flags), jobs, observe);
}

ExitStatus run_suites(const RunFlags& flags) {
  auto shard = flags.shard ? std::optional(harness::parse_shard(*flags.shard)) : std::nullopt;
  const std::vector<harness::Suite> suites = flags.suites.find_suites();
  FileUses uses = flags.contest.inputs(suites);
  uses.reads("the expectations", flags.expect, "--write-expect");
  flags.report.check(uses);
  const Known known{read_expectations(flags.expect), harness::list_names(suites)};
  const auto cases = harness::select_cases(suites, flags.suites.filter);
  if (shard) {
    shard->cases = harness::digest_selection(cases);
    shard->settings = trim(settings_of(flags).verdict_flags());
  }

  std::string stop_reason;
  reports::Report report =
      run_with_progress(cases, shard.value_or(reports::Shard()), flags, stop_reason);
  report.shard = shard;
  report.filtered = !flags.suites.filter.takes_all();
  harness::apply_expectations(harness::parse_expectations(known.file.value_or("")), known.names,
                              report);
  for (const reports::Backend& backend : report.backends) warn_of_unknown_ops(backend.scope);
  if (!report.complete) {
    if (!stop_reason.empty()) print_message("error", stop_reason);
    save_and_exit([&] { flags.report.publish(std::move(report), known); },
                  stop_reason.empty() ? kInterrupted : kWrongCall);
  }
  return flags.report.conclude(std::move(report), known);
}

}  // namespace

Action define_run(CLI::App& command) {
  command.description("Run test suites on backends, and judge the results");
  command.footer(R"(Examples:
  assay run
  assay run --filter 'conv2d/window=3x3*' --backend optimized
  assay run --plugin mine.so --expect known.txt --html report.html
  assay run model.zip --worker 'board=ssh board ./assay-worker' --json results.json)");
  const auto flags = std::make_shared<RunFlags>();
  flags->suites.add_to(command);
  flags->contest.add_to(command);
  flags->contest.add_scope_flag(command);
  command.add_option("--jobs", flags->jobs, "Cases at a time (one for each core)")
      ->check(above_zero())
      ->option_text("N");
  command.add_option("--shard", flags->shard, "Only part I of N, counted from 0")
      ->option_text("I/N");
  command
      .add_option("--repeat", flags->repeat,
                  "Run each compiled graph N times; the outputs must not change")
      ->check(above_zero())
      ->option_text("N");
  command.add_flag("--no-fallback", flags->no_fallback,
                   "Count a case with borrowed nodes as unsupported");
  command.add_option("--expect", flags->expect, "Known results, which leave the exit status at 0")
      ->option_text("FILE");
  flags->report.add_to(command);
  return [flags] { return run_suites(*flags); };
}

}  // namespace assay::cli
