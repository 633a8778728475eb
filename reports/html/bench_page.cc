#include <algorithm>
#include <nlohmann/json.hpp>

#include "reports/html/embedding.h"
#include "reports/html/html.h"
#include "reports/html_page.h"
#include "reports/speed/statistics.h"
#include "reports/speed/timings_tables.h"
#include "reports/speed/timings_text.h"

namespace assay::reports {
namespace {

using BenchJson = nlohmann::json;

/// Words for the heading, and the class that colors them.
std::pair<const char*, const char*> bench_verdict(const speed::Timings& timings) {
  if (!timings.complete) return {"interrupted", "interrupted"};
  if (timings.has_regression()) return {"slower than the baseline", "failed"};
  if (timings.has_failure()) return {"some cases failed", "failed"};
  return {timings.changes.empty() ? "timed" : "no regression", "passed"};
}

/// For each case, pairs of a backend and its time. A case's benchmarks are neighbours.
BenchJson list_medians(const speed::Timings& timings) {
  BenchJson cases = BenchJson::array();
  for (const speed::Benchmark& benchmark : timings.benchmarks) {
    if (!benchmark.counts()) continue;
    if (cases.empty() || cases.back()[0] != benchmark.case_name) {
      cases.push_back(BenchJson::array({benchmark.case_name, BenchJson::array()}));
    }
    const double time = std::max(speed::median(benchmark.times_ns(timings.clock)), 1.0);
    cases.back()[1].push_back(BenchJson::array({benchmark.backend, time}));
  }
  return cases;
}

}  // namespace

std::string render_bench_html(const speed::Timings& timings) {
  const speed::TimingsTables tables = speed::tabulate_timings(timings);
  const auto [verdict, tone] = bench_verdict(timings);
  BenchJson bench = {{"verdict", verdict},
                     {"tone", tone},
                     {"date", timings.date},
                     {"conditions", tables.conditions},
                     {"againstBaseline", tables.against_baseline},
                     {"medians", list_medians(timings)},
                     {"backends", BenchJson::array()},
                     {"profiles", BenchJson::array()}};
  bench["remarks"] = tables.remarks;
  bench["changes"] = tables.changes;
  bench["speedUps"] = tables.speed_ups;
  bench["times"] = tables.times;
  for (const Backend& backend : timings.backends) {
    bench["backends"].push_back({{"name", backend.name}, {"emulated", backend.emulated}});
  }
  for (const speed::Profile& profile : tables.profiles) {
    bench["profiles"].push_back(BenchJson::array({profile.benchmark, profile.steps}));
  }
  const std::string json = bench.dump(-1, ' ', false, BenchJson::error_handler_t::replace);
  return with_data(kBenchPage,
                   plain_block(speed::render_timings_text(timings)) + data_block("bench", json));
}

}  // namespace assay::reports
