#pragma once

#include "optimized_kernels/operators/operator.h"

namespace assay::optimized::f32 {

/// Runs the `links` on the step's inputs, each of which repeats whole to fill the output.
Operator chain_of(std::vector<Link> links, const Step& step, const Target& target);

}  // namespace assay::optimized::f32
