#include "reports/results/failure_groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

namespace assay::reports {
namespace {

using ResultList = std::vector<const Result*>;

std::int64_t count_having(const ResultList& results, const Parameters& values) {
  return std::count_if(results.begin(), results.end(), [&](const Result* result) {
    return std::all_of(values.begin(), values.end(), [&](const auto& value) {
      return std::count(result->parameters.begin(), result->parameters.end(), value) > 0;
    });
  });
}

}  // namespace

FailureGroup make_group(ResultList results, const ResultList& cases) {
  FailureGroup group{.results = std::move(results), .case_count = std::ssize(cases)};
  const std::int64_t size = std::ssize(group.results);
  if (size < 2) return group;
  for (const auto& value : group.first().parameters) {
    if (count_having(group.results, {value}) == size &&
        count_having(cases, {value}) < group.case_count) {
      group.shared.push_back(value);
    }
  }
  if (!group.shared.empty()) group.lookalikes = count_having(cases, group.shared) - size;
  return group;
}

std::vector<FailureGroup> group_failures(const Report& report) {
  std::map<std::pair<std::string_view, std::string_view>, ResultList> by_suite_and_backend;
  for (const Result& result : report.results) {
    by_suite_and_backend[{result.suite, result.backend}].push_back(&result);
  }
  std::vector<FailureGroup> groups;
  for (const auto& [names, suite] : by_suite_and_backend) {
    for (const Status status : kStatuses) {
      if (status == Status::kPass) continue;
      ResultList results;
      for (const Result* result : suite) {
        if (result->status == status && !result->expected) results.push_back(result);
      }
      if (!results.empty()) groups.push_back(make_group(std::move(results), suite));
    }
  }
  return groups;
}

std::string describe_shared(const FailureGroup& group) {
  if (group.shared.empty()) return "";
  std::string text = fmt::format("all {} have ", group.results.size());
  for (std::size_t i = 0; i < group.shared.size(); ++i) {
    if (i > 0) text += i + 1 == group.shared.size() ? " and " : ", ";
    text += fmt::format("{}={}", group.shared[i].first, group.shared[i].second);
  }
  if (group.lookalikes == 0) return text + ", and no other case does";
  if (group.lookalikes == 1) return text + ", as does 1 other case";
  return text + fmt::format(", as do {} other cases", group.lookalikes);
}

std::set<const Result*> sample_failures(std::span<const FailureGroup> groups, std::size_t count) {
  std::vector<std::tuple<bool, std::size_t, const Result*>> queue;
  for (const FailureGroup& group : groups) {
    for (std::size_t turn = 0; turn < group.results.size(); ++turn) {
      queue.emplace_back(group.first().is_acceptable(), turn, group.results[turn]);
    }
  }
  std::sort(queue.begin(), queue.end());
  queue.resize(std::min(queue.size(), count));
  std::set<const Result*> sample;
  for (const auto& entry : queue) sample.insert(std::get<const Result*>(entry));
  return sample;
}

}  // namespace assay::reports
