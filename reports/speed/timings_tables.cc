#include "reports/speed/timings_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "reports/render/phrases.h"
#include "reports/render/text.h"
#include "reports/speed/statistics.h"

namespace assay::reports::speed {
namespace {

using Row = std::vector<std::string>;

/// The ratios of each backend's times to those of one, the subject.
class Ratios {
 public:
  explicit Ratios(const Timings& timings) : timings_(timings) {
    for (const Backend& backend : timings.backends) {
      const bool is_yardstick = backend.name == "reference" || backend.name == timings.baseline;
      if (subject_.empty() && !is_yardstick && !backend.emulated) subject_ = backend.name;
    }
    for (const Benchmark& benchmark : timings.benchmarks) {
      if (benchmark.backend == subject_ && benchmark.counts()) {
        subject_ns_[benchmark.case_name] = median(benchmark.times_ns(timings.clock));
      }
    }
  }

  std::optional<double> of(const Benchmark& benchmark) const {
    const auto subject = subject_ns_.find(benchmark.case_name);
    if (subject == subject_ns_.end() || !benchmark.is_timed() ||
        timings_.find_backend(benchmark.backend)->emulated) {
      return std::nullopt;
    }
    return median(benchmark.times_ns(timings_.clock)) / subject->second;
  }

  Table summarize() const {
    std::map<std::string, ByCase> by_backend;
    ByCase fastest, fastest_of_all;
    for (const Benchmark& benchmark : timings_.benchmarks) {
      const std::optional<double> ratio = of(benchmark);
      if (!ratio || benchmark.backend == subject_) continue;
      keep_least(fastest_of_all, benchmark.case_name, *ratio);
      if (!benchmark.counts()) continue;
      by_backend[benchmark.backend][benchmark.case_name] = *ratio;
      keep_least(fastest, benchmark.case_name, *ratio);
    }
    if (by_backend.empty()) return {};
    Table rows = {{fmt::format("speed-up of {} over", printable(subject_)), "lowest on", "lowest",
                   "geometric mean", "cases"}};
    for (const auto& [backend, ratios] : by_backend) rows.push_back(mean_row(backend, ratios));
    if (by_backend.size() > 1) rows.push_back(mean_row("the fastest on each case", fastest));
    if (fastest_of_all != fastest)
      rows.push_back(mean_row("the fastest, counted or not", fastest_of_all));
    return rows;
  }

 private:
  using ByCase = std::map<std::string, double>;

  static void keep_least(ByCase& by_case, const std::string& name, double ratio) {
    double& least = by_case.try_emplace(name, ratio).first->second;
    least = std::min(least, ratio);
  }

  static Row mean_row(std::string_view label, const ByCase& by_case) {
    std::vector<double> ratios;
    for (const auto& entry : by_case) ratios.push_back(entry.second);
    const auto lowest = std::min_element(ratios.begin(), ratios.end());
    return {printable(label), printable(std::next(by_case.begin(), lowest - ratios.begin())->first),
            fmt::format("{:.2f}x", *lowest), fmt::format("{:.2f}x", geometric_mean(ratios)),
            std::to_string(ratios.size())};
  }

