#pragma once

#include <optional>

#include "harness/verdict/allowance.h"

namespace assay::harness {

inline constexpr double kMostBeyondTypical = 1.0 / 8;

/// Under 16-bit storage, an element's allowance covers roundings that all go one way. That is wide
/// enough for a coarser format, or a fault of a few percent. Honest roundings do not all go one
/// way, so few elements err by as much as the runs with random signs typically move them.
///
/// Gives the share of the values of `actual` that do, if it is too large.
std::optional<double> find_excess_error(Allowance& allowance, std::size_t output,
                                        const Tensor& actual, const reference::Freedom& freedom);

}  // namespace assay::harness
