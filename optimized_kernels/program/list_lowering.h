#pragma once

#include <optional>
#include <string>

#include "optimized_kernels/program/step_writer.h"
#include "optimized_kernels/program/unrolling.h"

namespace assay::optimized {

/// Whether the op makes or uses a tensor list or a tensor array in a way that a plan can follow.
bool is_list_op(const Statement& statement);

/// Carries out such an op on edges, so that only unstacking and stacking leave a step. Gives
/// nothing if it needs a run, or is an error.
std::optional<Fates> lower_list_op(const Statement& statement, const Fates& inputs,
                                   const std::string& prefix, StepWriter& steps,
                                   Unrolling& unrolling);

}  // namespace assay::optimized
