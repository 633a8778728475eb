#include "reports/results/merge.h"

#include "harness/cli/commands.h"
#include "harness/cli/report_flags.h"

namespace assay::cli {

Action define_merge(CLI::App& command) {
  command.description("Join the results of a run's shards");
  command.footer("Example:\n  assay merge shard-*.json --json results.json");
  struct Flags {
    std::vector<std::filesystem::path> paths;
    ReportFlags report;
  };
  const auto flags = std::make_shared<Flags>();
  command.add_option("RESULTS", flags->paths, "The --json file of each shard")
      ->required()
      ->option_text("...");
  flags->report.add_to(command);
  return [flags] {
    FileUses uses;
    for (const auto& path : flags->paths) uses.reads("the shard", path, "--json");
    flags->report.check_overwrites(uses);
    std::vector<reports::NamedReport> shards;
    for (const auto& path : flags->paths) shards.emplace_back(path.string(), read_report(path));
    return flags->report.conclude(reports::merge_shards(std::move(shards)));
  };
}

}  // namespace assay::cli
