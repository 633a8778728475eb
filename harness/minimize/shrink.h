#pragma once

#include "harness/minimize/reduce.h"

namespace assay::harness {

/// Crops the inputs and constants of the piece for as long as it fails in the same way.
void shrink_shapes(Reduction& reduction, const Subject& subject, const JudgeOptions& options);

}  // namespace assay::harness
