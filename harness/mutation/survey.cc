#include "harness/mutation/survey.h"

#include <cmath>

#include "backends/worker/optimized_backend.h"
#include "base/text.h"
#include "graph/float_format.h"
#include "harness/mutation/rivals.h"
#include "harness/verdict/judge.h"
#include "reference_kernels/quantized/recipe.h"

namespace assay::mutation {
namespace {

using backends::Outcome;
using reports::Status;

/// A fault can keep a loop from ending.
constexpr backends::Seconds kFaultyRunTimeout{10};

std::vector<FaultRecord> list_faults() {
  std::vector<FaultRecord> records;
  for (const Faults family : {sum_faults(), window_faults(), function_faults(), number_faults(),
                              movement_faults(), selection_faults(), tile_faults()}) {
    for (const Fault& fault : family) {
      FaultRecord& record = records.emplace_back(FaultRecord{&fault});
      for (const std::string_view op : split(fault.ops, ' ')) record.mutants[std::string(op)] = {};
    }
  }
  return records;
}

/// For each op of a graph, the dtypes that its first input has.
using OpsInUse = std::map<std::string, DTypeSet>;

void collect_ops(const reference::BoundGraph& graph, OpsInUse& ops) {
  for (const reference::BoundGraph::Statement& statement : graph.statements) {
    if (!statement.bound.input_dtypes.empty()) {
      DTypeSet& dtypes = ops[statement.bound.node.op];
      dtypes = dtypes | statement.bound.input_dtypes[0];
    }
    for (const auto& callee : statement.callees) collect_ops(*callee, ops);
  }
}

bool holds_normal_nonzero(const Tensor& tensor) {
  if (!kInexact.has(tensor.dtype())) return tensor != Tensor(tensor.dtype(), tensor.shape());
  const harness::Parts parts(tensor);
  const double smallest = float_format(tensor.dtype()).smallest_normal;
  for (std::int64_t i = 0; i < parts.size(); ++i) {
    if (std::isfinite(parts[i]) && std::abs(parts[i]) >= smallest) return true;
  }
  return false;
}

/// Puts every backend to one case. They share its judge, and so its perturbed runs.
class Trial {
 public:
  Trial(const harness::Case& test, const std::string& suite, const std::string& name)
      : case_(test), judge_(test, {}), suite_(suite), name_(suite + "/" + name) {}

  void add_to(Survey& survey) {
    record(judge_.reference_outcome(), judge_.judge_reference().status, survey.reference);
    const Outcome optimized = run_optimized(case_.job);
    record(optimized, judge_.judge(optimized, {}, run_optimized).status, survey.optimized);
    try_zeros(survey);
    if (judge_.reference_outcome().kind != Outcome::Kind::kRan) return;
    if (reference::is_quantized(judge_.interpreter()->graph())) survey.quantized.add(case_, judge_);
    if (case_.job.model.format == Format::kTfLite) survey.tiles.add(case_, judge_);
    // The rows' faults are named by TensorFlow's ops, which must have cases of their own.
    if (case_.job.model.format != Format::kGraphDef) return;

    OpsInUse ops;
    collect_ops(judge_.interpreter()->graph(), ops);
    const std::int64_t longest = longest_axis(case_);
    for (FaultRecord& record : survey.faults) {
      if (record.fault->tile > longest) continue;
      for (const auto& [op, dtypes] : ops) {
        const auto mutant = record.mutants.find(op);
        if (mutant != record.mutants.end() && record.fault->dtypes.has(dtypes)) {
          try_fault(*record.fault, op, mutant->second);
        }
      }
    }
    if (suite_ == NetworkSurvey::kSuite) {
      std::vector<const Fault*> faults;
      for (const FaultRecord& record : survey.faults) faults.push_back(record.fault);
      survey.networks.add(case_, name_, judge_, faults);
    }
  }

 private:
  Rejections rejections(const Outcome& outcome, Status status) const {
    return {.runs = 1,
            .assay = status != Status::kPass && status != Status::kInconclusive,
            .tflite = !tflite_accepts(outcome.outputs, case_.expected),
            .onnx = !onnx_accepts(outcome.outputs, case_.expected)};
  }

  void record(const Outcome& outcome, Status status, HonestRecord& backend) const {
    const Rejections rejected = rejections(outcome, status);
    backend.rejections += rejected;
    if (rejected.assay > 0) backend.failed.push_back(name_);
    if (status == Status::kInconclusive) backend.inconclusive.push_back(name_);
  }

  static Outcome run_optimized(backends::Job job) {
    try {
      const auto executable = backends::make_optimized_backend()->compile(job);
      Outcome outcome;
      for (const Tensor& output : executable->run(job.inputs)) {
        outcome.outputs.push_back(output.clone());
      }
      return outcome;
    } catch (const Error& error) {
      return Outcome::of(error);
    }
  }

  void try_zeros(Survey& survey) {
    if (std::none_of(case_.expected.begin(), case_.expected.end(), holds_normal_nonzero)) return;
    const auto run_zeros = [](const backends::Job& job) {
      Outcome outcome = run_optimized(job);
      for (Tensor& output : outcome.outputs) output = Tensor(output.dtype(), output.shape());
      return outcome;
    };
    Outcome zeros;
    for (const Tensor& e : case_.expected) zeros.outputs.emplace_back(e.dtype(), e.shape());
    const Status status = judge_.judge(zeros, {}, run_zeros).status;
    survey.zeros += rejections(zeros, status);
    if (status != Status::kFail) survey.zeros_not_failed.push_back(name_);
  }

  void try_fault(const Fault& fault, const std::string& op, Mutant& mutant) {
    const auto evaluate = [&](const reference::BoundNode& node,
                              std::vector<reference::Value> inputs, reference::RunState& run) {
      if (node.node.op != op || !fault.dtypes.has(node.input_dtypes[0])) {
        return reference::evaluate(node, std::move(inputs), run);
      }
      reference::BoundNode copy = node;
      Site site(copy, node, std::move(inputs), run);
      fault.inject(site);
      return std::move(site.outputs());
    };
    Outcome outcome;
    try {
      outcome.outputs = judge_.interpreter()->run(
          case_.job.inputs,
          {.deadline = backends::deadline_after(kFaultyRunTimeout), .evaluate = evaluate});
    } catch (const Error&) {
      return;
    }
    if (are_same(outcome.outputs, judge_.reference_outcome().outputs)) return;
    const Rejections rejected = rejections(outcome, judge_.judge(outcome).status);
    mutant.rejections += rejected;
    if (rejected.assay > 0) mutant.suites.insert(suite_);
  }

  const harness::Case& case_;
  harness::Judge judge_;
  std::string suite_;
  std::string name_;
};

}  // namespace

void Rejections::operator+=(const Rejections& other) {
  runs += other.runs;
  assay += other.assay;
  tflite += other.tflite;
  onnx += other.onnx;
}

Survey take_survey(std::span<const harness::Suite> suites) {
  Survey survey{.faults = list_faults()};
  for (const harness::Suite& suite : suites) {
    const auto archive = harness::Archive::open(suite.path);
    for (const harness::CaseEntry& entry : suite.cases) {
      with_context([&] { return suite.name + "/" + entry.name; },
                   [&] {
                     for (const harness::Case& test : entry.load(*archive)) {
                       if (!test.expect_error) Trial(test, suite.name, entry.name).add_to(survey);
                     }
                   });
    }
  }
  return survey;
}

}  // namespace assay::mutation
