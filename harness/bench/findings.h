#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "backends/protocol/backend.h"
#include "harness/suites/case.h"
#include "harness/verdict/options.h"
#include "reports/results/results.h"

namespace assay::harness::bench {

struct Verdict {
  reports::Status status = reports::Status::kError;
  std::string message;
  /// False if a time-out or a crash may have had a part in it.
  bool is_repeatable = true;
};

/// What the reference has found out about one case, which for a large network takes longer than
/// the timing: its flops, and the verdict on each set of outputs.
class Findings {
 public:
  /// With a `folder`, they are kept there for later runs of the same case, options and release.
  /// `is_screened` sets apart those in which a failure may be only inconclusive.
  Findings(const Case& test, const JudgeOptions& options, bool is_screened,
           const std::optional<std::filesystem::path>& folder);

  /// Calls `count` unless they are known.
  double flops(const std::function<double()>& count);

  /// Null unless that backend has given these very bits before.
  const Verdict* find(const backends::BackendInfo& backend, std::span<const Tensor> outputs) const;
  void add(const backends::BackendInfo& backend, std::span<const Tensor> outputs, Verdict verdict);

 private:
  void load();
  void store() const;

  std::optional<std::filesystem::path> file_;
  std::optional<double> flops_;
  /// By the digest of the backend and its outputs.
  std::map<std::string, Verdict> verdicts_;
};

}  // namespace assay::harness::bench
