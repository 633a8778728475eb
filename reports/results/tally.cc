#include "reports/results/tally.h"

#include <algorithm>
#include <numeric>

namespace assay::reports {
namespace {

/// An output beyond its allowance passes only by its layers or by its order, and then its share
/// decided nothing.
double share_that_decided(const Result& pass) {
  double share = 0;
  for (const OutputResult& output : pass.outputs) {
    if (output.allowance_used <= 1) share = std::max(share, output.allowance_used);
  }
  return share;
}

void add_to_tally(Tally& tally, const Result& result, std::optional<std::int64_t> reference_ns) {
  ++tally.counts[static_cast<int>(result.status)];
  tally.borrowed += result.status == Status::kPass && result.fallback_nodes > 0;
  tally.expected += result.expected.has_value();
  tally.unacceptable += !result.is_acceptable();
  if (result.status == Status::kPass) {
    const double share = share_that_decided(result);
    tally.allowance_used = std::max(tally.allowance_used, share);
    tally.sum_of_shares += share;
  }
  tally.time_ns += static_cast<double>(result.time_ns.value_or(0));
  // A wrong answer earns no speed-up.
  if (result.status == Status::kPass && result.time_ns && reference_ns) {
    tally.shared_time_ns += static_cast<double>(*result.time_ns);
    tally.reference_time_ns += static_cast<double>(*reference_ns);
  }
}

}  // namespace

std::int64_t Tally::total() const {
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

std::optional<double> Tally::speed_up() const {
  if (shared_time_ns <= 0) return std::nullopt;
  return reference_time_ns / shared_time_ns;
}

const Backend* find_idle_backend(const Report& report) {
  if (!report.complete || (report.shard && report.shard->count > 1)) return nullptr;
  for (const Backend& backend : report.backends) {
    if (!backend.out_of_scope.empty() &&
        std::ranges::find(report.results, backend.name, &Result::backend) == report.results.end()) {
      return &backend;
    }
  }
  return nullptr;
}

Tallies tally(const Report& report) {
  std::map<std::string_view, std::size_t> columns;
  for (const Backend& backend : report.backends) columns.emplace(backend.name, columns.size());
  std::map<std::pair<std::string_view, std::string_view>, std::optional<std::int64_t>> reference_ns;
  for (const Result& result : report.results) {
    if (result.backend == "reference")
      reference_ns[{result.suite, result.case_name}] = result.time_ns;
  }

  Tallies tallies{.overall = std::vector<Tally>(report.backends.size())};
  for (const Result& result : report.results) {
    const std::size_t column = columns.at(result.backend);
    std::vector<Tally>& suite = tallies.by_suite[result.suite];
    suite.resize(report.backends.size());
    const auto baseline = result.backend == "reference"
                              ? std::nullopt
                              : reference_ns[{result.suite, result.case_name}];
    add_to_tally(suite[column], result, baseline);
    add_to_tally(tallies.overall[column], result, baseline);
  }
  return tallies;
}

}  // namespace assay::reports
