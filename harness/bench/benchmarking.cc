#include "harness/bench/benchmarking.h"

#include <sys/utsname.h>

#include "base/fail.h"
#include "optimized_kernels/cpu/isa.h"

namespace assay::harness::bench {
namespace {

/// Whether the peak of this machine says anything of the backend, as far as one can tell.
bool seems_local(const reports::Backend& backend, optimized::Isa isa) {
  utsname system{};
  uname(&system);
  return !backend.emulated && (backend.isa == isa_name(isa) || backend.isa == system.machine ||
                               backend.name == "reference");
}

/// The backends that are to be given the case. It counts the case for those that are not.
std::vector<BackendSpec> keep_to_scopes(const Selected& selected,
                                        const std::vector<BackendSpec>& backends,
                                        reports::speed::Timings& timings) {
  const auto has_scope = [](const BackendSpec& spec) { return spec.scope.has_value(); };
  if (std::ranges::none_of(backends, has_scope)) return backends;
  Case test;
  try {
    test = load_case(selected);
  } catch (const std::exception&) {
    return backends;  // The timer reports a broken case.
  }
  std::vector<BackendSpec> given;
  for (std::size_t i = 0; i < backends.size(); ++i) {
    if (!backends[i].reads(selected.entry->format)) continue;
    if (const std::optional<std::string> outside = backends[i].find_outside(test)) {
      timings.backends[i].leave_out(*outside);
    } else {
      given.push_back(backends[i]);
    }
  }
  return given;
}

}  // namespace

reports::speed::Timings run_benchmarks(std::span<const Selected> cases,
                                       std::vector<BackendSpec> backends,
                                       const BenchSettings& settings,
                                       const BenchObserver& observe) {
  reports::speed::Timings timings = begin_timings(settings.run.threads, settings.timing.clock);
  {
    Roster roster(backends, settings.run.judge.timeout);
    timings.backends = roster.start_for(cases, cases);
    backends = roster.specs();
  }
  std::optional<Baseline> baseline;
  if (settings.baseline.file || settings.baseline.backend) {
    baseline.emplace(settings.baseline, timings, cases, settings.timing.repetitions);
  }

  CaseTimer timer(settings.run, settings.timing);
  Progress progress{.case_count = cases.size()};
  for (const Selected& selected : cases) {
    observe(progress, timings);
    const std::vector<BackendSpec> given = keep_to_scopes(selected, backends, timings);
    for (reports::speed::Benchmark& benchmark : timer.time(selected, given)) {
      if (!seems_local(*timings.find_backend(benchmark.backend), settings.timing.isa)) {
        benchmark.peak_flops_per_second = 0;
      }
      progress.failures += !benchmark.is_timed();
      timings.benchmarks.push_back(std::move(benchmark));
    }
    ++progress.cases_done;
  }
  observe(progress, timings);
  for (const reports::Backend& backend : timings.backends) {
    if (backend.count_out_of_scope() + backend.withheld == std::ssize(cases)) {
      bad_input("{} has no selected case in its scope", backend.name);
    }
  }
  if (timings.benchmarks.empty()) bad_input("every case expects an error, so none can be timed");

  if (baseline) baseline->compare(timings, cases, backends, timer);
  return timings;
}

}  // namespace assay::harness::bench
