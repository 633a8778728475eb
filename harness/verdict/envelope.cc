#include "harness/verdict/envelope.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "graph/convert.h"
#include "reference_kernels/numerics/arithmetic.h"
#include "reference_kernels/numerics/exactness.h"

namespace assay::harness {

namespace {

/// A part that takes more values than this, besides its origin, may take any in between.
constexpr std::size_t kMostJumps = 2;

/// For parts that are not the same, though as doubles two large integers may be.
double distance_between(const Parts& a, const Parts& b, std::int64_t i) {
  return std::max(std::abs(a[i] - b[i]), a.are_floats() ? 0.0 : 1.0);
}

}  // namespace

Parts::Parts(const Tensor& tensor) : wide_(convert(tensor, reference::wide_dtype(tensor.dtype()))) {
  if (!are_numbers()) return;
  doubles_ = are_floats() ? wide_ : convert(wide_, DType::kFloat64);
  values_ = reference::parts_of(doubles_);
}

bool Parts::same(std::int64_t i, const Parts& other) const {
  if (are_floats())
    return values_[i] == other[i] || (std::isnan(values_[i]) && std::isnan(other[i]));
  if (wide_.dtype() == DType::kString) {
    return wide_.data<std::string>()[i] == other.wide_.data<std::string>()[i];
  }
  const std::size_t width = wide_.byte_size() / wide_.size();
  return std::memcmp(wide_.bytes() + i * width, other.wide_.bytes() + i * width, width) == 0;
}

Envelope::Envelope(const Parts& stored, Tolerance tolerance)
    : Envelope(stored, stored, stored.are_floats() ? tolerance.atol : 0) {
  for (std::int64_t i = 0; stored.are_floats() && i < stored.size(); ++i) {
    below_[i] = above_[i] = tolerance.rtol * std::abs(stored[i]);
  }
}

Envelope::Envelope(Parts center, Parts origin, double floor)
    : center_(std::move(center)),
      origin_(std::move(origin)),
      floor_(floor),
      below_(center_.are_numbers() ? center_.size() : 0),
      above_(below_.size()),
      unchecked_(center_.size()) {}

Envelope::Envelope(const reference::Band& band, DType dtype)
    : Envelope(Parts(band.nearest(dtype)), Parts(Tensor()), 0) {
  for (std::int64_t i = 0; i < center_.size(); ++i) {
    below_[i] = center_[i] - band.low[i];
    above_[i] = band.high[i] - center_[i];
  }
}

void Envelope::widen(const Parts& run) {
  ++runs_;
  for (std::int64_t i = 0; i < run.size(); ++i) {
    if (run.same(i, origin_)) continue;
    if (!run.are_numbers()) {
      unchecked_[i] = true;
      continue;
    }
    if (!std::isfinite(run[i]) || !std::isfinite(origin_[i])) {
      extremes_.try_emplace(i, origin_[i]).first->second.add(run[i]);
      continue;
    }
    const double offset = std::copysign(distance_between(run, origin_, i), run[i] - origin_[i]);
    if (is_jump(i, run[i])) {
      std::vector<double>& jumps = jumps_[i];
      if (std::ranges::count(jumps, offset) == 0) jumps.push_back(offset);
      if (jumps.size() <= kMostJumps) continue;
    }
    stretch(i, offset);
    for (const double jump : jumps_of(i)) stretch(i, jump);
    if (!jumps_.empty()) jumps_.erase(i);
  }
}

// A float that a run has moved has far more bits than its dtype. One that has not was picked, as by
// Floor or Gather, unless a cast has rounded it: so a small step between fractions is no jump.
bool Envelope::is_jump(std::int64_t i, double run) const {
  if (!jumping_dtype_ || below_[i] + above_[i] > 0) return false;
  const double size = std::max(std::abs(run), std::abs(origin_[i]));
  if (!origin_.are_floats()) return size < 0x1p53;
  const FloatFormat& format = float_format(*jumping_dtype_);
  if (!reference::is_short(origin_[i], format) || !reference::is_short(run, format)) return false;
  if (reference::is_whole(origin_[i]) && reference::is_whole(run))
    return size * format.epsilon < 0x1p-4;
  // In float64, what is left of a cancellation has few bits too.
  return format.epsilon > DBL_EPSILON && std::abs(run - origin_[i]) > size / 64;
}

void Envelope::stretch(std::int64_t i, double offset) {
  const double distance = std::abs(offset);
  if (pooled_) pooled_ = std::max(*pooled_, distance);
  if (!origin_.are_floats() && !pooled_ && distance == 1) {
    double& side = offset < 0 ? below_[i] : above_[i];
    side = std::max(side, distance);
  } else {
    below_[i] = std::max(below_[i], 2 * distance);
    above_[i] = std::max(above_[i], 2 * distance);
  }
}

std::span<const double> Envelope::jumps_of(std::int64_t i) const {
  if (jumps_.empty()) return {};
  const auto found = jumps_.find(i);
  return found == jumps_.end() ? std::span<const double>() : found->second;
}

void Envelope::conclude() {
  is_concluded_ = true;
  for (const auto& [i, extremes] : extremes_) unchecked_[i] = extremes.is_unbounded(runs_);
}

void Envelope::pool_distances(double step) {
  pooled_ = 0;
  floor_ += step;
}

bool Envelope::has_radius(std::int64_t i) const {
  if (center_.are_floats()) return std::isfinite(center_[i]);
  return center_.are_numbers() && radius(i, -HUGE_VAL) + radius(i, HUGE_VAL) > 0;
}

double Envelope::radius(std::int64_t i, double actual) const {
  const bool is_below = actual < center_[i];
  double reach = std::max(is_below ? below_[i] : above_[i], pooled_.value_or(0));
  for (const double jump : jumps_of(i)) reach = std::max(reach, is_below ? -jump : jump);
  return floor_ + reach;
}

double Envelope::widest_radius() const {
  double widest = 0;
  for (std::int64_t i = 0; i < std::ssize(below_); ++i) {
    widest = std::max({widest, radius(i, -HUGE_VAL), radius(i, HUGE_VAL)});
  }
  return widest;
}

bool Envelope::is_near(std::int64_t i, const Parts& actual) const {
  return center_.are_floats() && std::ranges::none_of(jumps_of(i), reference::is_whole) &&
         share_of_radius(i, actual) <= 1;
}

bool Envelope::is_an_outcome(std::int64_t i, const Parts& actual) const {
  if (!center_.are_floats() || std::isfinite(center_[i])) return false;
  const auto extremes = extremes_.find(i);
  return actual.same(i, center_) ||
         (extremes != extremes_.end() && extremes->second.agree_on(actual[i]));
}

double Envelope::share_used(std::int64_t i, const Parts& actual) const {
  if (unchecked_[i] || actual.same(i, center_)) return 0;
  const double share = share_of_radius(i, actual);
  if (const auto found = share > 1 ? extremes_.find(i) : extremes_.end();
      found != extremes_.end()) {
    const Extremes& extremes = found->second;
    if (extremes.gave(actual[i])) return 0;
    if (is_concluded_ && extremes.lies_toward_infinity(actual[i])) return 0;
  }
  const std::span<const double> jumps = jumps_of(i);
  if (jumps.empty() || share > 1) return share;
  const auto lands_at = [&](double jump) {
    return std::abs(actual[i] - center_[i] - jump) <= floor_;
  };
  return lands_at(0) || std::ranges::any_of(jumps, lands_at) ? share : HUGE_VAL;
}

double Envelope::share_of_radius(std::int64_t i, const Parts& actual) const {
  if (actual.same(i, center_)) return 0;
  if (!has_radius(i) || !std::isfinite(actual[i])) return HUGE_VAL;
  const double distance = distance_between(actual, center_, i);
  const double allowed = radius(i, actual[i]);
  // The quotient alone could round a distance just outside down to 1.
  return distance <= allowed ? std::fmin(distance / allowed, 1)
                             : std::max(distance / allowed, std::nextafter(1.0, 2));
}

bool Envelope::admits(const Parts& actual) const {
  for (std::int64_t i = 0; i < actual.size(); ++i) {
    if (share_used(i, actual) > 1) return false;
  }
  return true;
}

}  // namespace assay::harness
