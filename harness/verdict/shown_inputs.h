#pragma once

#include "harness/suites/case.h"
#include "reference_kernels/interpreter/interpreter.h"

namespace assay::harness {

/// A backend may show a tensor in 16 bits, and yet go on with the wider value that it had. This
/// allows a piece's inputs to have been that value: they become uncertain, and a stored element
/// that follows from an input's overflow becomes the reference's. True if such an element changed.
bool allow_wider_inputs(Case& piece, const reference::Interpreter& interpreter,
                        const reference::Freedom& freedom);

}  // namespace assay::harness
