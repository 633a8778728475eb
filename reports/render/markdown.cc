#include "reports/render/markdown.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <span>

#include "reports/render/phrases.h"
#include "reports/render/text.h"
#include "reports/results/failure_groups.h"
#include "reports/results/tally.h"

namespace assay::reports {
namespace {

constexpr std::size_t kMostMarkdownRows = 100;
constexpr std::size_t kMostMarkdownDetails = 20;
constexpr std::size_t kMostCellBytes = 500;
constexpr std::size_t kMostBlockBytes = 8000;

using Cells = std::vector<std::string>;

std::string cut_short(const std::string& text, std::size_t bytes, std::string_view ending) {
  if (text.size() <= bytes) return text;
  while ((text[bytes] & 0xc0) == 0x80) --bytes;  // Not inside a character.
  return text.substr(0, bytes).append(ending);
}

std::string code_block(std::string text) {
  text = cut_short(text, kMostBlockBytes, "...\n");
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return fmt::format("\n{0}text\n{1}{0}\n", fence, text);
}

std::string markdown_table(const Cells& header, std::span<const Cells> rows) {
  const auto line = [](const Cells& cells) {
    return fmt::format("| {} |\n", fmt::join(cells, " | "));
  };
  std::string text = "\n" + line(header) + line(Cells(header.size(), "---"));
  for (const Cells& row : rows.first(std::min(rows.size(), kMostMarkdownRows))) text += line(row);
  if (rows.size() > kMostMarkdownRows) {
    text += fmt::format("\n{} more rows are left out.\n", rows.size() - kMostMarkdownRows);
  }
  return text;
}

std::string backends_table(const Report& report) {
  Cells header = {"Backend"};
  for (const Status status : kStatuses) header.emplace_back(to_string(status));
  header.insert(header.end(), {"As expected", "Speed-up", "Version", "Traits"});
  const Tallies tallies = tally(report);
  std::vector<Cells> rows;
  for (std::size_t i = 0; i < report.backends.size(); ++i) {
    const Backend& backend = report.backends[i];
    const Tally& totals = tallies.overall[i];
    const auto speed_up = backend.emulated ? std::nullopt : totals.speed_up();
    Cells& row = rows.emplace_back(Cells{markdown_text(backend.name)});
    for (const Status status : kStatuses) row.push_back(fmt::to_string(totals.count(status)));
    row.insert(row.end(),
               {fmt::to_string(totals.expected), speed_up ? fmt::format("{:.1f}x", *speed_up) : "",
                markdown_text(backend.version), markdown_text(describe_traits(backend))});
  }
  std::string text = markdown_table(header, rows);
  for (const Backend& backend : report.backends) {
    for (const std::string& sentence : describe_left_out(backend))
      text += fmt::format("\n{}.\n", markdown_text(sentence));
  }
  return text;
}

std::string failures_section(const Report& report) {
  const std::vector<FailureGroup> groups = group_failures(report);
  if (groups.empty()) return "";
  std::vector<Cells> rows;
  std::size_t total = 0;
  for (const FailureGroup& group : groups) {
    total += group.results.size();
    rows.push_back({markdown_text(group.first().suite), markdown_text(group.first().backend),
                    std::string(to_string(group.first().status)),
                    fmt::format("{} of {}", group.results.size(), group.case_count),
                    markdown_text(describe_shared(group))});
  }
  std::string text = "\n### What did not pass\n" +
                     markdown_table({"Suite", "Backend", "Status", "Cases", "In common"}, rows);
  const std::set<const Result*> shown = sample_failures(groups, kMostMarkdownDetails);
  text += fmt::format("\n<details><summary>Details of {} of {}</summary>\n", shown.size(), total);
  for (const Result* result : shown) {
    text += code_block(fmt::format("{} {}\n{}", to_string(result->status), name_result(*result),
                                   describe_result(*result, "  ")));
  }
  return text + "\n</details>\n";
}

std::string stale_section(const Report& report) {
  if (report.stale_expectations.empty()) return "";
  std::string entries;
  for (const std::string& entry : report.stale_expectations) entries += printable(entry) + "\n";
  return "\n### Stale expectations\n" + code_block(entries);
}

std::string warnings_section(const Report& report) {
  const std::set<std::string> warnings = list_warnings(report);
  if (warnings.empty()) return "";
  return "\n### Warnings\n" + code_block(fmt::format("{}\n", fmt::join(warnings, "\n")));
}

std::string circumstances(const Report& report) {
  Cells facts = {"Assay " + report.assay_version};
  if (!report.started.empty()) facts.push_back(report.started);
  if (report.shard) {
    facts.push_back(fmt::format("shard {}/{}", report.shard->index, report.shard->count));
  }
  for (const Machine& machine : report.machines) facts.push_back(to_string(machine));
  return fmt::format("\n{}\n", markdown_text(fmt::to_string(fmt::join(facts, "; "))));
}

}  // namespace

/// Character references are text to every parser, in a table's cell too.
std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char c : cut_short(printable(text), kMostCellBytes, "...")) {
    const bool is_markup = std::string_view("\\`*_[]<>&|~$!#@").find(c) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

std::string render_markdown(const Report& report) {
  return fmt::format("## Assay: {}\n", report.outcome()) + backends_table(report) +
         failures_section(report) + stale_section(report) + warnings_section(report) +
         circumstances(report);
}

}  // namespace assay::reports
