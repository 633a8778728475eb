#include "reports/speed/timings_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/render/text.h"
#include "reports/speed/timings_tables.h"

namespace assay::reports::speed {
namespace {

/// The times come first, since a fused step's name and op can be wider than any terminal.
std::string render_profile(const Profile& profile) {
  std::string text = fmt::format("Profile of {}\n", profile.benchmark);
  for (const std::vector<std::string>& row : profile.steps) {
    text += fmt::format("{2:>8}  {3:>6}  {0:<24}  {1}\n", row[0], row[1], row[2], row[3]);
  }
  return text + '\n';
}

}  // namespace

std::string render_timings_text(const Timings& timings) {
  const TimingsTables tables = tabulate_timings(timings);
  std::string text;
  for (const Profile& profile : tables.profiles) text += render_profile(profile);
  text += fmt::format("{}\n\n{}", tables.conditions, format_table(tables.times, 2));
  if (!tables.remarks.empty()) text += fmt::format("\n{}\n", fmt::join(tables.remarks, "\n"));
  if (!tables.speed_ups.empty()) text += "\n" + format_table(tables.speed_ups, 2);
  if (tables.against_baseline.empty()) return text;
  return fmt::format("{}\n{}{}\n", text, format_table(tables.changes, 2), tables.against_baseline);
}

}  // namespace assay::reports::speed
