#include "base/files.h"
#include "harness/bench/benchmarking.h"
#include "harness/cli/commands.h"
#include "harness/cli/console.h"
#include "harness/cli/shared_flags.h"
#include "harness/cli/signals.h"
#include "reports/html/html.h"
#include "reports/speed/timings_json.h"
#include "reports/speed/timings_text.h"

namespace assay::cli {
namespace {

struct BenchFlags {
  harness::bench::BenchSettings settings() const {
    harness::bench::BenchSettings settings{contest.settings(), timing, baseline};
    settings.timing.repetition_time = backends::Seconds(repetition_seconds);
    settings.timing.clock =
        clock == "cpu" ? reports::speed::Clock::kCpu : reports::speed::Clock::kWall;
    settings.timing.isa = contest.backend_flags.isa.value_or(timing.isa);
    settings.baseline.minimum_effect = minimum_percent / 100;
    return settings;
  }

  SuiteFlags suites;
  ContestFlags contest;
  harness::bench::TimingSettings timing;
  harness::bench::BaselineSettings baseline;
  double repetition_seconds = timing.repetition_time.count();
  double minimum_percent = 100 * baseline.minimum_effect;
  std::string clock = "wall";
  std::optional<std::filesystem::path> json;
  std::optional<std::filesystem::path> html;
};

void check_files(const BenchFlags& flags, std::span<const harness::Suite> suites) {
  FileUses uses = flags.contest.inputs(suites);
  uses.reads("the baseline", flags.baseline.file.value_or(""), "--json");
  uses.writes("--json", flags.json.value_or(""));
  uses.writes("--html", flags.html.value_or(""));
  uses.check();
  if (flags.json) check_writable(*flags.json);
  if (flags.html) check_writable(*flags.html);
  if (const auto& folder = flags.timing.verdict_folder) {
    std::filesystem::create_directories(*folder);
    check_writable(*folder / "verdicts.json");
  }
}

void publish_times(const reports::speed::Timings& timings, const BenchFlags& flags) {
  std::error_code ignored;
  const bool would_cut_baseline =
      !timings.complete && flags.json && flags.baseline.file &&
      std::filesystem::equivalent(*flags.json, *flags.baseline.file, ignored);
  if (flags.json && !would_cut_baseline) {
    write_file(*flags.json, reports::speed::render_timings_json(timings));
  }
  if (flags.html) write_file(*flags.html, reports::render_bench_html(timings));
  print(reports::speed::render_timings_text(timings));
}

void warn_of_missing_profiles(const reports::speed::Timings& timings) {
  const auto has_steps = [](const auto& benchmark) { return !benchmark.steps.empty(); };
  if (std::ranges::none_of(timings.benchmarks, has_steps)) {
    print_message("warning", "--profile shows nothing, since no backend reported time by node");
  }
}

reports::speed::Timings time_with_progress(const BenchFlags& flags,
                                           std::span<const harness::Suite> suites) {
  reports::speed::Timings so_far;
  Rescue rescue([&] {
    so_far.complete = false;
    if (!so_far.benchmarks.empty()) publish_times(so_far, flags);
    print("INCOMPLETE: the run was interrupted\n");
  });
  const ProgressBar bar;
  const auto observe = [&](const harness::Progress& progress, const reports::speed::Timings& now) {
    const auto held = rescue.hold();
    if (progress.cases_done == 0) so_far = now;
    so_far.backends = now.backends;
    so_far.benchmarks.insert(so_far.benchmarks.end(),
                             now.benchmarks.begin() + std::ssize(so_far.benchmarks),
                             now.benchmarks.end());
    bar.show(progress);
  };
  return harness::bench::run_benchmarks(harness::select_cases(suites, flags.suites.filter),
                                        flags.contest.backends(), flags.settings(), observe);
}

ExitStatus time_suites(const BenchFlags& flags) {
  const std::vector<harness::Suite> suites = flags.suites.find_suites();
  check_files(flags, suites);
  const reports::speed::Timings timings = time_with_progress(flags, suites);
  for (const reports::Backend& backend : timings.backends) warn_of_unknown_ops(backend.scope);
  publish_times(timings, flags);
  if (flags.timing.profile) warn_of_missing_profiles(timings);
  if (timings.has_failure() || timings.has_regression()) return kFailures;
  if (!timings.baseline.empty() && timings.changes.empty()) {
    print_message("error", "the baseline timed none of these cases, so nothing was compared");
    return kWrongCall;
  }
  return kSuccess;
}

}  // namespace

Action define_bench(CLI::App& command) {
  command.description("Time cases on backends, and look for regressions");
  command.footer(R"(Examples:
  assay bench build/models/kernels.zip --filter '*matmul*'
  assay bench build/models/resnet50.zip --backend optimized --profile --html times.html
  assay bench build/models --backend optimized --worker old=./old-worker --baseline-backend old)");
  const auto flags = std::make_shared<BenchFlags>();
  flags->suites.add_to(command, /*needs_path=*/true);
  flags->contest.add_to(command);
  flags->contest.add_scope_flag(command);
  command.add_option("--repetitions", flags->timing.repetitions, "Rounds for each case (10)")
      ->check(above_zero())
      ->option_text("N");
  command
      .add_option("--repetition-time", flags->repetition_seconds,
                  "How long each backend runs in a round, at least (0.02)")
      ->check(above_zero())
      ->option_text("SECONDS");
  command.add_option("--clock", flags->clock, "Which of the worker's times to show and compare")
      ->check(CLI::IsMember({"wall", "cpu"}))
      ->option_text("wall|cpu");
  command.add_flag("--profile", flags->timing.profile, "Also time each step of the plan");
  command.add_option("--json", flags->json, "Write the times in Google Benchmark's format")
      ->option_text("FILE");
  command.add_option("--html", flags->html, "Write a page that works offline")->option_text("FILE");
  command
      .add_option("--keep-verdicts", flags->timing.verdict_folder,
                  "Keep verdicts here, and judge only outputs that are new")
      ->option_text("FOLDER");
  CLI::Option* time_wrong =
      command.add_flag("--time-wrong", flags->timing.times_wrong_outputs,
                       "Also time a backend whose outputs are wrong, without counting it");
  CLI::Option* file =
      command.add_option("--baseline", flags->baseline.file, "Compare with an earlier --json file")
          ->excludes(time_wrong)
          ->option_text("FILE");
  command
      .add_option("--baseline-backend", flags->baseline.backend,
                  "Compare the other backends with this one")
      ->excludes(file)
      ->excludes(time_wrong)
      ->option_text("NAME");
  command
      .add_option("--min-effect", flags->minimum_percent,
                  "The smallest slowdown that counts as a regression (5)")
      ->check(above_zero())
      ->option_text("PERCENT");
  return [flags] { return time_suites(*flags); };
}

}  // namespace assay::cli
