#include "harness/minimize/trial.h"

#include "formats/graphdef/graph_def.h"
#include "reference_kernels/quantized/builtin_calls.h"

namespace assay::harness {
namespace {

Case with_reference_outputs(Case test, const JudgeOptions& options, bool may_expect_error) {
  for (const TensorName& fetch : test.job.fetches) test.output_names.push_back(to_string(fetch));
  const reference::Interpreter interpreter(
      test.graph, reference::make_feeds(test.job.feeds, test.job.inputs), test.job.fetches);
  try {
    test.expected = interpreter.run(test.job.inputs, reference_run_options(options));
  } catch (const Error& error) {
    if (!may_expect_error || error.kind() != Error::Kind::kFailed) throw;
    test.expect_error = error.what();
  }
  return test;
}

}  // namespace

void Subject::check_reads(Format format) const {
  if (!reads(format)) bad_input("backend {} does not read the format {}", name, to_string(format));
}

Subject make_subject(const JobRunner& run_job, const reference::Freedom& freedom,
                     const JudgeOptions& options) {
  const auto last = std::make_shared<backends::Outcome>();
  const auto trial = [=](const Case& test) {
    Judge judge(test, options);
    *last = run_job(test.job);
    return judge.judge(*last, freedom, run_job);
  };
  const auto show_tensors = [=](const Case& test) {
    Judge judge(test, options);
    judge.judge(run_job(test.job), freedom, run_job);
    return judge.backend_tensors();
  };
  return {
      .trial = trial, .show_tensors = show_tensors, .last_outputs = [=] { return last->outputs; }};
}

Subject start_subject(std::vector<BackendSpec> specs, const RunSettings& settings) {
  std::erase_if(specs, std::mem_fn(&BackendSpec::is_reference));
  if (specs.size() != 1) {
    bad_input("name one backend to hold against the reference, not {}", specs.size());
  }
  const auto roster = std::make_shared<Roster>(std::move(specs), settings.judge.timeout);
  const reports::Backend backend = roster->start()[0];
  const auto run_job = [roster, threads = settings.threads](backends::Job job) {
    job.threads = threads;
    return roster->worker(0).run(job);
  };
  Subject subject = make_subject(run_job, parse_freedom(backend.declares), settings.judge);
  subject.name = backend.name;
  subject.flag = roster->spec(0).flag;
  subject.formats = roster->spec(0).formats;
  subject.scope = roster->spec(0).scope.value_or(Scope());
  return subject;
}

Case make_reference_case(Graph graph, backends::Job job, backends::Seconds timeout,
                         bool may_expect_error) {
  Case test{.graph = std::move(graph), .job = std::move(job)};
  test.job.model.bytes = serialize_graph_def(test.graph, Encoding::kBinary);
  return with_reference_outputs(std::move(test), {.timeout = timeout}, may_expect_error);
}

Case make_reference_case(const tflite::File& file, std::vector<Tensor> inputs,
                         const JudgeOptions& options, bool may_expect_error) {
  Case test{.job = {.inputs = std::move(inputs)}};
  test.set_tflite(serialize_file(file), "the written model");
  const tflite::Subgraph& main = file.subgraphs.at(0);
  const std::vector<std::string> keys = tensor_keys(main);
  for (const int input : main.inputs) test.job.feeds.push_back({keys[input]});
  for (const int output : main.outputs) test.job.fetches.push_back({keys[output]});
  return with_reference_outputs(std::move(test), options, may_expect_error);
}

reference::RunOptions reference_run_options(const JudgeOptions& options) {
  reference::RunOptions run{.deadline = backends::deadline_after(options.timeout),
                            .call_builtin = reference::call_within_band};
  if (options.exact) {
    run.call_builtin = [runtime = *options.exact](auto&&... arguments) {
      bool is_exact = true;
      return reference::call_exactly(runtime, is_exact)(arguments...);
    };
  }
  return run;
}

}  // namespace assay::harness
