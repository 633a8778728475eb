#include "harness/cli/report_flags.h"

#include "base/fail.h"
#include "base/files.h"
#include "harness/cli/console.h"
#include "harness/cli/shared_flags.h"
#include "harness/run/expectations.h"
#include "reports/html/html.h"
#include "reports/render/junit.h"
#include "reports/render/markdown.h"
#include "reports/render/phrases.h"
#include "reports/results/json.h"
#include "reports/results/tally.h"
#include "reports/support/support_json.h"
#include "reports/support/support_markdown.h"

namespace assay::cli {
namespace {

using Renderer = std::string (*)(const reports::Report&);

struct ReportFormat {
  const char* flag;
  const char* help;
  Renderer render;
};

constexpr ReportFormat kReportFormats[] = {
    {"--json", "Write the results as JSON", reports::render_json},
    {"--html", "Write a page that works offline", reports::render_html},
    {"--junit", "Write JUnit XML", reports::render_junit},
    {"--markdown", "Write a summary for a CI job's page", reports::render_markdown},
};

/// Null if the extension names no form.
Renderer support_renderer(const std::filesystem::path& path) {
  if (path.extension() == ".html") return reports::render_support_html;
  if (path.extension() == ".md") return reports::render_support_markdown;
  return path.extension() == ".json" ? reports::render_support_json : nullptr;
}

/// What --write-expect starts from. Only a whole run with no expectations replaces a file outright.
std::string known_before(const std::filesystem::path& target, const Known& known,
                         const reports::Report& report) {
  if (known.file) return *known.file;
  const auto is_listed = [](const reports::Result& result) { return result.expected.has_value(); };
  if (is_stream(target) ||
      (harness::ran_everything(report) && std::ranges::none_of(report.results, is_listed))) {
    return "";
  }
  return std::filesystem::exists(target) ? read_expectations(target).value_or("") : "";
}

void print_warnings(const std::set<std::string>& warnings, bool verbose) {
  if (warnings.size() > 1 && !verbose) {
    print_message("warning", fmt::format("{} (and {} more: --verbose lists all)", *warnings.begin(),
                                         warnings.size() - 1));
    return;
  }
  for (const std::string& warning : warnings) print_message("warning", warning);
}

}  // namespace

std::optional<std::string> read_expectations(const std::filesystem::path& path) {
  if (path.empty()) return std::nullopt;
  std::string file = read_file(path);
  with_context([&] { return path.string(); }, [&] { harness::parse_expectations(file); });
  return file;
}

reports::Report read_report(const std::filesystem::path& path) {
  const std::string file = read_file(path);
  try {
    return reports::parse_json(file);
  } catch (const std::runtime_error& error) {
    bad_input("{}: {}", path.string(), error.what());
  }
}

void ReportFlags::add_to(CLI::App& command) {
  command.add_flag("--strict", strict_, "Count an inconclusive result as a failure");
  for (const ReportFormat& format : kReportFormats) {
    command.add_option(format.flag, paths_[format.flag], format.help)->option_text("FILE");
  }
  command
      .add_option("--write-expect", expectations_path_,
                  "Write a file for --expect that lists these results")
      ->option_text("FILE");
  command
      .add_option("--support", support_paths_, "Write a table of ops by dtype: .html, .md or .json")
      ->allow_extra_args(false)
      ->check([](const std::string& path) {
        return support_renderer(path) ? ""
                                      : fmt::format("{} must end in .html, .md or .json", path);
      })
      ->option_text("FILE");
  command.add_flag("-v,--verbose", terminal_.verbose,
                   "Print the table of suites, every group of failures, and 40 in full");
  command.add_option("--details", terminal_.most_details, "Print up to N failures in full")
      ->check(at_least_zero())
      ->option_text("N");
}

void ReportFlags::check_overwrites(FileUses uses) const {
  for (const auto& [flag, path] : paths_) uses.writes(flag, path);
  uses.writes("--write-expect", expectations_path_);
  for (const std::filesystem::path& path : support_paths_) uses.writes("--support", path);
  uses.check();
}

void ReportFlags::check(FileUses uses) const {
  check_overwrites(std::move(uses));
  if (!expectations_path_.empty()) check_writable(expectations_path_);
  for (const auto& [flag, path] : paths_) {
    if (!path.empty()) check_writable(path);
  }
  for (const std::filesystem::path& path : support_paths_) check_writable(path);
}

ExitStatus ReportFlags::publish(reports::Report report, const Known& known) const {
  if (strict_) report.make_strict();
  print_warnings(reports::list_warnings(report), terminal_.verbose);
  // One file that cannot be written must not cost the others, nor the report on the terminal.
  bool all_written = true;
  const auto write = [&](const std::filesystem::path& path, const auto& render) {
    try {
      if (!path.empty()) write_file(path, render(report));
    } catch (const Error& error) {
      print_message("error", error.what());
      all_written = false;
    }
  };
  for (const ReportFormat& format : kReportFormats) write(paths_.at(format.flag), format.render);
  for (const std::filesystem::path& path : support_paths_) write(path, support_renderer(path));
  write(expectations_path_, [&](const reports::Report& found) {
    return harness::revise_expectations(known_before(expectations_path_, known, found), known.names,
                                        found);
  });
  reports::TerminalOptions terminal = terminal_;
  terminal.use_color = output_takes_color();
  print(reports::render_terminal(report, terminal));
  if (!all_written) return kWrongCall;
  return report.is_green() ? kSuccess : kFailures;
}

ExitStatus ReportFlags::conclude(reports::Report report, const Known& known) const {
  const reports::Backend* idle = reports::find_idle_backend(report);
  const std::string idle_name = idle != nullptr ? idle->name : "";
  const bool is_all_unsupported =
      !report.results.empty() && std::ranges::all_of(report.results, [](const auto& result) {
        return result.status == reports::Status::kUnsupported;
      });
  const ExitStatus status = publish(std::move(report), known);
  // assay_add_conformance_tests() skips a test on the words of either message.
  if (!idle_name.empty()) bad_input("{} has no selected case in its scope", idle_name);
  if (status == kSuccess && is_all_unsupported) {
    print_message("warning", "every case is unsupported, as expected, so nothing was tested");
  }
  return status;
}

}  // namespace assay::cli
