#include <cmath>

#include "base/fail.h"
#include "harness/cli/commands.h"
#include "harness/cli/console.h"
#include "harness/cli/report_flags.h"
#include "harness/cli/shared_flags.h"
#include "reports/render/changes.h"

namespace assay::cli {
namespace {

struct CompareFlags {
  std::filesystem::path before;
  std::filesystem::path after;
  double growth = 2;
  bool allows_vanished = false;
  std::size_t details = reports::kDefaultDetails;
};

reports::Report read_run_to_compare(const std::filesystem::path& path) {
  reports::Report report = read_report(path);
  if (!report.complete) {
    print_message("warning", path.string() + " is from a run that was interrupted");
  }
  return report;
}

ExitStatus compare_runs(const CompareFlags& flags) {
  if (!std::isfinite(flags.growth) || flags.growth < 1) {
    bad_input("--growth: {} is not a finite number from 1", flags.growth);
  }
  const reports::Report before = read_run_to_compare(flags.before);
  const reports::Report after = read_run_to_compare(flags.after);
  const reports::Changes changes = reports::find_changes(before, after, flags.growth);
  print(reports::render_changes(changes, flags.details));
  const bool lacks_results =
      !after.complete || (!changes.vanished.empty() && !flags.allows_vanished);
  return changes.has_regression() || lacks_results ? kFailures : kSuccess;
}

}  // namespace

Action define_compare(CLI::App& command) {
  command.description("List what changed between two runs; exit 1 if something got worse");
  command.footer("Example:\n  assay compare yesterday.json today.json");
  const auto flags = std::make_shared<CompareFlags>();
  command.add_option("OLD", flags->before, "The --json file of the earlier run")
      ->required()
      ->option_text(" ");
  command.add_option("NEW", flags->after, "That of the later run")->required()->option_text(" ");
  command
      .add_option("--growth", flags->growth, "List errors that grew by more than this factor (2)")
      ->option_text("FACTOR");
  command.add_flag("--allow-vanished", flags->allows_vanished,
                   "Do not fail for results that only the earlier run has");
  command.add_option("--details", flags->details, "The most changes of each kind to list (40)")
      ->check(at_least_zero())
      ->option_text("N");
  return [flags] { return compare_runs(*flags); };
}

}  // namespace assay::cli
