#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "harness/fuzz/random_case.h"
#include "harness/minimize/trial.h"
#include "harness/suites/native_writer.h"

namespace assay::harness::fuzz {

/// A random graph's expected values are the reference's. Where they are outside their own
/// allowance, a backend that differs from them is not shown to be wrong, so this trial is
/// inconclusive.
Trial excusing_bad_oracle(Trial trial, const JudgeOptions& options);

struct Campaign {
  std::uint64_t seed = 0;
  std::int64_t first = 0;
  std::int64_t count = 1000;
  /// If it is not set, a backend that reads both formats gets every fourth graph as a .tflite.
  std::optional<Format> format;
  /// It is made when the first failure is found.
  std::filesystem::path failure_folder = "fuzz-failures";
};

struct Findings {
  /// Graphs that were declined or too ill-conditioned count neither way, but one must pass.
  bool is_green() const;
  /// "1000 graphs: 998 pass, 2 inconclusive".
  std::string summary() const;

  std::map<reports::Status, std::int64_t> counts;
};

struct CampaignObserver {
  /// Gets each graph as soon as it is judged.
  std::function<void(NamedCase, reports::Status)> judged;
  /// Gets text for the user, such as that on a failure.
  std::function<void(std::string_view)> report;
};

/// Judges the subject on graphs within its scope. It reduces and saves each failure.
void run_campaign(const Campaign& campaign, const Subject& subject, const RunSettings& settings,
                  const CampaignObserver& observer);

}  // namespace assay::harness::fuzz
