#pragma once

#include <string>

#include "optimized_kernels/program/inlining.h"
#include "optimized_kernels/program/invariants.h"
#include "optimized_kernels/program/remainder.h"
#include "optimized_kernels/program/step_writer.h"
#include "optimized_kernels/program/unrolling.h"

namespace assay::optimized {

/// What all bodies of one graph are lowered into.
struct Destination {
  StepWriter steps;
  FoldingBudget& budget;
  Unrolling& unrolling;
  RemainderBuilder remainder;
  Inlining inlining;
  Invariants invariants;
};

/// Decides whether each statement of the graph, or of one inlined call, is dead, planned or
/// deferred, and unrolls its loops. Their names get the `prefix`. Returns the fates of the body's
/// results, or throws a Refusal.
Fates lower_body(Destination& destination, const Body& body, std::string prefix, Fates arguments);

}  // namespace assay::optimized
