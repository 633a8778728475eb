// The mutation check: would these suites catch a faulty backend? See docs/verdicts.md.

#include <cstdio>

#include "harness/mutation/survey.h"

namespace assay::mutation {
namespace {

constexpr double kMostInconclusive = 0.005;

void print_row(std::string_view label, const Rejections& rejected, std::string_view rest = "") {
  fmt::print("| {} | {} | {} | {} | {} |{}\n", label, rejected.runs, rejected.assay,
             rejected.tflite, rejected.onnx, rest);
}

/// 1 under each rule that rejected anything.
Rejections caught_at_all(const Rejections& rejected) {
  return {1, rejected.assay > 0, rejected.tflite > 0, rejected.onnx > 0};
}

/// Prints two Markdown tables: each fault, then the totals.
void print_survey(const Survey& survey) {
  fmt::print("| Fault | Cases changed | Assay | TensorFlow Lite | ONNX | Caught by |\n");
  fmt::print("|---|--:|--:|--:|--:|---|\n");
  Rejections faults;
  Rejections mutants;
  Rejections cases;
  for (const FaultRecord& record : survey.faults) {
    Rejections changed;
    std::set<std::string> suites;
    for (const auto& [op, mutant] : record.mutants) {
      changed += mutant.rejections;
      mutants += caught_at_all(mutant.rejections);
      suites.insert(mutant.suites.begin(), mutant.suites.end());
    }
    print_row(record.fault->name, changed, fmt::format(" {} |", fmt::join(suites, ", ")));
    faults += caught_at_all(changed);
    cases += changed;
  }

  fmt::print("\n| Rejected | Of | Assay | TensorFlow Lite | ONNX |\n|---|--:|--:|--:|--:|\n");
  print_row("Faults", faults);
  print_row("Faults, op by op", mutants);
  print_row("Cases that a fault changes", cases);
  print_row("Cases answered with zeros", survey.zeros);
  for (const HonestRecord* honest : {&survey.reference, &survey.optimized}) {
    print_row(fmt::format("False alarms on `{}`", honest->name), honest->rejections);
  }
  fmt::print("\nInconclusive: {} on reference, {} on optimized.\n",
             survey.reference.inconclusive.size(), survey.optimized.inconclusive.size());
}

std::vector<std::string> find_shortfalls(const Survey& survey) {
  std::vector<std::string> shortfalls = survey.quantized.find_survivors();
  const auto add_each = [&](const std::vector<std::string>& cases, std::string_view what) {
    for (const std::string& name : cases) shortfalls.push_back(fmt::format("{}: {}", what, name));
  };
  add_each(survey.tiles.find_survivors(), "survived");
  for (const FaultRecord& record : survey.faults) {
    for (const auto& [op, mutant] : record.mutants) {
      if (mutant.rejections.assay > 0) continue;
      shortfalls.push_back(fmt::format("survived in {}, changing {} cases: {}", op,
                                       mutant.rejections.runs, record.fault->name));
    }
  }
  add_each(survey.networks.shortfalls(), "in a network");
  add_each(survey.zeros_not_failed, "zeros do not fail");
  for (const HonestRecord* honest : {&survey.reference, &survey.optimized}) {
    add_each(honest->failed, fmt::format("{} does not pass", honest->name));
    if (static_cast<double>(honest->inconclusive.size()) >=
        kMostInconclusive * honest->rejections.runs) {
      add_each(honest->inconclusive, fmt::format("too many are inconclusive on {}", honest->name));
    }
  }
  return shortfalls;
}

int check(const std::vector<std::filesystem::path>& paths) {
  const Survey survey = take_survey(harness::find_suites(paths));
  print_survey(survey);
  survey.networks.print();
  survey.quantized.print();
  survey.tiles.print();
  std::fflush(stdout);
  const std::vector<std::string> shortfalls = find_shortfalls(survey);
  for (const std::string& shortfall : shortfalls) fmt::print(stderr, "{}\n", shortfall);
  return shortfalls.empty() ? 0 : 1;
}

}  // namespace
}  // namespace assay::mutation

int main(int argc, char** argv) try {
  if (argc < 2 || argv[1][0] == '-') assay::bad_input("usage: assay-mutation PATH...");
  return assay::mutation::check({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
