#include "reports/results/results.h"

#include <algorithm>

#include "reports/results/tally.h"

namespace assay::reports {

std::string_view to_string(Status status) {
  constexpr std::string_view kNames[] = {"pass",  "inconclusive", "fail", "unsupported",
                                         "crash", "timeout",      "error"};
  return kNames[static_cast<int>(status)];
}

std::optional<Status> parse_status(std::string_view name) {
  for (const Status status : kStatuses) {
    if (to_string(status) == name) return status;
  }
  return std::nullopt;
}

bool Result::is_acceptable() const {
  return status == Status::kPass || (status == Status::kInconclusive && !strict) ||
         expected.has_value();
}

void Result::add_sentence(std::string_view sentence) {
  message.append(message.empty() ? "" : "\n").append(sentence);
}

void Backend::leave_out(std::string_view use, std::int64_t cases) {
  auto place = std::ranges::lower_bound(out_of_scope, use, {}, &LeftOut::use);
  if (place == out_of_scope.end() || place->use != use) {
    place = out_of_scope.insert(place, {std::string(use)});
  }
  place->cases += cases;
}

std::int64_t Backend::count_out_of_scope() const {
  std::int64_t total = 0;
  for (const LeftOut& part : out_of_scope) total += part.cases;
  return total;
}

bool Report::is_green() const {
  return complete && stale_expectations.empty() && find_idle_backend(*this) == nullptr &&
         std::all_of(results.begin(), results.end(),
                     [](const Result& result) { return result.is_acceptable(); });
}

std::string_view Report::outcome() const {
  return !complete ? "interrupted" : is_green() ? "passed" : "failed";
}

void Report::make_strict() {
  for (Result& result : results) result.strict = result.status == Status::kInconclusive;
}

std::map<std::string_view, std::string_view> Report::oracles() const {
  std::map<std::string_view, std::string_view> by_suite;
  for (const SuiteInfo& suite : suites) by_suite.emplace(suite.name, suite.oracle);
  return by_suite;
}

}  // namespace assay::reports
