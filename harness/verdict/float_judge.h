#pragma once

#include "harness/verdict/allowance.h"
#include "harness/verdict/layer_judge.h"

namespace assay::harness {

/// The rule for a float model whose outputs have been judged. They decide, unless their allowance
/// is too wide to mean much. Then the layers do.
class FloatJudge {
 public:
  /// `by_outputs` is the status that the outputs earned in `fit`, which is null if their shapes are
  /// not the stored ones. The references must outlive it.
  FloatJudge(const Case& test, const Allowance& allowance, const Contender& backend,
             const Allowance::Fit* fit, reports::Status by_outputs)
      : case_(test), allowance_(allowance), backend_(backend), fit_(fit), by_outputs_(by_outputs) {}

  /// Whether the layers could change the status.
  bool needs_layers() const;
  /// Whether these are more than the outputs over again, or are held to a tighter rule.
  bool gains_from(const LayerMap& map) const;

  /// Whether a run with right layers, which gave `shown`, leaves nothing to search fused layers
  /// for.
  bool is_explained_by(std::span<const Tensor> shown) const;

  /// Gives `result` its final status.
  void conclude(const LayerFindings& layers, const LayerMap& map, reports::Result& result) const;

 private:
  /// Of one float output's finite values.
  struct Extent {
    double largest = 0;
    /// From the least value to the greatest. What all have in common says nothing of the layers.
    double spread = 0;
    /// The dtype's resolution at the largest value.
    double rounding = 0;
    /// The largest distances from the float64 run.
    double error = 0;
    double stored_error = 0;
    double from_stored;  ///< How far the outputs are from the stored ones.
  };

  /// For each float output among `outputs`, which have the stored types.
  std::vector<Extent> measure_extents(std::span<const Tensor> outputs) const;
  /// Whether outputs that pass may yet hide a wrong layer.
  bool are_loose() const;
  /// Whether their error is so large a part of their spread that they would hide most.
  bool are_blind() const;
  /// Whether the runs differ so much, as at ties, that they may have missed an honest result.
  bool is_erratic() const;
  /// Whether the backend's outputs are `shown`, but for rounding.
  bool agree_with(std::span<const Tensor> shown) const;
  void overrule_outputs(reports::Result& result) const;

  const Case& case_;
  const Allowance& allowance_;
  const Contender& backend_;
  const Allowance::Fit* fit_;
  reports::Status by_outputs_;
};

}  // namespace assay::harness
