#pragma once

#include "optimized_kernels/microkernels/q8/elementwise.h"
#include "optimized_kernels/program/step.h"

namespace assay::optimized::q8 {

struct PairwiseCall {
  void operator()(const PairwiseArgs& args) const { kernel(args, parameters); }

  PairwiseFunction kernel;
  PairwiseParameters parameters;
};

/// The fastest kernel that is within 1/32 of a step for every pair of operands, if the step is
/// q8.Add, q8.Sub, q8.Mul, q8.SquaredDifference, or an 8-bit Maximum or Minimum. `first` is the
/// input that the kernel takes for its a, which changes no result.
std::optional<PairwiseCall> pairwise_call(const Step& step, Isa isa, int first = 0);

}  // namespace assay::optimized::q8
