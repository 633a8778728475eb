#pragma once

#include <span>

#include "optimized_kernels/plan/description.h"
#include "optimized_kernels/plan/plan.h"
#include "optimized_kernels/program/lower.h"

namespace assay::optimized {

/// What `lowered` asks for. It lacks what only its plan can say: see complete_description().
PlanDescription describe_lowered(const Lowered& lowered, std::span<const TensorName> fetches);

/// Adds the size of the arena, and marks the steps that the plan borrows.
void complete_description(PlanDescription& description, const Plan& plan);

}  // namespace assay::optimized
