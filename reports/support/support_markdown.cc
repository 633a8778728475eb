#include "reports/support/support_markdown.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reports/render/markdown.h"
#include "reports/render/text.h"
#include "reports/support/support_table.h"

namespace assay::reports {
namespace {

using MarkdownRow = std::vector<std::string>;

/// A code span where that is safe, so that names such as CONV_2D read well in the file itself.
std::string markdown_code(std::string_view text) {
  if (text.empty()) return "";
  const std::string shown = printable(text);
  return shown.find_first_of("`|<\\") == std::string::npos ? fmt::format("`{}`", shown)
                                                           : markdown_text(text);
}

std::string markdown_list(const std::vector<std::string>& names) {
  MarkdownRow spans;
  for (const std::string& name : names) spans.push_back(markdown_code(name));
  return fmt::to_string(fmt::join(spans, ", "));
}

/// Nothing, if there are no rows.
std::string titled_table(std::string_view title, const MarkdownRow& header,
                         const std::vector<MarkdownRow>& rows) {
  if (rows.empty()) return "";
  const auto line = [](const MarkdownRow& row) {
    return fmt::format("| {} |\n", fmt::join(row, " | "));
  };
  std::string text = fmt::format("\n{}\n\n{}{}", title, line(header), line({header.size(), "---"}));
  for (const MarkdownRow& row : rows) text += line(row);
  return text;
}

/// Bold wherever an answer was wrong.
std::string cell_word(const SupportCell& cell) {
  const bool has_failures =
      !cell.shortfalls.empty() && cell.shortfalls[0].outcome == Support::kFail;
  return fmt::format("{0}{1}{0}", has_failures ? "**" : "", to_string(cell.support));
}

std::string grid_section(const SupportTable& table) {
  MarkdownRow header = {"Op"};
  for (const std::string& dtype : table.dtypes) header.push_back(markdown_text(dtype));
  std::vector<MarkdownRow> rows;
  for (const SupportCell& cell : table.cells) {
    if (&cell == table.cells.data() || cell.op != (&cell - 1)->op) {
      rows.emplace_back(header.size())[0] = markdown_code(cell.op);
    }
    const auto column = std::ranges::find(table.dtypes, cell.dtype) - table.dtypes.begin();
    rows.back()[1 + column] = cell_word(cell);
  }
  return titled_table("An empty cell has no case, and a bold one has failures.", header, rows);
}

std::string shortfalls_section(const SupportTable& table) {
  std::vector<MarkdownRow> rows;
  for (const SupportCell& cell : table.cells) {
    const bool is_plain = cell.pass_count == 0 && cell.shortfalls.size() == 1;
    if (is_plain && cell.support != Support::kFail) continue;
    std::int64_t total = cell.pass_count;
    for (const Shortfall& shortfall : cell.shortfalls) total += shortfall.case_count;
    for (const Shortfall& shortfall : cell.shortfalls) {
      rows.push_back(
          {markdown_code(cell.op), markdown_text(cell.dtype),
           fmt::format("{} of {} {}", shortfall.case_count, total, to_string(shortfall.outcome)),
           markdown_code(describe_conditions(shortfall)), markdown_code(shortfall.example)});
    }
  }
  return titled_table("### Limits", {"Op", "dtype", "Cases", "Unlike any that passes", "Example"},
                      rows);
}

std::string combinations_section(const SupportTable& table) {
  std::vector<MarkdownRow> rows;
  for (const auto& [ops, shortfall] : table.combinations) {
    rows.push_back({markdown_list(ops),
                    fmt::format("{} {}", shortfall.case_count, to_string(shortfall.outcome)),
                    markdown_code(shortfall.example)});
  }
  return titled_table("### Where no one op is to blame", {"Ops", "Cases", "Example"}, rows);
}

}  // namespace

std::string render_support_markdown(const Report& report) {
  std::string text = "# Supported ops\n";
  if (!report.complete || report.shard) text += "\nThis is from only a part of a run.\n";
  for (const SupportTable& table : tabulate_support(report)) {
    text += fmt::format("\n## {}{}{}\n", markdown_text(table.backend),
                        table.version.empty() ? "" : " ", markdown_text(table.version));
    if (table.cells.empty()) text += "\nNo case tells of an op by itself.\n";
    text += grid_section(table) + shortfalls_section(table) + combinations_section(table);
    if (!table.undecided.empty()) {
      text +=
          fmt::format("\nUndecided, since other ops may have held back each of their cases: {}.\n",
                      markdown_list(table.undecided));
    }
  }
  return text;
}

}  // namespace assay::reports
