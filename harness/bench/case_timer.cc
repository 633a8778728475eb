#include "harness/bench/case_timer.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <thread>

#include "backends/protocol/stopwatch.h"
#include "base/resources.h"
#include "harness/bench/flops.h"
#include "optimized_kernels/microkernels/f32/gemm.h"
#include "reference_kernels/quantized/recipe.h"

namespace assay::harness::bench {
namespace {

using reports::speed::Benchmark;

/// A run that is longer hardly feels what the backend before it left in the caches.
constexpr double kLongRunNs = 20e6;
/// Thread pools spin for a while after a run, on the cores that the next backend needs.
constexpr std::chrono::milliseconds kTimeToStopSpinning{100};

/// The best of a few tries, since a core that was idle takes a while to reach its full speed.
double measure_core_peak(reports::speed::Clock clock, optimized::Isa isa) {
  constexpr int kTries = 4;
  constexpr std::int64_t kRounds = 100'000;  // Well under a millisecond.
  double best = 0;
  for (int i = 0; i < kTries; ++i) {
    const backends::Stopwatch stopwatch;
    const std::int64_t flops = optimized::f32::gemm_kernel(isa).fma_peak(kRounds);
    const std::int64_t ns =
        clock == reports::speed::Clock::kWall ? stopwatch.elapsed_ns() : stopwatch.cpu_ns();
    best = std::max(best, 1e9 * static_cast<double>(flops) / static_cast<double>(ns));
  }
  return best;
}

/// Backends of like speed get the same number, so that what starting a batch costs is shared out
/// over as many runs for each.
int runs_per_repetition(double run_ns, double fastest_ns, backends::Seconds repetition_time) {
  const double nominal_ns = run_ns < 2 * fastest_ns ? fastest_ns : run_ns;
  return static_cast<int>(std::min(std::ceil(repetition_time.count() * 1e9 / nominal_ns), 1e9));
}

}  // namespace

std::vector<Benchmark> CaseTimer::time(const Selected& selected,
                                       std::span<const BackendSpec> candidates) {
  std::vector<BackendSpec> backends;
  for (const BackendSpec& spec : candidates) {
    if (spec.reads(selected.entry->format)) backends.push_back(spec);
  }
  if (backends.empty()) return {};

  std::vector<Benchmark> benchmarks;
  try {
    benchmarks = time_contestants(selected, backends);
  } catch (const std::exception& error) {
    benchmarks.assign(backends.size(), {.status = reports::Status::kError,
                                        .message = describe(selected) + ": " + error.what()});
  }
  for (std::size_t i = 0; i < benchmarks.size(); ++i) {
    benchmarks[i].case_name = selected.full_name();
    benchmarks[i].backend = backends[i].name;
  }
  return benchmarks;
}

std::vector<Benchmark> CaseTimer::time_contestants(const Selected& selected,
                                                   std::span<const BackendSpec> backends) {
  Case test = load_case(selected);
  if (test.expect_error) return {};
  test.job.threads = run_.threads;
  Judge judge(test, run_.judge);
  Findings& findings = findings_
                           .try_emplace(selected.entry, test, run_.judge,
                                        timing_.times_wrong_outputs, timing_.verdict_folder)
                           .first->second;
  const double flops = findings.flops([&] {
    if (judge.interpreter() == nullptr) return 0.0;
    return count_flops(*judge.interpreter(), test.job.inputs,
                       backends::deadline_after(run_.judge.timeout));
  });

  const Contest contest{test,       judge,         findings,
                        run_.judge, timing_.clock, timing_.times_wrong_outputs};
  std::vector<Contestant> contestants;
  for (const BackendSpec& spec : backends) contestants.emplace_back(spec, contest);
  // The order in which workers allocate decides whose memory is the faster.
  for (const std::size_t i : shuffled_indices(contestants.size())) contestants[i].start();
  // The peak of float multiply-adds says nothing of integer ones.
  const bool has_peak = flops > 0 && judge.interpreter() != nullptr &&
                        !reference::is_quantized(judge.interpreter()->graph());
  const double peak = run_rounds(contestants, has_peak);

  std::vector<Benchmark> benchmarks;
  for (Contestant& contestant : contestants) {
    contestant.check_again();
    if (timing_.profile) contestant.profile(timing_.repetitions);
    Benchmark& benchmark = benchmarks.emplace_back(std::move(contestant.result()));
    benchmark.flops = flops;
    benchmark.peak_flops_per_second = peak;
  }
  return benchmarks;
}

std::vector<std::size_t> CaseTimer::shuffled_indices(std::size_t count) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), order_source_);
  return order;
}

double CaseTimer::run_rounds(std::span<Contestant> contestants, bool measure_peak) {
  std::vector<double> run_ns;
  for (Contestant& contestant : contestants) {
    run_ns.push_back(contestant.warm_up(timing_.repetition_time).value_or(INFINITY));
  }
  const double fastest_ns = *std::min_element(run_ns.begin(), run_ns.end());
  const bool lets_threads_settle = run_.threads > 1 && contestants.size() > 1;

  double core_peak = 0;
  for (int round = 0; round < timing_.repetitions; ++round) {
    if (measure_peak)
      core_peak = std::max(core_peak, measure_core_peak(timing_.clock, timing_.isa));
    // A fixed order could fall in step with something periodic.
    for (const std::size_t i : shuffled_indices(contestants.size())) {
      if (contestants[i].is_out()) continue;
      if (fastest_ns < kLongRunNs || run_.threads > 1) contestants[i].run_untimed();
      contestants[i].add_repetition(
          runs_per_repetition(run_ns[i], fastest_ns, timing_.repetition_time));
      if (lets_threads_settle) std::this_thread::sleep_for(kTimeToStopSpinning);
    }
  }
  // CPU time adds up over the threads, so by that clock more cores do not raise the peak.
  const int cores =
      timing_.clock == reports::speed::Clock::kCpu ? 1 : std::min(run_.threads, usable_cores());
  return core_peak * cores;
}

}  // namespace assay::harness::bench
