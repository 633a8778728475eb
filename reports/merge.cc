#include "reports/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <tuple>

namespace assay::reports {
namespace {

template <class... Args>
[[noreturn]] void refuse_merge(fmt::format_string<Args...> format, Args&&... args) {
  throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

bool have_same_backends(const Report& a, const Report& b) {
  return std::equal(a.backends.begin(), a.backends.end(), b.backends.begin(), b.backends.end(),
                    [](const Backend& x, const Backend& y) {
                      return std::tie(x.name, x.version, x.declares) ==
                             std::tie(y.name, y.version, y.declares);
                    });
}

void sort_and_check_shards(std::vector<NamedReport>& shards) {
  for (const auto& [name, report] : shards) {
    if (!report.shard) refuse_merge("{} is not from a run with --shard", name);
    if (!report.complete) refuse_merge("{} is from a run that was interrupted", name);
    const auto& [first_name, first] = shards.front();
    if (report.shard->count != first.shard->count || !have_same_backends(report, first)) {
      refuse_merge("{} and {} differ in their backends or their number of shards", first_name,
                   name);
    }
  }
  std::stable_sort(shards.begin(), shards.end(), [](const NamedReport& a, const NamedReport& b) {
    return a.second.shard->index < b.second.shard->index;
  });
  const int count = shards.front().second.shard->count;
  for (int i = 0; i < std::max<std::ptrdiff_t>(count, std::ssize(shards)); ++i) {
    const int index = i < std::ssize(shards) ? shards[i].second.shard->index : count;
    if (index < i || i >= count)
      refuse_merge("shard {}/{} is repeated, in {}", index, count, shards[i].first);
    if (index > i) refuse_merge("shard {}/{} is missing", i, count);
  }
}

void check_no_result_repeats(const Report& report) {
  std::set<std::tuple<std::string_view, std::string_view, std::string_view>> seen;
  for (const Result& result : report.results) {
    if (!seen.emplace(result.suite, result.case_name, result.backend).second) {
      refuse_merge("{}/{} is in two shards, so they ran different suites or filters", result.suite,
                   result.case_name);
    }
  }
}

/// Adds what `shard` says of its run, as opposed to its results.
void merge_circumstances(const Report& shard, Report& merged) {
  merged.started = std::min(merged.started, shard.started);
  merged.duration_s = std::max(merged.duration_s, shard.duration_s);
  for (const Machine& machine : shard.machines) {
    if (std::count(merged.machines.begin(), merged.machines.end(), machine) == 0) {
      merged.machines.push_back(machine);
    }
  }
  for (const SuiteInfo& suite : shard.suites) {
    const auto place =
        std::partition_point(merged.suites.begin(), merged.suites.end(),
                             [&](const SuiteInfo& other) { return other.name < suite.name; });
    if (place == merged.suites.end() || place->name != suite.name)
      merged.suites.insert(place, suite);
  }
}

}  // namespace

Report merge_shards(std::vector<NamedReport> shards) {
  sort_and_check_shards(shards);
  std::vector<std::vector<Result>> dealt;
  std::size_t total = 0;
  for (auto& [name, shard] : shards)
    total += dealt.emplace_back(std::exchange(shard.results, {})).size();

  Report merged = shards.front().second;
  merged.shard.reset();
  merged.stale_expectations.clear();
  for (const auto& [name, shard] : shards) {
    merge_circumstances(shard, merged);
    for (const std::string& entry : shard.stale_expectations)
      merged.stale_expectations.push_back(entry);
    for (std::size_t i = 0; i < shard.backends.size(); ++i)
      merged.backends[i].emulated |= shard.backends[i].emulated;
  }

  // Cases were dealt out in turn, so taking them back in turn restores their order.
  const std::size_t per_case = std::max<std::size_t>(merged.backends.size(), 1);
  for (std::size_t i = 0; i < total; ++i) {
    const std::size_t case_number = i / per_case;
    const std::size_t shard = case_number % dealt.size();
    const std::size_t position = case_number / dealt.size() * per_case + i % per_case;
    if (position >= dealt[shard].size()) {
      refuse_merge("{} has too few results, so the shards ran different suites or filters",
                   shards[shard].first);
    }
    merged.results.push_back(std::move(dealt[shard][position]));
  }
  check_no_result_repeats(merged);
  return merged;
}

}  // namespace assay::reports
