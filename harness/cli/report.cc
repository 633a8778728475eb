#include "harness/cli/commands.h"
#include "harness/cli/report_flags.h"

namespace assay::cli {

Action define_report(CLI::App& command) {
  command.description("Render the results of an earlier run");
  command.footer("Example:\n  assay report results.json --html report.html --junit junit.xml");
  struct Flags {
    std::filesystem::path path;
    ReportFlags report;
  };
  const auto flags = std::make_shared<Flags>();
  command.add_option("RESULTS", flags->path, "A file that --json wrote")
      ->required()
      ->option_text(" ");
  flags->report.add_to(command);
  return [flags] {
    FileUses uses;
    uses.reads("the results", flags->path, "--json");
    flags->report.check_overwrites(uses);
    // The run has given its verdict already. This command fails only if it cannot render.
    return flags->report.publish(read_report(flags->path)) == kWrongCall ? kWrongCall : kSuccess;
  };
}

}  // namespace assay::cli
