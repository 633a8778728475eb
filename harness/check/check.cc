#include "harness/check/check.h"

#include <algorithm>

#include "harness/check/input_files.h"
#include "harness/check/model_files.h"
#include "harness/check/timing.h"
#include "harness/minimize/explain.h"
#include "reports/render/text.h"

namespace assay::harness {
namespace {

using reports::printable;
using reports::Result;
using reports::shell_word;
using reports::Status;

/// A GraphDef, unless a backend reads none, or would only convert it for its host.
Format choose_format(const CheckRequest& request) {
  Roster roster(request.backends, request.settings.judge.timeout);
  roster.start();
  for (std::size_t i = 0; i < roster.size(); ++i) {
    const BackendSpec& spec = roster.spec(i);
    const bool has_host = !spec.is_reference() && !roster.worker(i).info().host.empty();
    if (has_host || !spec.reads(Format::kGraphDef)) return Format::kTfLite;
  }
  return Format::kGraphDef;
}

NamedCase make_case(const CheckRequest& request) {
  RecordRequest model = request.model;
  model.judge = request.settings.judge;
  model.given_inputs = read_input_files(request.input_files);
  model.case_name = suite_name_for(model.graph);
  if (needs_tensorflow(model.graph)) {
    model.model = freeze_model(model.graph, choose_format(request), model.judge.timeout);
  }
  NamedCase named = std::move(record(model).suite.cases.at(0));
  named.test.job.threads = request.settings.threads;
  return named;
}

std::string check_command(const CheckRequest& request, const BackendSpec& spec) {
  const RecordRequest& model = request.model;
  std::string command =
      fmt::format("{} check {} {}{}", shell_word(request.settings.program),
                  shell_word(model.graph.string()), spec.flag, request.settings.flags());
  for (const std::string& file : request.input_files) command += " --input " + shell_word(file);
  for (const std::string& shape : model.shapes) command += " --shape " + shell_word(shape);
  for (const std::string& output : model.outputs) command += " --output " + shell_word(output);
  if (model.seed != 0) command += fmt::format(" --seed {}", model.seed);
  return request.settings.allow_fallback ? command : command + " --no-fallback";
}

std::string summarize_layers(const Result& result) {
  if (result.layers.empty()) return "";
  const auto count = [&](const auto& holds) { return std::ranges::count_if(result.layers, holds); };
  std::string text = fmt::format(
      "{}: {} of {} layers are right", result.backend,
      count([](const auto& layer) { return layer.status == Status::kPass; }), result.layers.size());
  if (const auto borrowed =
          count([](const auto& layer) { return layer.borrowed.value_or(false); })) {
    text += fmt::format(", {} borrowed", borrowed);
  }
  if (result.time_ns) {
    text += fmt::format("; a run takes {}",
                        reports::format_duration(static_cast<double>(*result.time_ns)));
  }
  return printable(text) + "\n";
}

/// What follows the verdict on each backend.
class FollowUp {
 public:
  FollowUp(const CheckRequest& request, const NamedCase& named)
      : request_(request), named_(named) {}

  std::string run(const BackendSpec& spec, const reports::Backend& backend, Result& result) {
    if (spec.is_reference()) return "";
    backends::WorkerClient worker(spec.command, options().timeout);
    if (result.time_ns && !time_model(worker, named_.test, result) && request_.times_layers &&
        named_.test.job.model.format == Format::kTfLite) {
      time_layers_apart(worker, named_.test, options(), result);
    }
    const bool is_fault = is_reducible(result.status) && result.status != Status::kUnsupported;
    const std::string layers = summarize_layers(result);
    return is_fault ? layers + write_reduced(worker, spec, backend, result) : layers;
  }

 private:
  const JudgeOptions& options() const { return request_.settings.judge; }

  std::string write_reduced(backends::WorkerClient& worker, const BackendSpec& spec,
                            const reports::Backend& backend, const Result& result) {
    const auto run_job = [&](backends::Job job) {
      job.threads = request_.settings.threads;
      return worker.run(job);
    };
    Subject subject = make_subject(run_job, parse_freedom(backend.declares), options());
    subject.name = backend.name;
    subject.flag = spec.flag;
    std::filesystem::path target = request_.reduced;
    if (std::exchange(has_reduced_, true)) {
      target.replace_filename(fmt::format("{}-{}{}", target.stem().string(), backend.name,
                                          target.extension().string()));
    }
    return save_first_fault(named_, result, subject, request_.settings, target) + "\n";
  }

  const CheckRequest& request_;
  const NamedCase& named_;
  bool has_reduced_ = false;
};

}  // namespace

Checked check_model(CheckRequest request, const std::function<void(const Checked&)>& observe) {
  request.settings.judge.all_layers = true;
  // The user asked for this model, whatever a backend's scope.
  for (BackendSpec& spec : request.backends) spec.scope = Scope();
  const NamedCase named = make_case(request);
  const Suite suite{.name = "check",
                    .oracle = kReferenceOracle,
                    .cases = {{.name = named.name,
                               .parameters = named.parameters,
                               .format = named.test.job.model.format,
                               .load = [&](const Archive&) { return std::vector{named.test}; }}}};
  const Selected only[] = {{&suite, &suite.cases[0]}};
  Checked checked{run_cases(only, {}, request.backends, request.settings, 1,
                            [](const Progress&) { return true; })};
  for (std::size_t i = 0; i < checked.report.results.size(); ++i) {
    Result& result = checked.report.results[i];
    if (result.status != Status::kPass) result.rerun = check_command(request, request.backends[i]);
    result.explain.clear();
  }
  FollowUp follow_up(request, named);
  for (std::size_t i = 0; i < checked.report.results.size(); ++i) {
    observe(checked);
    checked.summary +=
        follow_up.run(request.backends[i], checked.report.backends[i], checked.report.results[i]);
  }
  return checked;
}

}  // namespace assay::harness
