#include "harness/mutation/network_survey.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "graph/convert.h"
#include "harness/mutation/edits.h"
#include "harness/mutation/model_backend.h"

namespace assay::mutation {
namespace {

using backends::Outcome;
using reports::Status;
using Statement = reference::BoundGraph::Statement;

struct Precision {
  std::string_view name;
  DType storage;
  reference::Freedom freedom;
  /// A fault that moves no element of its layer by this share of the largest is mere rounding.
  double least_change;
};

constexpr Precision kPrecisions[] = {{"float32", kFloat32, {}, 1e-4},
                                     {"fp16", DType::kFloat16, {.fp16 = true}, 1e-2}};

/// For any layer that gives floats.
constexpr Fault kLayerFaults[] = {
    {"result 2% too large", "", kAnyValue,
     [](Site& s) { s.output() = map(s.output(), [](double x) { return x * 1.02; }); }},
    {"result rounded to bfloat16", "", kAnyValue,
     [](Site& s) { s.output() = through(DType::kBFloat16, s.output()); }},
    {"last element left unwritten", "", kAnyValue,
     [](Site& s) {
       s.output() = s.output().clone();
       s.output().data<float>().back() = 0;
     }},
};

bool can_strike(const Fault& fault, const reference::BoundNode& node) {
  if (node.input_dtypes.empty() || !fault.dtypes.has(node.input_dtypes[0])) return false;
  if (fault.ops.empty()) return node.output_dtypes[0] == kFloat32;
  return std::ranges::count(split(fault.ops, ' '), node.node.op) > 0;
}

/// One network in one precision.
class NetworkTrial {
 public:
  NetworkTrial(const harness::Case& test, harness::Judge& judge, const Precision& precision)
      : case_(test),
        judge_(judge),
        precision_(precision),
        honest_{&test.graph, precision.storage, precision.storage},
        right_(honest_(test.job)) {}

  /// Whether the network's values fit the storage.
  bool fits() const {
    const auto is_finite = [](double x) { return std::isfinite(x); };
    return std::ranges::all_of(to_vector<double>(right_.outputs[0]), is_finite);
  }

  std::vector<std::string> run(std::span<const Fault* const> faults,
                               NetworkSurvey::Counts& counts) && {
    demand(Status::kPass, honest_, "an honest backend");
    if (precision_.freedom.fp16) {
      demand(Status::kPass, {&case_.graph}, "a backend that stays in float32");
      // It breaks ties by bits that it does not show.
      demand(Status::kPass, {&case_.graph, kFloat32, DType::kFloat16}, "rounding only the outputs",
             Status::kInconclusive);
      demand(Status::kFail, {&case_.graph, DType::kBFloat16}, "storing bfloat16");
      demand(Status::kFail, {&case_.graph, kFloat32, DType::kBFloat16}, "showing bfloat16");
    }
    for (const Statement& statement : judge_.interpreter()->graph().statements) {
      for (const Fault* fault : faults) try_fault(*fault, statement.bound, counts);
      for (const Fault& fault : kLayerFaults) try_fault(fault, statement.bound, counts);
    }
    return std::move(shortfalls_);
  }

 private:
  bool demand(Status due, const ModelBackend& backend, std::string_view what,
              std::optional<Status> excusable = {}) {
    const reports::Result result = judge_.judge(backend(case_.job), precision_.freedom, backend);
    if (result.status == due || result.status == excusable) return true;
    shortfalls_.push_back(
        fmt::format("{} is `{}`: {}", what, to_string(result.status), result.message));
    return false;
  }

  /// Whether the fault changes both its layer, by more than rounding, and the network's outputs.
  bool matters(const ModelBackend& faulty) const {
    backends::Job job = case_.job;
    if (faulty(job).outputs == right_.outputs) return false;
    job.fetches = {{faulty.layer}};
    const Tensor right = honest_(job).outputs[0];
    const Tensor wrong = faulty(job).outputs[0];
    if (!kInexact.has(right.dtype()) || right.shape() != wrong.shape()) return right != wrong;
    const harness::Parts parts(right);
    const double allowed = precision_.least_change * std::ranges::max(magnitudes(right));
    return !harness::Envelope(parts, {allowed, 0}).admits(harness::Parts(wrong));
  }

  void try_fault(const Fault& fault, const reference::BoundNode& node,
                 NetworkSurvey::Counts& counts) {
    if (!can_strike(fault, node)) return;
    ModelBackend faulty = honest_;
    faulty.fault = &fault;
    faulty.layer = node.node.name;
    try {
      if (!matters(faulty)) return;
    } catch (const Error&) {
      return;
    }
    const bool outputs_fail =
        judge_.judge(faulty(case_.job), precision_.freedom).status == Status::kFail;
    ++counts.mutants;
    counts.caught_by_outputs += outputs_fail;
    counts.caught +=
        demand(Status::kFail, faulty, fmt::format("{} in {}", fault.name, describe(node.node)));
  }

  const harness::Case& case_;
  harness::Judge& judge_;
  const Precision& precision_;
  ModelBackend honest_;
  Outcome right_;
  std::vector<std::string> shortfalls_;
};

}  // namespace

void NetworkSurvey::add(const harness::Case& test, const std::string& name, harness::Judge& judge,
                        std::span<const Fault* const> faults) {
  for (const Precision& precision : kPrecisions) {
    NetworkTrial trial(test, judge, precision);
    if (!trial.fits()) continue;
    const std::string label = fmt::format("{}, {}", name, precision.name);
    for (const std::string& shortfall : std::move(trial).run(faults, counts_[label])) {
      shortfalls_.push_back(fmt::format("{}: {}", label, shortfall));
    }
  }
}

void NetworkSurvey::print() const {
  fmt::print("\n| Network | Wrong layers | Caught | By the outputs alone |\n|---|--:|--:|--:|\n");
  for (const auto& [label, counts] : counts_) {
    fmt::print("| {} | {} | {} | {} |\n", label, counts.mutants, counts.caught,
               counts.caught_by_outputs);
  }
}

}  // namespace assay::mutation
