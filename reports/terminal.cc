#include "reports/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "reports/tally.h"
#include "reports/text.h"

namespace assay::reports {
namespace {

using Row = std::vector<std::string>;

enum class Color { kRed = 31, kGreen = 32, kYellow = 33 };

class TerminalRenderer {
 public:
  TerminalRenderer(const Report& report, bool use_color)
      : report_(report), tallies_(tally(report)), use_color_(use_color) {
    for (const Status status : kStatuses) {
      const bool occurs = std::any_of(tallies_.overall.begin(), tallies_.overall.end(),
                                      [&](const Tally& tally) { return tally.count(status) > 0; });
      if (status != Status::kPass && (occurs || status == Status::kFail)) shown_.push_back(status);
    }
  }

  std::string render() const {
    std::string text = table();
    for (const Result& result : report_.results) {
      if (result.status != Status::kPass && !result.expected) text += "\n" + details(result);
    }
    for (const std::string& entry : report_.stale_expectations) {
      text += fmt::format("\n{} {}\n", paint("stale", Color::kRed), printable(entry));
    }
    text += "\n";
    for (std::size_t i = 0; i < report_.backends.size(); ++i) {
      text += summary(report_.backends[i], tallies_.overall[i]);
    }
    return text + conclusion();
  }

 private:
  std::string paint(std::string_view text, Color color) const {
    if (!use_color_) return std::string(text);
    return fmt::format("\x1b[1;{}m{}\x1b[0m", static_cast<int>(color), text);
  }

  Row row(std::string_view suite, const Backend& backend, const Tally& tally) const {
    Row cells = {printable(suite), printable(backend.name),
                 fmt::to_string(tally.count(Status::kPass) - tally.borrowed),
                 fmt::to_string(tally.borrowed)};
    for (const Status status : shown_) cells.push_back(fmt::to_string(tally.count(status)));
    cells.push_back(fmt::format("{:.2g}", tally.max_abs));
    cells.push_back(fmt::format("{:.2g}", tally.allowance_used));
    cells.push_back(format_duration(tally.time_ns));
    const std::optional<double> speed_up = tally.speed_up();
    cells.push_back(backend.emulated ? "emulated"
                    : speed_up       ? fmt::format("{:.1f}x", *speed_up)
                                     : "");
    return cells;
  }

  std::string table() const {
    Row header = {"suite", "backend", "pass", "borrowed"};
    for (const Status status : shown_) header.emplace_back(to_string(status));
    header.insert(header.end(), {"max error", "of allowance", "time", "speed-up"});

    std::vector<Row> rows = {header};
    const auto add_rows = [&](std::string_view suite, const std::vector<Tally>& tallies) {
      for (std::size_t i = 0; i < tallies.size(); ++i) {
        rows.push_back(row(i == 0 ? suite : "", report_.backends[i], tallies[i]));
      }
    };
    for (const auto& [suite, tallies] : tallies_.by_suite) add_rows(suite, tallies);
    if (tallies_.by_suite.size() > 1) {
      rows.emplace_back();
      add_rows("(all)", tallies_.overall);
    }
    return format_table(rows, 2);
  }

  std::string details(const Result& result) const {
    std::string text = fmt::format(
        "{} {}/{} on {}\n",
        paint(to_string(result.status), result.is_acceptable() ? Color::kYellow : Color::kRed),
        printable(result.suite), printable(result.case_name), printable(result.backend));
    std::istringstream message(result.message);
    for (std::string line; std::getline(message, line);)
      text += fmt::format("  {}\n", printable(line));
    for (const OutputResult& output : result.outputs) {
      if (!output.worst_elements.empty()) text += worst_element(output);
    }
    if (!result.rerun.empty()) text += fmt::format("  rerun: {}\n", printable(result.rerun));
    return text;
  }

  static std::string worst_element(const OutputResult& output) {
    const ElementResult& worst = output.worst_elements.front();
    return fmt::format(
        "  \"{}\" {}[{}], worst at [{}]: expected {}, actual {}{}\n", printable(output.name),
        printable(output.dtype), fmt::join(output.shape, ","), fmt::join(worst.index, ","),
        printable(worst.expected), printable(worst.actual),
        worst.allowance ? fmt::format(", allowed error {:.2g}", *worst.allowance) : "");
  }

  static std::string summary(const Backend& backend, const Tally& tally) {
    std::vector<std::string> traits;
    if (!backend.isa.empty()) traits.push_back(backend.isa);
    if (backend.emulated) traits.emplace_back("emulated: its times are not speed");
    for (const std::string& freedom : backend.declares) traits.push_back("declares " + freedom);

    std::string text = printable(backend.name);
    if (!traits.empty()) text += printable(fmt::format(" ({})", fmt::join(traits, ", ")));
    text += fmt::format(": {} of {} pass", tally.count(Status::kPass), tally.total());
    if (tally.borrowed > 0) text += fmt::format(" ({} with borrowed kernels)", tally.borrowed);
    for (const Status status : kStatuses) {
      if (status == Status::kPass || tally.count(status) == 0) continue;
      text += fmt::format(", {} {}", tally.count(status), to_string(status));
    }
    if (tally.expected > 0) text += fmt::format("; {} as expected", tally.expected);
    return text + "\n";
  }

  std::string conclusion() const {
    if (!report_.complete) return paint("INCOMPLETE", Color::kRed) + ": the run was interrupted\n";
    return (report_.is_green() ? paint("PASSED", Color::kGreen) : paint("FAILED", Color::kRed)) +
           "\n";
  }

  const Report& report_;
  Tallies tallies_;
  bool use_color_;
  std::vector<Status> shown_;  // The statuses that get a column, after the passes.
};

}  // namespace

std::string render_terminal(const Report& report, bool use_color) {
  return TerminalRenderer(report, use_color).render();
}

}  // namespace assay::reports
