#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/cli/commands.h"
#include "harness/cli/file_uses.h"
#include "harness/suites/globs.h"
#include "reports/terminal/terminal.h"

namespace assay::cli {

/// Reads a file that --json wrote.
reports::Report read_report(const std::filesystem::path& path);

/// The text of an expectations file, checked. Nothing, if the path is empty.
std::optional<std::string> read_expectations(const std::filesystem::path& path);

/// What --write-expect needs besides the report.
struct Known {
  /// That of --expect.
  std::optional<std::string> file;
  harness::CaseNames names;
};

/// How a report is weighed, and the files that it is written to besides the terminal.
class ReportFlags {
 public:
  void add_to(CLI::App& command);
  /// Throws if a file would take the place of another, or of one of the `uses`.
  void check_overwrites(FileUses uses) const;
  /// Likewise, and if a file could not be written later.
  void check(FileUses uses) const;
  /// Writes the files, prints the report, and gives the exit status that it earns.
  ExitStatus publish(reports::Report report, const Known& known = {}) const;
  /// Likewise for a whole run, in which nothing may have run at all.
  ExitStatus conclude(reports::Report report, const Known& known = {}) const;

 private:
  std::map<std::string, std::filesystem::path> paths_;  // By flag.
  std::filesystem::path expectations_path_;
  std::vector<std::filesystem::path> support_paths_;
  bool strict_ = false;
  reports::TerminalOptions terminal_;
};

}  // namespace assay::cli