  const Timings& timings_;
  std::string subject_;
  ByCase subject_ns_;
};

/// A dash for zero, which stands for a figure that does not apply.
std::string figure(fmt::format_string<const double&> format, const double value) {
  return value > 0 ? fmt::format(format, value) : "-";
}

Row figures_of(const Benchmark& benchmark, const Timings& timings, const Ratios& ratios) {
  if (!benchmark.is_timed()) return {std::string(to_string(benchmark.status))};
  const bool emulated = timings.find_backend(benchmark.backend)->emulated;
  const std::vector<double> times = benchmark.times_ns(timings.clock);
  const double rate = emulated ? 0 : benchmark.flops / median(times) * 1e9;
  const double peak = benchmark.peak_flops_per_second;
  const auto compile_ns = static_cast<double>(benchmark.compile_time_ns);
  const double ratio = ratios.of(benchmark).value_or(0);
  const std::string ratio_text =
      benchmark.counts() ? figure("{:.2f}x", ratio) : figure("({:.2f}x)", ratio);
  return {format_duration(median(times)),
          fmt::format("{:.1f}%", 100 * spread(times)),
          emulated ? "emulated" : ratio_text,
          figure("{:.1f}", rate / 1e9),
          figure("{:.0f}%", peak > 0 ? 100 * rate / peak : 0),
          compile_ns > 0 ? format_duration(compile_ns) : "-",
          figure("{:.0f} MB", static_cast<double>(benchmark.peak_memory_bytes) / 1e6)};
}

std::string describe_conditions(const Timings& timings) {
  const Conditions& conditions = timings.conditions;
  std::string line = fmt::format(
      "{}, {} cores; {} time with --threads {}", printable(conditions.cpu_model),
      conditions.cpu_count, timings.clock == Clock::kWall ? "wall" : "CPU", conditions.threads);
  std::vector<double> peaks;
  for (const Benchmark& benchmark : timings.benchmarks) {
    if (benchmark.peak_flops_per_second > 0) peaks.push_back(benchmark.peak_flops_per_second);
  }
  if (!peaks.empty()) line += fmt::format("; FMA peak {:.1f} GFLOP/s", median(peaks) / 1e9);
  return line;
}

Table tabulate_times(const Timings& timings, const Ratios& ratios) {
  Table rows = {
      {"case", "backend", "median", "spread", "ratio", "GFLOP/s", "of peak", "compile", "memory"}};
  std::string_view last_case;
  for (const Benchmark& benchmark : timings.benchmarks) {
    Row row = figures_of(benchmark, timings, ratios);
    row.insert(row.begin(), {benchmark.case_name == last_case ? "" : printable(benchmark.case_name),
                             printable(benchmark.backend)});
    rows.push_back(std::move(row));
    last_case = benchmark.case_name;
  }
  return rows;
}

std::vector<std::string> list_remarks(const Timings& timings) {
  std::vector<std::string> remarks;
  for (const Benchmark& benchmark : timings.benchmarks) {
    const std::string name = printable(benchmark.name());
    if (benchmark.status != Status::kPass) {
      remarks.push_back(fmt::format("{}: {}{}: {}", name, to_string(benchmark.status),
                                    benchmark.is_timed() ? ", so its time is not counted" : "",
                                    printable(benchmark.message)));
    } else if (benchmark.fallback_nodes > 0) {
      remarks.push_back(
          fmt::format("{}: {} nodes ran on another runtime", name, benchmark.fallback_nodes));
    }
  }
  for (const Backend& backend : timings.backends) {
    std::ranges::move(describe_left_out(backend), std::back_inserter(remarks));
  }
  return remarks;
}

Table tabulate_steps(const Benchmark& benchmark) {
  double total_ns = 0;
  for (const StepTime& step : benchmark.steps) total_ns += static_cast<double>(step.time_ns);
  const auto row = [&](std::string_view name, std::string_view op, double time_ns) -> Row {
    return {printable(name), printable(op), format_duration(time_ns),
            fmt::format("{:.1f}%", 100 * time_ns / std::max(total_ns, 1.0))};
  };

  Table rows = {{"step", "op", "median", "share"}};
  std::map<std::string, double> by_op;
  for (const StepTime& step : benchmark.steps) {
    const auto time_ns = static_cast<double>(step.time_ns);
    rows.push_back(row(step.name, step.op, time_ns));
    by_op[step.op.substr(0, step.op.find_first_of(" +"))] += time_ns;
  }
  std::multimap<double, std::string, std::greater<>> slowest_first;
  for (const auto& [op, time_ns] : by_op) slowest_first.emplace(time_ns, op);
  for (const auto& [time_ns, op] : slowest_first) rows.push_back(row("(every)", op, time_ns));
  return rows;
}

void add_changes(const Timings& timings, TimingsTables& tables) {
  Table& rows = tables.changes;
  int regressions = 0;
  for (const Change& change : timings.changes) {
    if (change.verdict == Change::Verdict::kNoSlower) continue;
    const bool regressed = change.verdict == Change::Verdict::kRegression;
    regressions += regressed;
    rows.push_back({regressed ? "REGRESSION" : "unconfirmed", printable(change.name),
                    fmt::format("{:+.1f}%", 100 * (change.ratio - 1)),
                    fmt::format("p = {:.2g}", change.p)});
  }
  tables.against_baseline =
      fmt::format("Against {}: {} compared, {} measured again, {} regressed",
                  printable(timings.baseline), timings.changes.size(), rows.size(), regressions);
  if (!rows.empty()) rows.insert(rows.begin(), {"verdict", "benchmark", "change", "chance"});
}

}  // namespace

TimingsTables tabulate_timings(const Timings& timings) {
  const Ratios ratios(timings);
  TimingsTables tables{describe_conditions(timings), tabulate_times(timings, ratios),
                       list_remarks(timings), ratios.summarize()};
  if (!timings.baseline.empty()) add_changes(timings, tables);
  for (const Benchmark& benchmark : timings.benchmarks) {
    if (benchmark.steps.empty()) continue;
    tables.profiles.push_back({printable(benchmark.name()), tabulate_steps(benchmark)});
  }
  return tables;
}

}  // namespace assay::reports::speed
