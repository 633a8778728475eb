#include "reports/speed/statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace assay::reports::speed {
namespace {

/// Ranks from 1 up, with tied values sharing their mean rank.
class Ranking {
 public:
  explicit Ranking(std::vector<double> values) : sorted_(std::move(values)) {
    std::sort(sorted_.begin(), sorted_.end());
  }

  double rank_of(double value) const {
    const auto [first, last] = std::equal_range(sorted_.begin(), sorted_.end(), value);
    return static_cast<double>((first - sorted_.begin()) + (last - sorted_.begin()) + 1) / 2;
  }

  /// The sum of the squared distances of all ranks from `centre`.
  double scatter_around(double centre) const {
    double sum = 0;
    for (const double value : sorted_) sum += std::pow(rank_of(value) - centre, 2);
    return sum;
  }

 private:
  std::vector<double> sorted_;
};

/// The chance that a sum of ranks exceeds its mean by `excess` or more.
double upper_tail(double excess, double variance) {
  if (variance <= 0) return 1;
  return std::erfc((excess - 0.5) / std::sqrt(variance) / std::numbers::sqrt2) / 2;
}

}  // namespace

double quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, values.size() - 1);
  return std::lerp(values[below], values[above], position - static_cast<double>(below));
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

double spread(const std::vector<double>& values) {
  return (quantile(values, 0.75) - quantile(values, 0.25)) / median(values);
}

double geometric_mean(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

double rank_sum_p(std::span<const double> lower, std::span<const double> higher) {
  std::vector<double> all(lower.begin(), lower.end());
  all.insert(all.end(), higher.begin(), higher.end());
  const auto count = static_cast<double>(all.size());
  const double mean_rank = (count + 1) / 2;
  const Ranking ranking(std::move(all));

  double excess = 0;
  for (const double value : higher) excess += ranking.rank_of(value) - mean_rank;
  const auto pairs = static_cast<double>(lower.size() * higher.size());
  return upper_tail(excess, pairs * ranking.scatter_around(mean_rank) / (count * (count - 1)));
}

double signed_rank_p(std::span<const double> differences) {
  std::vector<double> sizes;
  for (const double difference : differences) {
    if (difference != 0) sizes.push_back(std::abs(difference));
  }
  const Ranking ranking(std::move(sizes));

  double excess = 0;
  for (const double difference : differences) {
    if (difference == 0) continue;
    excess += std::copysign(ranking.rank_of(std::abs(difference)), difference) / 2;
  }
  return upper_tail(excess, ranking.scatter_around(0) / 4);
}

}  // namespace assay::reports::speed
