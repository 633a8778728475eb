#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "graph/tensor.h"
#include "harness/verdict/extremes.h"
#include "reference_kernels/quantized/band.h"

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
  bool are_numbers() const { return kNumbers.has(wide_.dtype()); }
  const Tensor& tensor() const { return wide_; }
  std::int64_t size() const { return wide_.size() * per_element(); }
  int per_element() const { return kComplexes.has(wide_.dtype()) ? 2 : 1; }
  /// Only for numbers. An integer of over 53 bits is rounded.
  double operator[](std::int64_t i) const { return values_[i]; }
  /// Whether part i is the same in both. NaN is the same as NaN, and 0 as −0.
  bool same(std::int64_t i, const Parts& other) const;

 private:
  Tensor wide_;
  Tensor doubles_;
  std::span<const double> values_;
};

/// The values that each part of one output may take.
class Envelope {
 public:
  /// The fixed rule around the stored values.
  Envelope(const Parts& stored, Tolerance tolerance);
  /// Only `floor` wide, around `center`. `origin` is the float64 run that perturbed runs stray
  /// from.
  Envelope(Parts center, Parts origin, double floor);

  /// A layer's band. `dtype` is that of its output.
  Envelope(const reference::Band& band, DType dtype);

  /// Grows to twice the distance between `run` and the origin, or to an integer that is just one
  /// away. An infinity or NaN admits itself. A boolean or string that differs becomes unchecked.
  void widen(const Parts& run);
  /// Says that no run follows. A part that the runs took to infinity may then lie anywhere on the
  /// way, and one that they leave no bound on becomes unchecked.
  void conclude();
  /// Holds a part that only jumps among two or three values, as an index does at a tie, to those.
  /// `dtype` is the output's.
  void keep_jumps(DType dtype) { jumping_dtype_ = dtype; }
  /// For an output that many roundings lead to, where a few runs miss how far one element can go:
  /// each may go as far as any has in a run, and one `step` more.
  void pool_distances(double step);

  bool is_checked(std::int64_t i) const { return !unchecked_[i]; }
  /// Whether part i is judged by its distance, and not by an exact match.
  bool has_radius(std::int64_t i) const;
  /// How far it may be off, on the side where `actual` lies.
  double radius(std::int64_t i, double actual) const;
  double widest_radius() const;
  /// Whether the part is a float that is within its radius, and does not jump.
  bool is_near(std::int64_t i, const Parts& actual) const;
  /// Whether the part is right beyond doubt, though the runs have other outcomes too: the center's
  /// own infinity or NaN, or the one number that they give in its place.
  bool is_an_outcome(std::int64_t i, const Parts& actual) const;
  /// The share of its allowance that part i uses: infinite for a mismatch that has no distance,
  /// and 0 if it is unchecked.
  double share_used(std::int64_t i, const Parts& actual) const;
  bool admits(const Parts& actual) const;

 private:
  bool is_jump(std::int64_t i, double run) const;
  /// Grows part i for a run that is `offset` from the origin.
  void stretch(std::int64_t i, double offset);
  std::span<const double> jumps_of(std::int64_t i) const;
  double share_of_radius(std::int64_t i, const Parts& actual) const;

  Parts center_;
  Parts origin_;
  double floor_;
  std::vector<double> below_;
  std::vector<double> above_;
  /// The largest distance of any part in any run, if they are pooled.
  std::optional<double> pooled_;
  std::vector<bool> unchecked_;
  std::optional<DType> jumping_dtype_;
  /// For each part that has only jumped, its offsets from the origin.
  std::unordered_map<std::int64_t, std::vector<double>> jumps_;
  std::unordered_map<std::int64_t, Extremes> extremes_;
  int runs_ = 0;
  bool is_concluded_ = false;
};

}  // namespace assay::harness
