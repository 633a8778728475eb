#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/run/host_blame.h"
#include "harness/run/roster.h"
#include "harness/suites/selection.h"
#include "harness/verdict/judge.h"

namespace assay::harness {

struct RunSettings {
  /// The flags that `run` and `explain` share and that differ from the defaults, each after a
  /// space.
  std::string flags() const;
  /// The flags of `run` that decide how results are judged, likewise.
  std::string verdict_flags() const;

  JudgeOptions judge;
  /// For each backend.
  int threads = 1;
  /// How often a worker runs each compiled graph. Every run must give the same bits.
  int repeat = 1;
  /// Whether a backend may leave nodes to another runtime.
  bool allow_fallback = true;
  /// How the user called `assay`, for the commands that results suggest.
  std::string program = "assay";
  /// The file of --scope, likewise.
  std::string scope_file;
};

/// What came of one case. A backend that does not read its format is in neither list.
struct CaseResults {
  std::vector<reports::Result> results;
  /// Each backend whose scope it is outside of, by its place in the roster, with the reason.
  std::vector<std::pair<std::size_t, std::string>> out_of_scope;
};

/// Takes one case at a time through every backend of a roster.
class CaseRunner {
 public:
  CaseRunner(Roster roster, RunSettings settings)
      : roster_(std::move(roster)), settings_(std::move(settings)) {}

  CaseResults run(const Selected& selected);

 private:
  std::vector<Case> load(const Selected& selected);
  std::vector<reports::Result> run_examples(std::vector<Case> examples,
                                            std::span<const std::size_t> readers);
  Attempt run_worker(backends::WorkerClient& worker, const Case& test, Judge& judge) const;
  std::string rerun_command(const Selected& selected, const BackendSpec& spec) const;
  std::string explain_command(const Selected& selected, const BackendSpec& spec) const;

  Roster roster_;
  RunSettings settings_;
  const Suite* open_suite_ = nullptr;
  std::unique_ptr<Archive> archive_;
};

}  // namespace assay::harness
