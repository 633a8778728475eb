#include "harness/minimize/explain.h"

#include "base/files.h"
#include "harness/cli/commands.h"
#include "harness/cli/shared_flags.h"
#include "harness/cli/status_line.h"
#include "harness/suites/native_writer.h"

namespace assay::cli {
namespace {

struct ExplainFlags {
  CaseFlags source;
  ContestFlags contest;
  harness::ExplainRequest request{.target = "reduced.zip"};
};

ExitStatus explain_case(ExplainFlags& flags, bool names_target) {
  const harness::Selected selected = flags.source.select();
  const harness::ExplainRequest& request = flags.request;
  // A reduced case may be reduced again, in place.
  const bool may_replace_suite = !names_target && selected.suite->cases.size() == 1;
  FileUses uses =
      may_replace_suite ? flags.contest.inputs() : flags.contest.inputs(flags.source.suites);
  uses.writes("-o", request.target);
  uses.writes("--save-outputs", request.output_folder);
  uses.check();
  harness::check_suite_writable(request.target);
  if (!request.output_folder.empty()) check_folder_writable(request.output_folder);

  const harness::RunSettings settings = flags.contest.settings();
  const harness::Subject subject = harness::start_subject(flags.contest.backends(), settings);
  StatusLine status;
  const harness::ExplainObserver observer{
      .begins = [&](std::string stage) { status.begin(std::move(stage)); },
      .tries = [&] { status.count_trial(); },
      .report = [&](std::string_view text) { status.print_above(text); }};
  return harness::explain(selected, subject, settings, request, observer) ? kSuccess : kFailures;
}

}  // namespace

Action define_explain(CLI::App& command) {
  command.description("Find where a backend goes wrong, and cut the case down to that");
  command.footer(R"(Examples:
  assay explain model.zip --plugin mine.so --save-outputs outputs
  assay explain model.zip --case batch1 --worker 'board=ssh board ./assay-worker')");
  const auto flags = std::make_shared<ExplainFlags>();
  flags->source.add_to(command);
  flags->contest.add_to(command);
  command
      .add_option("-o", flags->request.target,
                  "The suite to write: a .zip, or else a new folder (reduced.zip)")
      ->option_text("PATH");
  command.add_option("--faults", flags->request.most_faults, "The most faults to look for (10)")
      ->check(above_zero())
      ->option_text("N");
  command
      .add_option("--save-outputs", flags->request.output_folder,
                  "A new folder for the actual and expected outputs, as .npy")
      ->option_text("FOLDER");
  return [flags, &command] { return explain_case(*flags, command.count("-o") > 0); };
}

}  // namespace assay::cli
