#pragma once

#include "optimized_kernels/program/program.h"

namespace assay::optimized {

/// Moves each step that is read before it runs, and what it needs, to just before that reader.
void restore_order(Program& program);

}  // namespace assay::optimized
