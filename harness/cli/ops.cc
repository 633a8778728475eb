#include "base/files.h"
#include "harness/cli/commands.h"
#include "harness/cli/console.h"
#include "harness/cli/file_uses.h"
#include "harness/inspect/op_catalog.h"

namespace assay::cli {
namespace {

struct OpsFlags {
  std::vector<std::filesystem::path> paths;
  std::string format = "table";
  std::filesystem::path target;
  bool require_cases = false;
};

std::string format_ops(std::string_view format, const harness::OpUsages* usages) {
  if (format == "table") return harness::format_op_table(usages);
  if (format == "markdown") return harness::format_op_page();
  return harness::format_op_list(format == "pb" ? Encoding::kBinary : Encoding::kText);
}

ExitStatus list_ops(const OpsFlags& flags) {
  const std::vector<harness::Suite> suites = harness::find_suites(flags.paths);
  FileUses uses;
  for (const harness::Suite& suite : suites) uses.reads("the suite", suite.path);
  uses.writes("-o", flags.target);
  uses.check();
  harness::OpUsages usages;
  if (!flags.paths.empty()) usages = harness::count_op_usage(harness::select_cases(suites));

  const std::string text = format_ops(flags.format, flags.paths.empty() ? nullptr : &usages);
  if (flags.target.empty()) {
    print(text);
  } else {
    write_file(flags.target, text);
  }
  const std::vector<std::string> untested = harness::untested_ops(usages);
  if (!flags.require_cases || untested.empty()) return kSuccess;
  print_message("error", fmt::format("no valid case needs {}", fmt::join(untested, ", ")));
  return kFailures;
}

}  // namespace

Action define_ops(CLI::App& command) {
  command.description("List the implemented ops, with their dtypes, kernels and cases");
  command.footer("Examples:\n  assay ops testdata\n  assay ops --format pbtxt -o ops.pbtxt");
  const auto flags = std::make_shared<OpsFlags>();
  CLI::Option* paths = command.add_option("PATH", flags->paths, "The suites whose cases to count")
                           ->option_text("...");
  command.add_option("--format", flags->format, "table, markdown, or an OpList as pb or pbtxt")
      ->check(CLI::IsMember({"table", "markdown", "pb", "pbtxt"}))
      ->option_text("FORMAT");
  command.add_option("-o", flags->target, "Write to this file, not to standard output")
      ->option_text("FILE");
  command
      .add_flag("--require-cases", flags->require_cases,
                "Fail if an op or builtin has no valid case")
      ->needs(paths);
  return [flags] { return list_ops(*flags); };
}

}  // namespace assay::cli
