#include "reports/terminal/terminal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <set>
#include <span>

#include "reports/render/phrases.h"
#include "reports/render/text.h"
#include "reports/terminal/op_groups.h"
#include "reports/terminal/totals.h"

namespace assay::reports {
namespace {

constexpr std::ptrdiff_t kScreenLines = 24;

enum class Color { kRed = 31, kGreen = 32, kYellow = 33 };

std::ptrdiff_t count_lines(std::string_view text) { return std::ranges::count(text, '\n'); }

/// A result's name and evidence, with no more of a long message than its start.
std::string describe_briefly(Result result) {
  constexpr int kMostMessageLines = 3;
  std::size_t end = 0;
  for (int line = 0; line < kMostMessageLines && end != std::string::npos; ++line) {
    end = result.message.find('\n', end + 1);
  }
  if (end != std::string::npos) result.message.replace(end, std::string::npos, " ...");
  const auto differs = [](const OutputResult& output) { return output.differing > 0; };
  const auto first = std::ranges::find_if(result.outputs, differs);
  const bool keeps_one = first != result.outputs.end() && !result.layer_output;
  result.outputs = keeps_one ? std::vector{*first} : std::vector<OutputResult>();
  if (!result.explain.empty()) result.rerun.clear();
  return fmt::format("  {}\n{}", printable(result.suite + "/" + result.case_name),
                     describe_result(result, "  "));
}

std::string command_of(const Result& result) {
  return describe_result(
      {.rerun = result.explain.empty() ? result.rerun : "", .explain = result.explain}, "  ");
}

/// Names the largest, as "Tile 12, Pad 8".
std::string mention_groups(std::span<const OpGroup> groups) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<std::string> names;
  for (const OpGroup& group : groups.first(std::min(groups.size(), kMostNamed))) {
    names.push_back(fmt::format("{} {}", printable(group.label), group.failures.results.size()));
  }
  if (groups.size() > kMostNamed) names.emplace_back("...");
  return fmt::format("and {} more ({}): --verbose lists all\n", groups.size(),
                     fmt::join(names, ", "));
}

class TerminalRenderer {
 public:
  TerminalRenderer(const Report& report, const TerminalOptions& options)
      : report_(report), tallies_(tally(report)), groups_(group_by_op(report)), options_(options) {}

  std::string render() const {
    const std::string ending = render_totals(report_, tallies_) + conclusion();
    std::string text;
    if (options_.verbose) text += tabulate_suites(report_, tallies_) + "\n";
    if (options_.verbose || options_.most_details) {
      text += details(options_.most_details.value_or(kDefaultDetails));
      for (const OpGroup& group : groups_) text += heading(group);
      text += stale_entries(std::numeric_limits<std::size_t>::max());
    } else {
      const std::string stale = stale_entries(3);
      text = groups_within(kScreenLines - count_lines(stale + ending) - 1) + stale;
    }
    return text + (text.empty() || text.ends_with("\n\n") ? "" : "\n") + ending;
  }

 private:
  std::string paint(std::string_view text, Color color) const {
    if (!options_.use_color) return std::string(text);
    return fmt::format("\x1b[1;{}m{}\x1b[0m", static_cast<int>(color), text);
  }

  std::string painted_status(const Result& result) const {
    return paint(to_string(result.status), result.is_acceptable() ? Color::kYellow : Color::kRed);
  }

  std::string heading(const OpGroup& group) const {
    const FailureGroup& failures = group.failures;
    const std::string shared = describe_shared(failures);
    return fmt::format("{} on {}: {} in {} of {}{}{}\n", printable(group.label),
                       printable(failures.first().backend), painted_status(failures.first()),
                       failures.results.size(), failures.case_count, shared.empty() ? "" : "; ",
                       printable(shared));
  }

  /// The first group always shows its evidence. The others get a command each, as far as the
  /// `lines` go, and their evidence if there is room left.
  std::string groups_within(std::ptrdiff_t lines) const {
    std::vector<std::string> blocks;
    for (const OpGroup& group : groups_) {
      const Result& first = group.failures.first();
      std::string block =
          heading(group) + (blocks.empty() ? describe_briefly(first) : command_of(first));
      const bool is_last = &group == &groups_.back();
      if (!blocks.empty() && count_lines(block) + (is_last ? 0 : 1) > lines) {
        blocks.push_back(mention_groups(std::span(groups_).subspan(blocks.size())));
        return fmt::to_string(fmt::join(blocks, ""));
      }
      lines -= count_lines(block);
      blocks.push_back(std::move(block));
    }
    for (std::size_t i = 1; i < blocks.size(); ++i) {
      std::string full = heading(groups_[i]) + describe_briefly(groups_[i].failures.first());
      lines -= count_lines(full) - count_lines(blocks[i]);
      if (lines >= 0) blocks[i] = std::move(full);
    }
    return fmt::to_string(fmt::join(blocks, ""));
  }

  std::string details(std::size_t count) const {
    std::vector<FailureGroup> groups;
    std::size_t total = 0;
    for (const OpGroup& group : groups_) {
      total += groups.emplace_back(group.failures).results.size();
    }
    const std::set<const Result*> shown = sample_failures(groups, count);
    std::string text;
    for (const Result* result : shown) {
      text += fmt::format("{} {}\n{}\n", painted_status(*result), name_result(*result),
                          describe_result(*result, "  "));
    }
    if (total == shown.size()) return text;
    return fmt::format(
        "{}{} more are not shown: --details {} prints all, and --html lists all.\n\n", text,
        total - shown.size(), total);
  }

  std::string stale_entries(std::size_t most) const {
    const std::vector<std::string>& entries = report_.stale_expectations;
    std::string text;
    for (const std::string& entry : std::span(entries).first(std::min(entries.size(), most))) {
      text += fmt::format("{} {}\n", paint("stale", Color::kRed), printable(entry));
    }
    if (entries.size() <= most) return text;
    return fmt::format("{}and {} more stale: --verbose lists all\n", text, entries.size() - most);
  }

  std::string conclusion() const {
    if (!report_.complete) return paint("INCOMPLETE", Color::kRed) + ": the run was interrupted\n";
    std::string text =
        report_.is_green() ? paint("PASSED", Color::kGreen) : paint("FAILED", Color::kRed);
    const auto doubts = std::ranges::count(report_.results, Status::kInconclusive, &Result::status);
    if (doubts > 0)
      text += ", with " + paint(fmt::format("{} inconclusive", doubts), Color::kYellow);
    return text + "\n";
  }

  const Report& report_;
  Tallies tallies_;
  std::vector<OpGroup> groups_;
  TerminalOptions options_;
};

}  // namespace

std::string render_terminal(const Report& report, const TerminalOptions& options) {
  return TerminalRenderer(report, options).render();
}

}  // namespace assay::reports
