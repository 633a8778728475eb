#include "reports/support/support_json.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "reports/support/support_table.h"

namespace assay::reports {
namespace {

using SupportJson = nlohmann::ordered_json;

constexpr int kSupportFormat = 1;

std::string json_text(const SupportJson& json) {
  return json.dump(-1, ' ', false, SupportJson::error_handler_t::replace);
}

SupportJson to_support_json(const Shortfall& shortfall) {
  SupportJson json = {{"outcome", to_string(shortfall.outcome)},
                      {"cases", shortfall.case_count},
                      {"example", shortfall.example}};
  for (const Condition& condition : shortfall.conditions) {
    SupportJson& entry = json["conditions"].emplace_back();
    for (const auto& [name, value] : condition.values) {
      entry["values"].push_back({{"name", name}, {"value", value}});
    }
    entry["cases"] = condition.case_count;
  }
  if (!shortfall.conditions.empty()) json["summary"] = describe_conditions(shortfall);
  return json;
}

SupportJson to_support_json(const SupportCell& cell) {
  SupportJson json = {{"op", cell.op},
                      {"dtype", cell.dtype},
                      {"support", to_string(cell.support)},
                      {"passes", cell.pass_count},
                      {"shortfalls", SupportJson::array()}};
  for (const Shortfall& shortfall : cell.shortfalls) {
    json["shortfalls"].push_back(to_support_json(shortfall));
  }
  return json;
}

SupportJson to_support_json(const Combination& combination) {
  return {{"ops", combination.ops}, {"shortfall", to_support_json(combination.shortfall)}};
}

template <class T>
std::string json_lines(const std::vector<T>& items) {
  std::vector<std::string> lines;
  for (const T& item : items) lines.push_back("\n" + json_text(to_support_json(item)));
  return fmt::format("[{}\n]", fmt::join(lines, ","));
}

}  // namespace

std::string render_support_json(const Report& report) {
  std::vector<std::string> backends;
  for (const SupportTable& table : tabulate_support(report)) {
    backends.push_back(fmt::format(
        "{{\n\"name\": {},\n\"version\": {},\n\"dtypes\": {},\n\"cells\": {},\n"
        "\"combinations\": {},\n\"undecided\": {}\n}}",
        json_text(table.backend), json_text(table.version), json_text(table.dtypes),
        json_lines(table.cells), json_lines(table.combinations), json_text(table.undecided)));
  }
  return fmt::format(
      "{{\n\"format\": {},\n\"assay_version\": {},\n\"complete\": {},\n\"backends\": [{}]\n}}\n",
      kSupportFormat, json_text(report.assay_version), report.complete && !report.shard,
      fmt::join(backends, ", "));
}

}  // namespace assay::reports
