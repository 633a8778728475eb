#include "reports/terminal/totals.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "reports/render/phrases.h"
#include "reports/render/text.h"

namespace assay::reports {
namespace {

using Row = std::vector<std::string>;

std::string format_share(double share) { return fmt::format("{:.3g}%", 100 * share); }

std::string describe_counts(const Backend& backend, const Tally& tally) {
  std::string text = printable(backend.name);
  const std::string traits = describe_traits(backend);
  if (!traits.empty()) text += fmt::format(" ({})", traits);
  text += fmt::format(": {} of {} pass", tally.count(Status::kPass), tally.total());
  if (tally.borrowed > 0) text += fmt::format(" ({} with borrowed kernels)", tally.borrowed);
  for (const Status status : kStatuses) {
    if (status == Status::kPass || tally.count(status) == 0) continue;
    text += fmt::format(", {} {}", tally.count(status), to_string(status));
  }
  if (tally.expected > 0) text += fmt::format("; {} as expected", tally.expected);
  return text + "\n";
}

std::string describe_measures(const Backend& backend, const Tally& tally) {
  const auto passes = static_cast<double>(tally.count(Status::kPass));
  if (passes == 0) return "";
  std::string text =
      fmt::format("  passes use {} of the allowance on average, {} at most",
                  format_share(tally.sum_of_shares / passes), format_share(tally.allowance_used));
  if (!backend.emulated && tally.time_ns > 0) {
    text += "; " + format_duration(tally.time_ns);
    if (const std::optional<double> speed_up = tally.speed_up()) {
      text += fmt::format(", {:.1f}x the reference's speed", *speed_up);
    }
  }
  return text + "\n";
}

/// The statuses that get a column, after the passes.
std::vector<Status> statuses_to_show(const Tallies& tallies) {
  std::vector<Status> shown;
  for (const Status status : kStatuses) {
    const bool occurs = std::ranges::any_of(
        tallies.overall, [&](const Tally& tally) { return tally.count(status) > 0; });
    if (status != Status::kPass && (occurs || status == Status::kFail)) shown.push_back(status);
  }
  return shown;
}

Row suite_row(std::string_view suite, const Backend& backend, const Tally& tally,
              const std::vector<Status>& shown) {
  Row cells = {printable(suite), printable(backend.name),
               fmt::to_string(tally.count(Status::kPass) - tally.borrowed),
               fmt::to_string(tally.borrowed)};
  for (const Status status : shown) cells.push_back(fmt::to_string(tally.count(status)));
  cells.push_back(format_share(tally.allowance_used));
  cells.push_back(format_duration(tally.time_ns));
  const std::optional<double> speed_up = tally.speed_up();
  cells.push_back(backend.emulated ? "emulated"
                  : speed_up       ? fmt::format("{:.1f}x", *speed_up)
                                   : "");
  return cells;
}

}  // namespace

std::string render_totals(const Report& report, const Tallies& tallies) {
  std::string text;
  for (std::size_t i = 0; i < report.backends.size(); ++i) {
    const Backend& backend = report.backends[i];
    text += describe_counts(backend, tallies.overall[i]);
    text += describe_measures(backend, tallies.overall[i]);
    for (const std::string& sentence : describe_left_out(backend)) text += "  " + sentence + "\n";
  }
  return text;
}

std::string tabulate_suites(const Report& report, const Tallies& tallies) {
  const std::vector<Status> shown = statuses_to_show(tallies);
  Row header = {"suite", "backend", "pass", "borrowed"};
  for (const Status status : shown) header.emplace_back(to_string(status));
  header.insert(header.end(), {"of allowance", "time", "speed-up"});

  std::vector<Row> rows = {header};
  const auto add_rows = [&](std::string_view suite, const std::vector<Tally>& by_backend) {
    for (std::size_t i = 0; i < by_backend.size(); ++i) {
      if (by_backend[i].total() == 0) continue;
      rows.push_back(suite_row(std::exchange(suite, ""), report.backends[i], by_backend[i], shown));
    }
  };
  for (const auto& [suite, by_backend] : tallies.by_suite) add_rows(suite, by_backend);
  if (tallies.by_suite.size() > 1) {
    rows.emplace_back();
    add_rows("(all)", tallies.overall);
  }
  return format_table(rows, 2);
}

}  // namespace assay::reports
