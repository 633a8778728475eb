#pragma once

#include <algorithm>
#include <array>
#include <cfloat>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "reports/results/machine.h"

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

/// Where in a tensor the differing elements lie. An axis is cut into bins of ceil(size / 32)
/// indices. A bin is a digit: the ninths of its elements that differ, rounded up.
struct ErrorMap {
  /// "a vector tail: the last 3 of 19 along axis 1". Empty if they form none.
  std::string pattern;
  /// The bins along each axis.
  std::vector<std::string> axes;
  /// The two axes along which the errors are most uneven, if two are longer than 1.
  std::vector<int> plane_axes;
  /// For each bin of the first of those, the bins along the second.
  std::vector<std::string> plane;
};

/// The largest share of its allowance that an element in each bin of a histogram uses. One more
/// bin holds the mismatches that have no distance, such as a NaN or a wrong integer.
inline constexpr std::array kHistogramLimits = {0.,  0.01, 0.1, 1.,  10.,
                                                1e2, 1e3,  1e4, 1e5, DBL_MAX};

/// The errors of a quantized tensor, in steps of its scale.
struct StepErrors {
  double largest = 0;
  /// The share of its elements that are not the expected ones.
  double share = 0;
  /// The mean of actual minus expected.
  double mean = 0;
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
  /// The checked elements, by kHistogramLimits. This and the map are set only if some differ.
  std::vector<std::int64_t> histogram;
  std::optional<ErrorMap> error_map;
  std::optional<StepErrors> steps;
};

/// One layer of a model, judged on the backend's own inputs to it.
struct LayerResult {
  /// That of its first output.
  std::string name;
  std::string op;
  /// Its place among the operators of a .tflite, or else -1.
  int operator_index = -1;
  /// Pass, inconclusive or fail.
  Status status = Status::kPass;
  /// The largest share of its allowance that an element used.
  double allowance_used = 0;
  /// The largest error that the layer itself made.
  double error = 0;
  /// The largest distance from the reference's own run, to which all earlier layers add.
  double drift = 0;
  /// Whether those two count steps.
  bool in_steps = false;
  /// Whether the backend left it to another runtime, if it says.
  std::optional<bool> borrowed;
  std::optional<std::int64_t> time_ns;
};

using Parameters = std::vector<std::pair<std::string, std::string>>;

/// One way in which a case uses an op.
struct OpUse {
  auto operator<=>(const OpUse&) const = default;

  std::string op;
  /// That of its data, or "hybrid" for floats with quantized weights.
  std::string dtype;
  /// Its short attributes, and facts of its operands such as "rank".
  Parameters attributes;
};

struct GraphNode {
  std::string name;
  std::string op;
  /// As a GraphDef spells them: "x", "split:1", "^assert".
  std::vector<std::string> inputs;
  std::string attributes;
};

/// As much of a case's graph as a report shows.
struct GraphExcerpt {
  /// Each fed tensor with its dtype and shape.
  Parameters feeds;
  std::vector<GraphNode> nodes;
  /// How many nodes the fetches need, which may be more than are listed.
  std::int64_t node_count = 0;
};

/// One case on one backend.
struct Result {
  /// Whether it leaves the exit status at 0.
  bool is_acceptable() const;
  /// Pass, inconclusive and fail are declared in order of severity.
  void worsen(Status other) { status = std::max(status, other); }
  /// Adds a line to the message.
  void add_sentence(std::string_view sentence);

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
  /// How many layers were judged on the backend's own inputs.
  int layers_judged = 0;
  /// Those layers, in order. `assay run` keeps them only for a result that is not a pass.
  std::vector<LayerResult> layers;
  /// The name of the first that failed, and its output that did.
  std::string first_wrong_layer;
  std::optional<OutputResult> layer_output;
  Parameters parameters;
  /// The ops that the case uses, sorted.
  std::vector<std::string> ops;
  /// Empty if the case shows nothing of what a backend supports. Absent in a file of release 0.1.
  std::optional<std::vector<OpUse>> uses;
  /// Absent for a pass, and if the graph could not be read.
  std::optional<GraphExcerpt> graph;
  /// The command that runs just this again. Empty for a pass.
  std::string rerun;
  /// The command that finds the node at fault, if a worker took the case and did not pass.
  std::string explain;
  /// The reason, if an expectations file lists this result.
  std::optional<std::string> expected;
  /// It is inconclusive in a run with --strict, where that counts as a failure.
  bool strict = false;
  /// Why the case proves little, whatever the status.
  std::string warning;
};

/// The cases that a backend was not given because they use an op in a way outside its scope.
struct LeftOut {
  /// The op and its dtype, and the condition if only that failed: "AddV2 float32 broadcast=true".
  std::string use;
  std::int64_t cases = 0;
};

struct Backend {
  /// A case counts under one use only.
  void leave_out(std::string_view use, std::int64_t cases = 1);
  std::int64_t count_out_of_scope() const;

  std::string name;
  std::string version;
  std::string isa;
  bool emulated = false;
  std::vector<std::string> declares;
  /// How many cases it was not given, since it does not read their format. They have no result.
  std::int64_t withheld = 0;
  /// The rules of its scope. Empty if it has none.
  std::vector<std::string> scope;
  /// Sorted by use. These cases have no result either.
  std::vector<LeftOut> out_of_scope;
};

struct SuiteInfo {
  std::string name;
  /// What made its stored outputs, if it says.
  std::string oracle;
  /// Of the files in its zip. Empty for an unpacked suite.
  std::string checksum;
};

struct Shard {
  int index = 0;
  int count = 1;
  /// Digests that all shards of a run share: of its cases, and of the flags that decide a verdict.
  /// They are empty in a file of release 0.1.
  std::string cases;
  std::string settings;
  /// Entries of the expectations file that match nothing here. They are stale if every shard says
  /// so.
  std::vector<std::string> unmatched_expectations;
};

struct Report {
  /// Whether the run earns exit status 0.
  bool is_green() const;
  /// "passed", "failed" or "interrupted".
  std::string_view outcome() const;
  /// Makes each inconclusive result count as a failure.
  void make_strict();
  /// The oracle of each of the `suites`, by its name. It points into them.
  std::map<std::string_view, std::string_view> oracles() const;

  std::string assay_version;
  /// When the run began, as current_time() gives it.
  std::string started;
  double duration_s = 0;
  /// One, unless shards from different machines were merged.
  std::vector<Machine> machines;
  std::vector<Backend> backends;
  std::vector<SuiteInfo> suites;
  std::vector<Result> results;
  /// False if the run was interrupted.
  bool complete = true;
  std::optional<Shard> shard;
  /// Entries of the expectations file that no longer hold.
  std::vector<std::string> stale_expectations;
  /// Whether --filter or --exclude left out some case.
  bool filtered = false;
};

}  // namespace assay::reports
