#pragma once

#include "reference_kernels/table/call.h"

namespace assay::reference {

/// An input at whose zero the op jumps or is unbounded, such as a divisor, as this run sees it.
/// In a perturbed run a computed zero takes either sign. So may a divisor that rounding has taken
/// across zero, since a backend can land anywhere on the way.
Tensor approach_pole(Call& call, int input);

}  // namespace assay::reference
