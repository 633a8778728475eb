#pragma once

#include <optional>
#include <string>

#include "harness/bench/findings.h"
#include "harness/bench/sampling.h"
#include "harness/run/roster.h"
#include "harness/verdict/judge.h"
#include "reports/speed/timings.h"

namespace assay::harness::bench {

/// What the contestants on one case share.
struct Contest {
  const Case& test;
  Judge& judge;
  Findings& findings;
  JudgeOptions options;
  reports::speed::Clock clock;
  /// Whether a backend stays in though its outputs are wrong.
  bool times_wrong_outputs = false;
};

/// One backend on one case, in a worker of its own, so that the peak memory is that case's. Once
/// anything goes wrong it is out, unless the contest spares it: it loses its times, and its methods
/// do nothing.
class Contestant {
 public:
  /// `contest` must outlive it.
  Contestant(const BackendSpec& spec, const Contest& contest);

  /// Compiles the case, runs it, and has the outputs judged.
  void start();
  /// Gives the time of a run.
  std::optional<double> warm_up(backends::Seconds least);
  void run_untimed() { run_batch(1); }
  void add_repetition(int runs);
  /// Has the outputs of one more run judged, since a backend may get only its first run right.
  void check_again();
  void profile(int runs);

  bool is_out() const { return is_out_; }
  /// Without the names of the case and the backend.
  reports::speed::Benchmark& result() { return result_; }

 private:
  backends::Outcome run(backends::RunCount count);
  std::optional<reports::speed::Repetition> run_batch(int runs);
  void judge(const backends::Outcome& outcome);
  Verdict ask_judge(const backends::Outcome& outcome);
  /// Keeps the worst verdict so far.
  void accept(const Verdict& verdict, bool has_run);

  const Contest& contest_;
  std::string command_;
  /// Absent for the reference.
  std::optional<backends::WorkerClient> worker_;
  reports::speed::Benchmark result_{.status = reports::Status::kPass};
  bool is_out_ = false;
};

}  // namespace assay::harness::bench
