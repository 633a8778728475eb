#pragma once

#include <optional>
#include <span>
#include <string>

#include "backends/protocol/worker_client.h"
#include "harness/suites/case.h"
#include "harness/verdict/allowance.h"
#include "harness/verdict/float_judge.h"
#include "harness/verdict/options.h"
#include "harness/verdict/quantized_judge.h"
#include "reports/results/results.h"

namespace assay::harness {

/// The freedom among `declarations`. Throws for a word that is not one.
reference::Freedom parse_freedom(std::span<const std::string> declarations);

/// Decides the status of each backend on one case. Its results leave the names of the suite, the
/// case and the backend to the caller.
class Judge {
 public:
  /// Throws if the case itself is broken. `test` must outlive this.
  Judge(const Case& test, JudgeOptions options);
  Judge(const Judge&) = delete;

  /// Null if the reference cannot run the graph.
  const reference::Interpreter* interpreter() const {
    return interpreter_ ? &*interpreter_ : nullptr;
  }
  /// The run of the `reference` backend, which is made once.
  const backends::Outcome& reference_outcome();

  /// As judge(), but the reference also fails if the stored outputs are outside its allowance:
  /// that is how the oracle checks it.
  reports::Result judge_reference();
  /// Without `run_job`, only the layers that the case itself fetches can be judged.
  reports::Result judge(const backends::Outcome& outcome, const reference::Freedom& freedom = {},
                        const JobRunner& run_job = {});

  /// A quick test, for those who need only know whether it passes. False says nothing.
  bool cannot_pass(const Contender& backend);

  /// After a result with a `first_wrong_layer`: the feeds, and the tensors that the backend showed.
  const TensorValues& backend_tensors() const { return backend_tensors_; }

 private:
  reports::Result decide(const backends::Outcome& outcome, const reference::Freedom& freedom,
                         const JobRunner& run_job, bool is_reference);
  void judge_failure(const backends::Outcome& outcome, reports::Result& result);
  /// Fails the result unless the outputs have the stored dtypes and shapes.
  bool check_types(std::span<const Tensor> outputs, reports::Result& result) const;
  void judge_values(const Contender& backend, bool is_reference, reports::Result& result);
  /// Lets right layers excuse outputs of other shapes, if rounding decides those.
  void judge_other_shapes(const Contender& backend, reports::Result& result);
  /// The rule for the outputs of a model that is not quantized.
  Allowance::Fit judge_outputs(std::span<const Tensor> outputs, const reference::Freedom& freedom,
                               bool is_reference, reports::Result& result);
  /// Goes on to the layers of such a model, if they are asked for or could change the status.
  void judge_float_layers(const Contender& backend, const Allowance::Fit* fit,
                          reports::Result& result);
  /// Moves the evidence into the result, and leaves its status and message to the caller.
  void record_layers(LayerFindings& findings, reports::Result& result);
  LayerJudge& layers();
  /// The reference, as a backend that can show its layers.
  backends::Outcome run_reference(const backends::Job& job) const;
  /// Null if the fixed rule applies.
  Allowance* allowance();

  const Case& case_;
  JudgeOptions options_;
  std::optional<reference::Interpreter> interpreter_;
  std::optional<backends::Outcome> reference_outcome_;
  bool is_broken_ = false;
  std::optional<Allowance> allowance_;
  /// Why there is no derived allowance, if that has been tried.
  std::string why_not_derived_;
  std::optional<LayerJudge> layers_;
  std::optional<QuantizedJudge> quantized_;
  TensorValues backend_tensors_;
};

}  // namespace assay::harness
