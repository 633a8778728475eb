#pragma once

#include <vector>

#include "graph/tensor.h"

namespace assay::reference {

/// How many epsilons Winograd's transform adds to each output of a 3×3 convolution. It spreads the
/// rounding of a large value over that value's tile, wherever the tiles begin, and no further.
/// `magnitude_sums` is Σ|terms| as [batch, height, width, channels].
std::vector<double> winograd_bound(const Tensor& magnitude_sums, const Shape& dilations);

}  // namespace assay::reference
