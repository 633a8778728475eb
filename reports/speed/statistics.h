#pragma once

#include <span>
#include <vector>

// Timings have long tails, so these go by rank. None takes an empty list.
namespace assay::reports::speed {

/// Interpolates between the two nearest values.
double quantile(std::vector<double> values, double share);
double median(std::vector<double> values);
/// The interquartile range over the median.
double spread(const std::vector<double>& values);
double geometric_mean(std::span<const double> values);

// One-sided p-values, by the normal approximation with corrections for ties and continuity.

/// Mann and Whitney's test that `higher` tends to exceed `lower`.
double rank_sum_p(std::span<const double> lower, std::span<const double> higher);
/// Wilcoxon's test that `differences` tend to be positive.
double signed_rank_p(std::span<const double> differences);

}  // namespace assay::reports::speed
