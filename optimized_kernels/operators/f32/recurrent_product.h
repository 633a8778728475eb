#pragma once

#include <optional>

#include "optimized_kernels/operators/operator.h"
#include "optimized_kernels/operators/product_layout.h"

namespace assay::optimized::f32 {

/// Weights that so many steps read count as those of a recurrent layer.
inline constexpr int kFewestTurns = 4;

/// Whether the step multiplies a few float32 rows by such weights.
bool is_recurrent_product(const Step& step);

/// Such a product spends its time on reading the weights. So each call goes through them in the
/// opposite order to the last, and starts with those that are still in the cache.
std::optional<Operator> make_recurrent_product(const Step& step, const Target& target,
                                               ProductLayout layout);

}  // namespace assay::optimized::f32
