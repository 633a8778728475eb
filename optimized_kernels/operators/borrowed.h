#pragma once

#include "optimized_kernels/operators/operator.h"

namespace assay::optimized {

/// Has the reference evaluate a step that no operator takes. Unlike them, it allocates.
Operator borrow_from_reference(const Step& step);

}  // namespace assay::optimized
