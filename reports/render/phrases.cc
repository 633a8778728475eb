#include "reports/render/phrases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "reports/render/text.h"

namespace assay::reports {
namespace {

std::string describe_worst_element(const OutputResult& output) {
  const ElementResult& worst = output.worst_elements.front();
  return fmt::format(
      "\"{}\" {}[{}], worst at [{}]: expected {}, actual {}{}", output.name, output.dtype,
      fmt::join(output.shape, ","), fmt::join(worst.index, ","), worst.expected, worst.actual,
      worst.allowance ? fmt::format(", allowed error {:.2g}", *worst.allowance) : "");
}

/// "12 for Conv2D float32, 3 for Tile int32, and others that --json lists".
std::string list_commonest(std::vector<LeftOut> parts) {
  constexpr std::size_t kMostListed = 3;
  std::ranges::stable_sort(parts, std::greater(), &LeftOut::cases);
  std::vector<std::string> listed;
  for (std::size_t i = 0; i < std::min(parts.size(), kMostListed); ++i) {
    listed.push_back(fmt::format("{} for {}", parts[i].cases, parts[i].use));
  }
  if (parts.size() > kMostListed) listed.emplace_back("and others that --json lists");
  return fmt::to_string(fmt::join(listed, ", "));
}

}  // namespace

std::string name_result(const Result& result) {
  return printable(fmt::format("{}/{} on {}", result.suite, result.case_name, result.backend));
}

std::string describe_result(const Result& result, std::string_view indent) {
  std::string text;
  const auto add_line = [&](std::string_view line) {
    text += fmt::format("{}{}\n", indent, printable(line));
  };
  std::istringstream message(result.message);
  for (std::string line; std::getline(message, line);) add_line(line);
  const auto add_output = [&](const OutputResult& output) {
    if (!output.worst_elements.empty()) add_line(describe_worst_element(output));
    if (output.steps && output.differing > 0) {
      add_line(fmt::format(
          "{:.3g}% of its elements differ, by up to {:g} steps, and by {:+.3f} on average",
          100 * output.steps->share, output.steps->largest, output.steps->mean));
    }
    if (output.error_map && !output.error_map->pattern.empty()) {
      add_line("the errors lie in " + output.error_map->pattern);
    }
  };
  if (result.layer_output) add_output(*result.layer_output);
  for (const OutputResult& output : result.outputs) {
    if (!result.layer_output || output.name != result.layer_output->name) add_output(output);
  }
  if (!result.rerun.empty()) add_line("rerun: " + result.rerun);
  if (!result.explain.empty()) add_line("explain: " + result.explain);
  return text;
}

std::set<std::string> list_warnings(const Report& report) {
  std::set<std::string> warnings;
  for (const Result& result : report.results) {
    if (result.warning.empty()) continue;
    warnings.insert(
        printable(fmt::format("{}/{}: {}", result.suite, result.case_name, result.warning)));
  }
  return warnings;
}

std::string describe_traits(const Backend& backend) {
  std::vector<std::string> traits;
  if (!backend.isa.empty()) traits.push_back(backend.isa);
  if (backend.emulated) traits.emplace_back("emulated: its times are not speed");
  for (const std::string& freedom : backend.declares) traits.push_back("declares " + freedom);
  return printable(fmt::to_string(fmt::join(traits, ", ")));
}

std::vector<std::string> describe_left_out(const Backend& backend) {
  std::vector<std::string> sentences;
  const auto add = [&](std::int64_t count, std::string_view why) {
    if (count == 0) return;
    sentences.push_back(printable(fmt::format("{} was not given {} case{}{}", backend.name, count,
                                              count == 1 ? "" : "s", why)));
  };
  add(backend.withheld, ", whose format it does not read");
  add(backend.count_out_of_scope(), " outside its scope: " + list_commonest(backend.out_of_scope));
  return sentences;
}

}  // namespace assay::reports
