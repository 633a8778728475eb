#pragma once

#include <list>
#include <vector>

#include "optimized_kernels/program/folding_budget.h"
#include "optimized_kernels/program/step.h"

namespace assay::optimized {

/// A graph for one set of input shapes: straight-line steps, each after those that it reads.
struct Program {
  std::vector<EdgePtr> feeds;
  std::list<Step> steps;
  std::vector<EdgePtr> results;
  FoldingBudget budget;
  /// Whether the reference goes on to compute with the results.
  bool has_remainder = false;
};

/// Counts the step as a use of its inputs, and as the producer of its outputs.
void attach(Step& step);

/// Empties the step if nothing uses it, and so on up through the steps that it read.
void discard_if_unused(Step& step);

/// Removes the steps that discard_if_unused() emptied.
void sweep(Program& program);

}  // namespace assay::optimized
