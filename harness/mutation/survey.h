#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "harness/mutation/builtin_tile_survey.h"
#include "harness/mutation/fault.h"
#include "harness/mutation/network_survey.h"
#include "harness/mutation/quantized_survey.h"
#include "harness/suites/suite.h"

namespace assay::mutation {

/// How many runs there were, and how many each rule rejects.
struct Rejections {
  void operator+=(const Rejections& other);

  int runs = 0;
  int assay = 0;
  int tflite = 0;
  int onnx = 0;
};

/// One fault in one op.
struct Mutant {
  /// Over the cases whose outputs it changes. A run that it turns into an error is left out, since
  /// that says nothing of a rule or of a case's values.
  Rejections rejections;
  /// The suites that catch it under Assay's rule.
  std::set<std::string> suites;
};

struct FaultRecord {
  const Fault* fault;
  /// By op.
  std::map<std::string, Mutant> mutants;
};

/// A backend that should pass every case.
struct HonestRecord {
  std::string name;
  Rejections rejections;
  /// Named as SUITE/CASE.
  std::vector<std::string> failed;
  std::vector<std::string> inconclusive;
};

/// What faulty and honest backends make of the cases that store outputs.
struct Survey {
  std::vector<FaultRecord> faults;
  HonestRecord reference{"reference"};
  HonestRecord optimized{"optimized"};
  /// A backend that returns zeros, over the cases that store a normal number other than zero.
  Rejections zeros;
  std::vector<std::string> zeros_not_failed;
  NetworkSurvey networks;
  QuantizedSurvey quantized;
  BuiltinTileSurvey tiles;
};

Survey take_survey(std::span<const harness::Suite> suites);

}  // namespace assay::mutation
