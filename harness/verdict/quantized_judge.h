#pragma once

#include <optional>
#include <string>

#include "harness/verdict/allowance.h"
#include "harness/verdict/layer_judge.h"

namespace assay::harness {

/// Whether an allowance is above a tenth of its output's largest value, and so could hide most
/// faults.
bool is_too_wide(const Case& test, const Allowance& allowance, const Allowance::Fit& fit);

/// The rule for the outputs of a quantized model. Honest runtimes drift far apart in those, so
/// they decide only where the layers cannot.
class QuantizedJudge {
 public:
  /// The perturbed runs by which the width of an envelope is judged.
  static constexpr int kLeastRuns = 8;

  /// The references must outlive it.
  QuantizedJudge(const Case& test, const JudgeOptions& options,
                 const reference::Interpreter& interpreter, Allowance& allowance,
                 const LayerJudge& layers)
      : case_(test),
        options_(options),
        interpreter_(interpreter),
        allowance_(allowance),
        layers_(layers) {}

  /// The reference's own outputs, and the stored ones, which is how the oracle checks it.
  void judge_reference(std::span<const Tensor> outputs, reports::Result& result);

  void judge(const Contender& backend, const LayerFindings& layers, reports::Result& result);

 private:
  /// What a report holds the outputs against.
  Tensor expected(std::size_t output) const;
  void add_output(reports::OutputResult output, const Tensor& actual,
                  reports::Result& result) const;
  /// Why no correct runtime gives these outputs. Empty if one may.
  std::string find_fault(std::span<const Tensor> outputs);
  /// False, with a failed result, if the stored outputs are wrong.
  bool check_stored(std::span<const Tensor> outputs, reports::Result& result);
  void hold_to_upstream(std::span<const Tensor> outputs, reports::Result& result) const;
  /// False if they are not known.
  bool hold_to_bits(std::span<const Tensor> outputs, reports::Result& result) const;
  void hold_to_envelopes(const Contender& backend, bool must_be_narrow, reports::Result& result);

  const Case& case_;
  const JudgeOptions& options_;
  const reference::Interpreter& interpreter_;
  Allowance& allowance_;
  const LayerJudge& layers_;
  std::optional<std::string> stored_fault_;
};

}  // namespace assay::harness
