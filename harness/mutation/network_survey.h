#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/mutation/fault.h"
#include "harness/verdict/judge.h"

namespace assay::mutation {

/// What the verdict makes of whole networks with a fault in one layer, in float32 and under `fp16`.
class NetworkSurvey {
 public:
  /// The suite whose cases it takes.
  static constexpr std::string_view kSuite = "networks";

  struct Counts {
    int mutants = 0;
    int caught = 0;
    /// Those whose outputs alone fail.
    int caught_by_outputs = 0;
  };

  void add(const harness::Case& test, const std::string& name, harness::Judge& judge,
           std::span<const Fault* const> faults);

  /// Prints a Markdown table.
  void print() const;
  /// Faults that survived, and honest backends that did not pass.
  const std::vector<std::string>& shortfalls() const { return shortfalls_; }

 private:
  /// By network and storage.
  std::map<std::string, Counts> counts_;
  std::vector<std::string> shortfalls_;
};

}  // namespace assay::mutation
