#pragma once

#include <cmath>

namespace assay::harness {

/// What the runs gave for a float that is infinite or NaN in some of them and not in all, as at the
/// edge of overflow or of a function's domain. `origin` is its value in the float64 run.
class Extremes {
 public:
  explicit Extremes(double origin) : origin_(origin) { add(origin); }

  void add(double run);

  /// Whether a run gave that infinity or NaN. Or, if the origin is not finite, whether that number
  /// is no further from the middle of the runs' numbers than twice their furthest.
  bool gave(double actual) const;
  /// The same, but only a number on which the runs agree closely, as where fusing avoids overflow.
  bool agree_on(double actual) const;

  // A few runs miss much of what can happen here, so these two apply once all are made.

  /// Whether it lies on the way from the runs' numbers to an infinity that they reach.
  bool lies_toward_infinity(double actual) const;
  /// Whether `runs` runs leave no bound on it.
  bool is_unbounded(int runs) const;

 private:
  bool has_numbers() const { return low_ <= high_; }

  double origin_;
  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
  int runs_without_number_ = 0;
  bool has_nan_ = false;
  bool has_plus_infinity_ = false;
  bool has_minus_infinity_ = false;
};

}  // namespace assay::harness
