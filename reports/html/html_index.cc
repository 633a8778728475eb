#include "reports/html/html_index.h"

#include <nlohmann/json.hpp>
#include <unordered_map>

#include "reports/results/tally.h"

namespace assay::reports {
namespace {

using IndexJson = nlohmann::ordered_json;

/// A longer message is listed and searched by its start.
constexpr std::size_t kMostIndexedBytes = 400;

/// Numbers distinct strings, so that the page parses each once.
struct StringTable {
  std::size_t number(const std::string& text) {
    const auto [entry, is_new] = numbers.try_emplace(text, strings.size());
    if (is_new) strings.push_back(text);
    return entry->second;
  }

  std::unordered_map<std::string, std::size_t> numbers;
  std::vector<std::string> strings;
};

/// The parameters that a search of the case's name would miss.
std::string unnamed_parameters(const Result& result) {
  std::string text;
  for (const auto& [name, value] : result.parameters) {
    const std::string pair = std::string(name).append("=").append(value);
    if (result.case_name.find(pair) == std::string::npos) text.append(pair).append(" ");
  }
  return text;
}

IndexJson index_row(const Result& result, StringTable& table) {
  IndexJson ops = IndexJson::array();
  for (const std::string& op : result.ops) ops.push_back(table.number(op));
  return IndexJson::array({table.number(result.suite), table.number(result.case_name),
                           table.number(result.backend),
                           table.number(std::string(to_string(result.status))),
                           table.number(result.message.substr(0, kMostIndexedBytes)),
                           table.number(unnamed_parameters(result)), result.time_ns.value_or(-1),
                           result.expected ? 1 : 0, std::move(ops)});
}

IndexJson index_tallies(std::span<const Tally> tallies) {
  IndexJson list = IndexJson::array();
  for (const Tally& tally : tallies) {
    IndexJson& json = list.emplace_back();
    for (const Status status : kStatuses) {
      json["counts"][std::string(to_string(status))] = tally.count(status);
    }
    json["total"] = tally.total();
    json["borrowed"] = tally.borrowed;
    json["expected"] = tally.expected;
    json["unacceptable"] = tally.unacceptable;
    json["time"] = tally.time_ns;
    json["speedUp"] = tally.speed_up().value_or(0);
  }
  return list;
}

void index_totals(const Report& report, IndexJson& index) {
  const Tallies tallies = tally(report);
  index["overall"] = index_tallies(tallies.overall);
  auto oracles = report.oracles();
  for (const auto& [name, row] : tallies.by_suite) {
    IndexJson& suite = index["suites"].emplace_back();
    suite["name"] = name;
    suite["tallies"] = index_tallies(row);
    suite["oracle"] = oracles[name];
  }
}

void index_run(const Report& report, IndexJson& index) {
  index["version"] = report.assay_version;
  index["started"] = report.started;
  index["duration"] = report.duration_s * 1e9;
  index["verdict"] = report.outcome();
  index["stale"] = report.stale_expectations;
  if (report.shard) index["shard"] = {report.shard->index, report.shard->count};
  for (const Machine& machine : report.machines) index["machines"].push_back(to_string(machine));
  for (const Backend& backend : report.backends) {
    index["backends"].push_back({{"name", backend.name},
                                 {"version", backend.version},
                                 {"isa", backend.isa},
                                 {"emulated", backend.emulated},
                                 {"declares", backend.declares},
                                 {"withheld", backend.withheld},
                                 {"outOfScope", backend.count_out_of_scope()}});
  }
}

}  // namespace

std::string render_html_index(const Report& report, std::span<const FailureGroup> groups,
                              std::size_t results_per_block) {
  IndexJson index;
  for (const char* list : {"machines", "backends", "suites", "groups"}) {
    index[list] = IndexJson::array();
  }
  index["resultsPerBlock"] = results_per_block;
  index["histogramLimits"] = kHistogramLimits;
  index_run(report, index);
  index_totals(report, index);
  for (const FailureGroup& group : groups) {
    index["groups"].push_back({{"suite", group.first().suite},
                               {"backend", group.first().backend},
                               {"status", to_string(group.first().status)},
                               {"count", group.results.size()},
                               {"total", group.case_count},
                               {"shared", describe_shared(group)}});
  }
  StringTable table;
  IndexJson rows = IndexJson::array();
  for (const Result& result : report.results) rows.push_back(index_row(result, table));
  index["strings"] = table.strings;
  index["rows"] = std::move(rows);
  return index.dump(-1, ' ', false, IndexJson::error_handler_t::replace);
}

}  // namespace assay::reports
