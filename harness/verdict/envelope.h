#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/tensor.h"

namespace assay::harness {

/// |z − e| ≤ atol + rtol·|e|.
struct Tolerance {
  double atol = 1e-4;
  double rtol = 1e-4;
};

/// An output's values in a form that compares: floats as float64, and each complex number as two.
/// One such number, or one element of any other dtype, is a part.
class Parts {
 public:
  explicit Parts(const Tensor& tensor);

  bool are_floats() const { return kInexact.has(wide_.dtype()); }
  std::int64_t size() const { return wide_.size() * per_element(); }
  int per_element() const { return kComplexes.has(wide_.dtype()) ? 2 : 1; }
  /// Only for floats.
  double operator[](std::int64_t i) const { return floats_[i]; }
  /// Whether part i is the same in both. NaN is the same as NaN, and 0 as −0.
  bool same(std::int64_t i, const Parts& other) const;

 private:
  Tensor wide_;
  std::span<const double> floats_;
};

/// The values that each part of one output may take.
class Envelope {
 public:
  /// The fixed rule around the stored values.
  Envelope(const Parts& stored, Tolerance tolerance);
  /// Only `floor` wide, around `center`. `origin` is the float64 run that perturbed runs stray
  /// from.
  Envelope(Parts center, Parts origin, double floor);

  /// Grows to twice the distance between `run` and the origin. Where they differ in a way that has
  /// no distance, the part becomes unchecked.
  void widen(const Parts& run);

  bool is_checked(std::int64_t i) const { return !unchecked_[i]; }
  /// Whether part i is judged by its distance, and not by an exact match.
  bool has_radius(std::int64_t i) const;
  double radius(std::int64_t i) const { return floor_ + radii_[i]; }
  /// The share of its allowance that part i uses: infinite for a mismatch that has no distance,
  /// and 0 if it is unchecked.
  double share_used(std::int64_t i, const Parts& actual) const;
  bool admits(const Parts& actual) const;

 private:
  Parts center_;
  Parts origin_;
  double floor_;
  std::vector<double> radii_;
  std::vector<bool> unchecked_;
};

}  // namespace assay::harness
