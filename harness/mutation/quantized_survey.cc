#include "harness/mutation/quantized_survey.h"

#include <algorithm>

#include "base/text.h"
#include "graph/convert.h"
#include "harness/verdict/grid.h"
#include "reference_kernels/quantized/recipe.h"

namespace assay::mutation {
namespace {

using backends::Outcome;
using Statement = reference::BoundGraph::Statement;

bool strikes(const QuantizedFault& fault, std::string_view op, const Statement& statement) {
  return statement.bound.node.op == op &&
         recipe_of(statement) ==
             (fault.is_hybrid ? reference::Recipe::kHybrid : reference::Recipe::kRoundsOnce);
}

/// Where an output has no steps, one is a 255th of the stored values' range.
double steps_from_stored(const harness::Case& test, std::span<const Tensor> outputs) {
  double largest = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    double step = harness::grid_of(test.graph, test.job.fetches[i]).step;
    if (const auto stored = to_vector<double>(test.expected[i]); step == 0 && !stored.empty()) {
      const auto [low, high] = std::minmax_element(stored.begin(), stored.end());
      step = (*high - *low) / 255;
    }
    if (const auto errors = harness::measure_steps(outputs[i], test.expected[i], step)) {
      largest = std::max(largest, errors->largest);
    }
  }
  return largest;
}

StepRejections step_rejections(const harness::Case& test, const Outcome& outcome,
                               reports::Status status) {
  const double steps = steps_from_stored(test, outcome.outputs);
  return {1, status == reports::Status::kFail, {steps > 1, steps > 2, steps > 3}};
}

StepRejections caught_once(const StepRejections& r) {
  return {1, r.assay > 0, {r.by_steps[0] > 0, r.by_steps[1] > 0, r.by_steps[2] > 0}};
}

void print_step_row(std::string_view label, const StepRejections& r) {
  fmt::print("| {} | {} | {} | {} |\n", label, r.runs, r.assay, fmt::join(r.by_steps, " | "));
}

}  // namespace

void StepRejections::operator+=(const StepRejections& other) {
  runs += other.runs;
  assay += other.assay;
  for (std::size_t i = 0; i < by_steps.size(); ++i) by_steps[i] += other.by_steps[i];
}

QuantizedSurvey::QuantizedSurvey() {
  for (const QuantizedFault& fault : quantized_faults()) {
    auto& by_op = mutants_.emplace_back();
    for (const std::string_view op : split(fault.ops, ' ')) by_op[std::string(op)] = {};
  }
}

void QuantizedSurvey::add(const harness::Case& test, harness::Judge& judge) {
  const Outcome& right = judge.reference_outcome();
  honest_ += step_rejections(test, right, judge.judge_reference().status);
  const std::vector<Statement>& statements = judge.interpreter()->graph().statements;
  for (std::size_t i = 0; i < mutants_.size(); ++i) {
    const QuantizedFault& fault = quantized_faults()[i];
    for (auto& mutant : mutants_[i]) {
      const auto is_struck = [&](const Statement& s) { return strikes(fault, mutant.first, s); };
      if (std::none_of(statements.begin(), statements.end(), is_struck)) continue;
      const harness::JobRunner backend = faulty_backend(test.graph, is_struck, fault.inject);
      const Outcome outcome = backend(test.job);
      if (outcome.outputs == right.outputs) continue;
      mutant.second += step_rejections(test, outcome, judge.judge(outcome, {}, backend).status);
    }
  }
}

void QuantizedSurvey::print() const {
  constexpr std::string_view kColumns = "Assay | ±1 | ±2 | ±3 |\n|---|--:|--:|--:|--:|--:|";
  fmt::print("\n| Quantized fault | Cases changed | {}\n", kColumns);
  StepRejections faults, by_op, cases;
  for (std::size_t i = 0; i < mutants_.size(); ++i) {
    StepRejections changed;
    for (const auto& [op, rejected] : mutants_[i]) {
      changed += rejected;
      by_op += caught_once(rejected);
    }
    print_step_row(quantized_faults()[i].name, changed);
    faults += caught_once(changed);
    cases += changed;
  }
  fmt::print("\n| Rejected | Of | {}\n", kColumns);
  print_step_row("Faults", faults);
  print_step_row("Faults, op by op", by_op);
  print_step_row("Cases that a fault changes", cases);
  print_step_row("False alarms on `reference`", honest_);
}

std::vector<std::string> QuantizedSurvey::find_survivors() const {
  std::vector<std::string> survivors;
  for (std::size_t i = 0; i < mutants_.size(); ++i) {
    for (const auto& [op, rejected] : mutants_[i]) {
      if (rejected.assay > 0) continue;
      survivors.push_back(fmt::format("survived in {}, changing {} cases: {}", op, rejected.runs,
                                      quantized_faults()[i].name));
    }
  }
  return survivors;
}

}  // namespace assay::mutation
