#pragma once

#include <string>
#include <vector>

#include "harness/suites/case.h"
#include "harness/verdict/comparison.h"
#include "harness/verdict/options.h"
#include "reference_kernels/numerics/arithmetic.h"

namespace assay::harness {

struct PieceVerdict {
  /// Pass, inconclusive or fail.
  reports::Status status = reports::Status::kPass;
  /// Why it is not a pass.
  std::string reason;
  /// For each output, or none if their values could not be compared.
  std::vector<Comparison> outputs;
  /// What each of those was held against.
  std::vector<Tensor> centers;
  /// It passes, but only by an allowance that would leave a case inconclusive.
  bool is_vague = false;
  /// It fails only in integers that the runs disagree on. They are a sample of the ways to break a
  /// tie, and the backend may have taken another.
  bool may_be_a_tie = false;
};

/// Holds the stored outputs of `piece`, which are a backend's, to the tightest rule that it has:
/// a runtime's bits, one layer's band, or the allowance that perturbed runs give.
PieceVerdict judge_piece(Case piece, const JudgeOptions& options,
                         const reference::Freedom& freedom);

/// Whether rounding decides the shape of an output, as when a score lies at a threshold.
bool has_unsteady_shapes(const reference::Interpreter& interpreter, std::span<const Tensor> inputs,
                         const reference::Freedom& freedom);

}  // namespace assay::harness
