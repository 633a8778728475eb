#include "harness/record/recording.h"

#include "base/fail.h"
#include "harness/record/assignments.h"
#include "harness/verdict/judge.h"

namespace assay::harness {
namespace {

std::string name_oracle(std::span<const std::string> given, std::size_t output_count) {
  if (given.empty()) return kReferenceOracle;
  if (given.size() == output_count) return "given .npy files";
  return fmt::format("given .npy files for {}; {} for the rest", fmt::join(given, ", "),
                     kReferenceOracle);
}

/// The manifest cannot say that stored outputs are those of a float graph before quantization.
void store_reference_outputs(Case& test) {
  const backends::Outcome outcome = Judge(test, {}).reference_outcome();
  if (outcome.kind != backends::Outcome::Kind::kRan) return;
  test.expected = outcome.outputs;
  test.stores_float_results = false;
}

}  // namespace

Recording record(const RecordRequest& request) {
  Case test = case_without_outputs(request);
  const bool has_random_inputs =
      test.job.inputs.size() > request.inputs.size() + request.given_inputs.size();

  Judge judge(test, request.judge);
  std::vector<std::string> given;
  for (const TensorName& fetch : test.job.fetches) {
    const std::size_t position = test.expected.size();
    const Assignment output{
        fetch, request.outputs.empty() ? std::nullopt : assigned_value(request.outputs[position])};
    if (output.value && has_random_inputs) {
      bad_input("--output {}={} cannot match random inputs; give --input {}=FILE.npy too",
                output.name, *output.value, test.job.feeds.back());
    }
    if (output.value) {
      given.push_back(to_string(output.name));
      test.expected.push_back(read_npy_file(*output.value));
      continue;
    }
    const backends::Outcome& outcome = judge.reference_outcome();
    if (outcome.kind != backends::Outcome::Kind::kRan) {
      bad_input("the reference cannot make output \"{}\": {}", output.name, outcome.message);
    }
    test.expected.push_back(outcome.outputs[position]);
  }

  Recording recording{{request.suite_name, name_oracle(given, test.expected.size())}};
  if (!given.empty()) {
    const reports::Result result = judge.judge_reference();
    if (result.status != reports::Status::kPass) {
      recording.warnings.push_back(fmt::format("the reference's result on this case is {}: {}",
                                               to_string(result.status), result.message));
    }
  }
  if (const std::string warning = test.warning(); !warning.empty()) {
    recording.warnings.push_back(
        has_random_inputs ? warning + "; give --input where random values do not suit" : warning);
  }
  reports::Parameters parameters;
  if (has_random_inputs) parameters.emplace_back("seed", std::to_string(request.seed));
  recording.suite.cases.push_back(
      {request.case_name.empty() ? request.graph.stem().string() : request.case_name,
       std::move(parameters), std::move(test)});
  return recording;
}

SuiteContents extract(const Selected& selected) {
  std::vector<Case> examples =
      with_context([&] { return describe(selected); },
                   [&] { return selected.entry->load(*Archive::open(selected.suite->path)); });
  SuiteContents suite{selected.suite->name, selected.suite->oracle};
  for (Case& example : examples) {
    if (example.stores_float_results) {
      store_reference_outputs(example);
      if (!example.stores_float_results) suite.oracle = kReferenceOracle;
    }
    std::string name = selected.entry->name;
    if (examples.size() > 1) name += fmt::format("#{}", suite.cases.size());
    suite.cases.push_back({std::move(name), selected.entry->parameters, std::move(example)});
  }
  return suite;
}

}  // namespace assay::harness
