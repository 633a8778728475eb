#include "harness/check/check.h"

#include "harness/cli/commands.h"
#include "harness/cli/console.h"
#include "harness/cli/report_flags.h"
#include "harness/cli/shared_flags.h"
#include "harness/cli/signals.h"

namespace assay::cli {
namespace {

struct CheckFlags {
  harness::CheckRequest request{.reduced = "reduced.zip"};
  ContestFlags contest;
  ReportFlags report;
  bool no_fallback = false;
};

FileUses list_files(const CheckFlags& flags) {
  FileUses uses = flags.contest.inputs();
  uses.reads("the model", flags.request.model.graph);
  for (const std::string& input : flags.request.input_files) {
    uses.reads("the input", input);
    uses.reads("the input", input.substr(input.find('=') + 1));
  }
  uses.writes("-o", flags.request.reduced);
  return uses;
}

harness::Checked check_with_rescue(harness::CheckRequest request, const ReportFlags& report) {
  std::optional<harness::Checked> so_far;
  Rescue rescue([&] {
    if (!so_far) return print("INCOMPLETE: the run was interrupted before its verdict\n");
    so_far->report.complete = false;
    print(so_far->summary);
    report.publish(so_far->report);
  });
  return harness::check_model(std::move(request), [&](const harness::Checked& now) {
    const auto held = rescue.hold();
    so_far = now;
  });
}

ExitStatus check(const CheckFlags& flags, const CLI::App& command) {
  flags.report.check(list_files(flags));
  harness::CheckRequest request = flags.request;
  if (command.count("-o") > 0) harness::check_suite_writable(request.reduced);
  request.backends = flags.contest.backends();
  // The reference makes the expected outputs, so by default there is nothing to ask of it.
  if (command.count("--backend") == 0) {
    std::erase_if(request.backends, std::mem_fn(&harness::BackendSpec::is_reference));
  }
  request.settings = flags.contest.settings();
  request.settings.allow_fallback = !flags.no_fallback;
  request.times_layers = command.count("--html") + command.count("--json") > 0;
  const harness::Checked checked = check_with_rescue(std::move(request), flags.report);
  print(checked.summary);
  return flags.report.publish(checked.report);
}

}  // namespace

Action define_check(CLI::App& command) {
  command.description("Judge a model on backends, layer by layer, and time it");
  command.footer(R"(Examples:
  assay check model.tflite --delegate libmy_delegate.so --html report.html
  assay check model.keras --plugin mine.so --input batch.npz)");

  const auto flags = std::make_shared<CheckFlags>();
  harness::RecordRequest& model = flags->request.model;
  command
      .add_option("MODEL", model.graph, "A .tflite, a frozen graph, a SavedModel or a Keras file")
      ->required()
      ->option_text(" ");
  flags->contest.add_to(command);
  command
      .add_option("--input", flags->request.input_files,
                  "A .npy or .npz file; inputs that get none are drawn at random")
      ->allow_extra_args(false)
      ->option_text("[NAME=]FILE");
  command.add_option("--shape", model.shapes, "The shape of a random input")
      ->allow_extra_args(false)
      ->option_text("NAME=SIZE,...");
  command.add_option("--output", model.outputs, "A tensor to take for an output (the model's own)")
      ->allow_extra_args(false)
      ->option_text("NAME");
  command.add_option("--seed", model.seed, "For the random inputs (0)")->option_text("S");
  command.add_flag("--no-fallback", flags->no_fallback,
                   "Count a run with borrowed nodes as unsupported");
  command
      .add_option("-o", flags->request.reduced, "Where a failure's reduced case goes (reduced.zip)")
      ->option_text("PATH");
  flags->report.add_to(command);
  return [flags, &command] { return check(*flags, command); };
}

}  // namespace assay::cli
