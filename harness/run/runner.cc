#include "harness/run/runner.h"

#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "backends/protocol/stopwatch.h"

namespace assay::harness {
namespace {

constexpr std::chrono::milliseconds kProgressInterval{100};

/// What the threads share.
class CaseQueue {
 public:
  explicit CaseQueue(std::span<const Selected> cases)
      : cases_(cases.begin(), cases.end()),
        results_(cases.size()),
        progress_{.case_count = cases.size()} {}

  void work(CaseRunner runner) try {
    std::unique_lock lock(mutex_);
    while (!closed_ && next_ < cases_.size()) {
      const std::size_t i = next_++;
      lock.unlock();
      CaseResults found = runner.run(cases_[i]);
      lock.lock();
      for (const reports::Result& result : found.results)
        progress_.failures += !result.is_acceptable();
      results_[i] = std::move(found);
      if (++progress_.cases_done == cases_.size()) finished_.notify_one();
    }
  } catch (const std::exception& error) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(closed_, true)) progress_.stop_reason = error.what();
  }

  Progress wait_briefly() {
    std::unique_lock lock(mutex_);
    finished_.wait_for(lock, kProgressInterval,
                       [&] { return progress_.cases_done == cases_.size(); });
    return progress_;
  }

  /// Hands out no more cases, and moves the results so far into `report`.
  void close(reports::Report& report) {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    report.complete = progress_.cases_done == cases_.size();
    report.results.reserve(progress_.cases_done * report.backends.size());
    for (CaseResults& found : results_) {
      std::ranges::move(found.results, std::back_inserter(report.results));
      for (const auto& [backend, use] : found.out_of_scope) report.backends[backend].leave_out(use);
      found = CaseResults();
    }
  }

 private:
  const std::vector<Selected> cases_;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::vector<CaseResults> results_;
  Progress progress_;
  std::size_t next_ = 0;
  bool closed_ = false;
};

std::vector<reports::SuiteInfo> list_suites(std::span<const Selected> cases) {
  std::vector<reports::SuiteInfo> suites;
  for (const Selected& selected : cases) {
    if (suites.empty() || suites.back().name != selected.suite->name) {
      suites.push_back({selected.suite->name, selected.suite->oracle, selected.suite->checksum});
    }
  }
  return suites;
}

}  // namespace

reports::Report run_cases(std::span<const Selected> whole, const reports::Shard& shard,
                          const std::vector<BackendSpec>& backends, const RunSettings& settings,
                          int jobs, const ProgressObserver& observe) {
  const backends::Stopwatch stopwatch;
  const std::vector<Selected> cases = take_shard(whole, shard);
  Roster first(backends, settings.judge.timeout);
  reports::Report report{.assay_version = ASSAY_VERSION,
                         .started = reports::current_time(),
                         .machines = {reports::this_machine()},
                         .backends = first.start_for(cases, whole),
                         .suites = list_suites(cases)};

  const auto queue = std::make_shared<CaseQueue>(cases);
  const std::vector<BackendSpec> introduced = first.specs();
  std::vector<std::thread> threads;
  observe({.case_count = cases.size()});
  threads.emplace_back(&CaseQueue::work, queue, CaseRunner(std::move(first), settings));
  try {
    while (threads.size() < std::min<std::size_t>(jobs, cases.size())) {
      threads.emplace_back(&CaseQueue::work, queue,
                           CaseRunner(Roster(introduced, settings.judge.timeout), settings));
    }
  } catch (const std::system_error&) {  // The threads that did start take all the cases.
  }

  Progress progress;
  do {
    progress = queue->wait_briefly();
  } while (observe(progress) && progress.cases_done < progress.case_count &&
           progress.stop_reason.empty());

  queue->close(report);
  report.duration_s = static_cast<double>(stopwatch.elapsed_ns()) / 1e9;
  for (std::thread& thread : threads) report.complete ? thread.join() : thread.detach();
  return report;
}

}  // namespace assay::harness
