#pragma once

#include <functional>
#include <string>

#include "harness/run/case_runner.h"

namespace assay::harness {

/// Runs a case on the backend under test, and judges it.
using Trial = std::function<reports::Result(const Case&)>;

/// The one backend that `assay explain` or `assay fuzz` holds against the reference.
struct Subject {
  bool reads(Format format) const { return std::ranges::count(formats, format) > 0; }
  /// Throws unless it does.
  void check_reads(Format format) const;

  std::string name;
  /// The flag that selects it, quoted for a shell.
  std::string flag;
  Trial trial;
  /// For a case that fails at a `first_wrong_layer`: the backend's own tensors. It may be null.
  std::function<TensorValues(const Case&)> show_tensors;
  /// What the backend gave in the last trial.
  std::function<std::vector<Tensor>()> last_outputs = [] { return std::vector<Tensor>(); };
  std::vector<Format> formats{std::begin(kFormats), std::end(kFormats)};
  Scope scope;
};

/// It has no name or flag yet.
Subject make_subject(const JobRunner& run_job, const reference::Freedom& freedom,
                     const JudgeOptions& options);

/// Starts its worker. Throws unless `specs` has exactly one backend besides the reference.
Subject start_subject(std::vector<BackendSpec> specs, const RunSettings& settings);

/// A case whose stored outputs are the reference's. Throws what the reference throws, unless the
/// case is to expect an error and the reference rejects the operands of a node.
Case make_reference_case(Graph graph, backends::Job job, backends::Seconds timeout,
                         bool may_expect_error = false);
/// The same for a .tflite, with a value for each of its inputs, and all its outputs.
Case make_reference_case(const tflite::File& file, std::vector<Tensor> inputs,
                         const JudgeOptions& options, bool may_expect_error = false);

/// How the reference runs when it makes stored outputs.
reference::RunOptions reference_run_options(const JudgeOptions& options);

}  // namespace assay::harness
