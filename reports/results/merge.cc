#include "reports/results/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <span>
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
                      return std::tie(x.name, x.version, x.declares, x.scope) ==
                             std::tie(y.name, y.version, y.declares, y.scope);
                    });
}

/// What a file of release 0.1 does not say cannot be checked.
void check_same_run(const NamedReport& a, const NamedReport& b) {
  const Shard &x = *a.second.shard, &y = *b.second.shard;
  if (x.cases.empty() || y.cases.empty()) return;
  if (x.cases != y.cases)
    refuse_merge("{} and {} ran different suites or filters", a.first, b.first);
  if (x.settings != y.settings) {
    refuse_merge("{} and {} were judged differently: {:?} and {:?}", a.first, b.first, x.settings,
                 y.settings);
  }
}

void check_same_contents(const std::vector<NamedReport>& shards) {
  std::map<std::string_view, std::pair<std::string_view, std::string_view>> first_seen;
  for (const auto& [name, report] : shards) {
    for (const SuiteInfo& suite : report.suites) {
      if (suite.checksum.empty()) continue;
      const auto& [checksum, file] =
          first_seen.try_emplace(suite.name, suite.checksum, name).first->second;
      if (checksum != suite.checksum) {
        refuse_merge("{} and {} ran different versions of the suite {}", file, name, suite.name);
      }
    }
  }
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
  for (const NamedReport& shard : shards) check_same_run(shards.front(), shard);
  check_same_contents(shards);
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

/// The entries that match a result in no shard.
std::vector<std::string> find_unmatched_everywhere(const std::vector<NamedReport>& shards) {
  std::vector<std::string> unmatched = shards.front().second.shard->unmatched_expectations;
  for (const auto& [name, report] : shards) {
    const std::vector<std::string>& own = report.shard->unmatched_expectations;
    const std::set<std::string_view> here(own.begin(), own.end());
    std::erase_if(unmatched, [&](const std::string& entry) { return !here.contains(entry); });
  }
  return unmatched;
}

void add_backend_shard(Backend& merged, const Backend& part) {
  merged.emulated |= part.emulated;
  merged.withheld += part.withheld;
  for (const auto& [use, cases] : part.out_of_scope) merged.leave_out(use, cases);
}

/// What the shards say of their run, as opposed to its results.
Report merge_circumstances(const std::vector<NamedReport>& shards) {
  const Report& first = shards.front().second;
  Report merged{.assay_version = first.assay_version,
                .started = first.started,
                .backends = first.backends,
                .stale_expectations = find_unmatched_everywhere(shards),
                .filtered = first.filtered};
  std::map<std::string_view, std::string_view> oracles;
  for (const auto& [name, shard] : shards) {
    merged.started = std::min(merged.started, shard.started);
    merged.duration_s = std::max(merged.duration_s, shard.duration_s);
    for (const Machine& machine : shard.machines) {
      if (std::count(merged.machines.begin(), merged.machines.end(), machine) == 0) {
        merged.machines.push_back(machine);
      }
    }
    for (std::size_t i = 0; i < shard.backends.size(); ++i) {
      if (&shard != &first) add_backend_shard(merged.backends[i], shard.backends[i]);
    }
    merged.stale_expectations.insert(merged.stale_expectations.end(),
                                     shard.stale_expectations.begin(),
                                     shard.stale_expectations.end());
    oracles.merge(shard.oracles());
  }
  for (const auto& [suite, oracle] : oracles) {
    merged.suites.push_back({std::string(suite), std::string(oracle)});
  }
  return merged;
}

/// Each backend has a result for each case that it was given.
std::int64_t count_cases(const NamedReport& shard) {
  const auto& [name, report] = shard;
  const std::int64_t backends = std::max<std::int64_t>(std::ssize(report.backends), 1);
  std::int64_t places = std::ssize(report.results);
  for (const Backend& backend : report.backends)
    places += backend.withheld + backend.count_out_of_scope();
  if (places % backends != 0) refuse_merge("{} has too few results for its backends", name);
  return places / backends;
}

/// Cases were dealt out in turn, so no shard has more than the one before, or two fewer.
void check_case_counts(const std::vector<NamedReport>& shards) {
  std::int64_t total = 0;
  for (const NamedReport& shard : shards) total += count_cases(shard);
  for (std::int64_t i = 0, count = std::ssize(shards); i < count; ++i) {
    if (count_cases(shards[i]) < (total - i + count - 1) / count) {
      refuse_merge("{} has too few results, so the shards ran different suites or filters",
                   shards[i].first);
    }
  }
}

/// Taking the cases back in turn restores their order.
std::vector<Result> take_results_in_turn(std::vector<NamedReport>& shards) {
  std::vector<std::span<Result>> left;
  for (auto& [name, shard] : shards) left.emplace_back(shard.results);
  std::vector<Result> results;
  while (!left.empty()) {
    for (std::span<Result>& rest : left) {
      const auto next_case = std::find_if(rest.begin(), rest.end(), [&](const Result& result) {
        return result.suite != rest[0].suite || result.case_name != rest[0].case_name;
      });
      std::move(rest.begin(), next_case, std::back_inserter(results));
      rest = {next_case, rest.end()};
    }
    std::erase_if(left, [](std::span<Result> rest) { return rest.empty(); });
  }
  return results;
}

/// Only a case that has no result can put the shards of one run out of step.
void restore_suite_order(Report& merged) {
  if (std::ranges::is_sorted(merged.results, {}, &Result::suite)) return;
  const auto was_given_all = [](const Backend& backend) {
    return backend.withheld == 0 && backend.out_of_scope.empty();
  };
  if (std::ranges::any_of(merged.backends, was_given_all)) {
    refuse_merge("the cases are out of turn, so the shards ran different suites or filters");
  }
  std::ranges::stable_sort(merged.results, {}, &Result::suite);
}

}  // namespace

Report merge_shards(std::vector<NamedReport> shards) {
  sort_and_check_shards(shards);
  check_case_counts(shards);
  Report merged = merge_circumstances(shards);
  merged.results = take_results_in_turn(shards);
  check_no_result_repeats(merged);
  restore_suite_order(merged);
  return merged;
}

}  // namespace assay::reports
