#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// What a run found. Every renderer works from this alone, so a results file can be shown later.
namespace assay::reports {

enum class Status { kPass, kInconclusive, kFail, kUnsupported, kCrash, kTimeout, kError };

inline constexpr std::array kStatuses = {
    Status::kPass,  Status::kInconclusive, Status::kFail, Status::kUnsupported,
    Status::kCrash, Status::kTimeout,      Status::kError};

std::string_view to_string(Status status);
std::optional<Status> parse_status(std::string_view name);

/// One element of an output. The values are text, which holds NaN, int64 and strings alike.
struct ElementResult {
  std::vector<std::int64_t> index;
  std::string expected;
  std::string actual;
  /// How far it was allowed to be off. Absent if it had to match exactly.
  std::optional<double> allowance;
};

struct OutputResult {
  std::string name;
  std::string dtype;
  std::vector<std::int64_t> shape;
  /// Against the stored output, over the pairs that are both finite.
  double max_abs = 0;
  double max_rel = 0;
  std::int64_t max_ulp = 0;
  /// The element furthest outside its allowance or, if none is, furthest from the stored one.
  std::vector<std::int64_t> worst_index;
  /// The largest share of its allowance that a finite element used: above 1 fails.
  double allowance_used = 0;
  /// The share of elements that are too ill-conditioned to check.
  double unchecked = 0;
  /// How many elements fail or, in an inconclusive output, are in doubt.
  std::int64_t differing = 0;
  /// The worst of those, worst first.
  std::vector<ElementResult> worst_elements;
};

using Parameters = std::vector<std::pair<std::string, std::string>>;

/// One case on one backend.
struct Result {
  /// Whether it leaves the exit status at 0.
  bool is_acceptable() const;

  std::string suite;
  std::string case_name;
  std::string backend;
  Status status = Status::kError;
  std::string message;
  std::optional<std::int64_t> time_ns;
  std::int64_t fallback_nodes = 0;
  /// "derived" or "fixed"; empty if no values were compared.
  std::string rule;
  /// How many perturbed runs the derived allowance rests on.
  int perturbed_runs = 0;
  std::vector<OutputResult> outputs;
  Parameters parameters;
  /// The command that runs just this again. Empty for a pass.
  std::string rerun;
  /// The reason, if an expectations file lists this result.
  std::optional<std::string> expected;
};

struct Backend {
  std::string name;
  std::string version;
  std::string isa;
  bool emulated = false;
  std::vector<std::string> declares;
};

struct Shard {
  int index = 0;
  int count = 1;
};

struct Report {
  /// Whether the run earns exit status 0.
  bool is_green() const;

  std::string assay_version;
  std::vector<Backend> backends;
  std::vector<Result> results;
  /// False if the run was interrupted.
  bool complete = true;
  std::optional<Shard> shard;
  /// Entries of the expectations file that no longer hold.
  std::vector<std::string> stale_expectations;
};

}  // namespace assay::reports
