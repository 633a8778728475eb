#include "harness/verdict/extremes.h"

#include <algorithm>

namespace assay::harness {

void Extremes::add(double run) {
  if (std::isfinite(run)) {
    low_ = std::min(low_, run);
    high_ = std::max(high_, run);
    return;
  }
  ++runs_without_number_;
  (std::isnan(run) ? has_nan_ : run > 0 ? has_plus_infinity_ : has_minus_infinity_) = true;
}

bool Extremes::gave(double actual) const {
  if (std::isnan(actual)) return has_nan_;
  if (std::isinf(actual)) return actual > 0 ? has_plus_infinity_ : has_minus_infinity_;
  const double margin = high_ / 2 - low_ / 2;
  return !std::isfinite(origin_) && low_ - margin <= actual && actual <= high_ + margin;
}

bool Extremes::agree_on(double actual) const {
  return std::isfinite(actual) && gave(actual) && high_ - low_ <= std::abs(actual) / 100;
}

bool Extremes::lies_toward_infinity(double actual) const {
  // With no number at all, the runs have only shown that one infinity or NaN leads to another.
  if (!has_numbers()) return !std::isfinite(actual);
  const double slack = std::isfinite(origin_) ? 0 : 0.5;
  return (has_plus_infinity_ && actual >= low_ - slack * std::abs(low_)) ||
         (has_minus_infinity_ && actual <= high_ + slack * std::abs(high_));
}

bool Extremes::is_unbounded(int runs) const {
  if (!has_numbers()) return false;
  if (has_plus_infinity_ && has_minus_infinity_) return true;
  if (std::isfinite(origin_)) return 4 * runs_without_number_ > 3 * runs;
  return std::isnan(origin_);
}

}  // namespace assay::harness
