#include "reference_kernels/numerics/arithmetic.h"

#include <algorithm>
#include <cmath>

#include "graph/convert.h"

namespace assay::reference {

FloatFormat storage_format(DType dtype, const Freedom& freedom) {
  FloatFormat format = float_format(dtype);
  const auto narrow_to = [&](const FloatFormat& other) {
    format = {.epsilon = std::max(format.epsilon, other.epsilon),
              .smallest_normal = std::max(format.smallest_normal, other.smallest_normal),
              .largest = std::min(format.largest, other.largest)};
  };
  if (freedom.fp16) narrow_to(float_format(DType::kFloat16));
  if (freedom.bf16) narrow_to(float_format(DType::kBFloat16));
  return format;
}

DType wide_dtype(DType dtype) {
  if (kFloats.has(dtype)) return DType::kFloat64;
  return kComplexes.has(dtype) ? DType::kComplex128 : dtype;
}

std::span<double> parts_of(Tensor& wide) {
  if (wide.dtype() != DType::kComplex128) return wide.data<double>();
  return {reinterpret_cast<double*>(wide.bytes()), static_cast<std::size_t>(2 * wide.size())};
}

Arithmetic Arithmetic::float64(SumBounds* bounds) {
  Arithmetic arithmetic;
  arithmetic.mode_ = Mode::kFloat64;
  arithmetic.sum_bounds_ = bounds;
  return arithmetic;
}

Arithmetic Arithmetic::perturbed(const Perturbation& perturbation, SumBounds* bounds) {
  Arithmetic arithmetic = float64(bounds);
  arithmetic.mode_ = Mode::kPerturbed;
  arithmetic.perturbation_ = perturbation;
  arithmetic.random_state_ = static_cast<std::uint64_t>(perturbation.run) << 48;
  return arithmetic;
}

DType Arithmetic::storage(DType dtype) const { return is_wide() ? wide_dtype(dtype) : dtype; }

Tensor Arithmetic::admit_feed(const Tensor& feed) {
  return admit_within(feed, perturbation_.input_uncertainty);
}

Tensor Arithmetic::admit(const Tensor& exact) { return admit_within(exact, 0); }

Tensor Arithmetic::admit_within(const Tensor& exact, double uncertainty) {
  const bool changes = flushes() || uncertainty > 0 || freedom().stores_16_bits();
  // An unchanged tensor stays in its own dtype until it is read, so Bitcast sees every bit of it.
  if (!changes || !kInexact.has(exact.dtype())) return exact;
  const DType wide = storage(exact.dtype());
  Tensor admitted = exact.dtype() == wide ? exact.clone() : convert(exact, wide);
  const double epsilons = uncertainty / float_format(exact.dtype()).epsilon;
  settle(admitted, exact.dtype(), [&](std::int64_t, double) { return epsilons; });
  return admitted;
}

void Arithmetic::settle(Tensor& result, DType dtype, const Amount& amount) {
  const bool is_bounded = is_perturbed() || (mode_ == Mode::kFloat64 && formula_depth_ == 0);
  if (!is_bounded || !kInexact.has(dtype)) return;

  const double epsilon = float_format(dtype).epsilon;
  const FloatFormat stored = storage_format(dtype, freedom());
  const double storage_epsilon = stored.epsilon > epsilon ? stored.epsilon : 0;
  const double overflow =
      defers_overflow() ? HUGE_VAL : stored.largest + stored.ulp(stored.largest) / 2;
  const double share = reach();
  const double underflow = flushes() ? stored.smallest_normal : 0;
  const std::span<double> parts = parts_of(result);
  const std::size_t width = kComplexes.has(dtype) ? 2 : 1;

  for (std::int64_t i = 0; i < result.size(); ++i) {
    const std::span<double> element = parts.subspan(i * width, width);
    const double magnitude = width == 1 ? std::abs(element[0]) : std::hypot(element[0], element[1]);
    const bool moves = is_perturbed() && std::isfinite(magnitude);
    const Move move = moves ? amount(i, magnitude) : Move(0);
    const double rounding = epsilon * move.epsilons;
    for (double& part : element) {
      // An exact value that the declared format holds is stored as it is.
      const bool is_rounded =
          moves && storage_epsilon > 0 && (rounding > 0 || stored.round(part) != part);
      const double distance = rounding + (is_rounded ? storage_epsilon * magnitude : 0);
      if (distance > 0) {
        part = cancels() && std::abs(part) <= rounding ? 0 : part + next_sign() * share * distance;
        part = std::clamp(part, move.low, move.high);
      }
      if (std::abs(part) >= overflow) part = std::copysign(HUGE_VAL, part);
      if (std::abs(part) < underflow) part = std::copysign(0.0, part);
    }
  }
}

// The last runs move by less and less. Then only a result that jumps takes just a few values.
double Arithmetic::reach() const {
  const double late = std::max(perturbation_.run - 1, 0) / (Perturbation::kRuns - 1.0);
  const double cube = late * late * late;
  return 1 - cube * cube;
}

Tensor Arithmetic::overflowed(const Tensor& values, DType dtype) const {
  if (!kInexact.has(dtype) || values.dtype() != wide_dtype(dtype)) return values;
  const FloatFormat stored = storage_format(dtype, freedom());
  Tensor bounded = values.clone();
  for (double& part : parts_of(bounded)) {
    if (std::isinf(stored.round(part))) part = std::copysign(HUGE_VAL, part);
  }
  return bounded;
}

Tensor Arithmetic::jitter(const Tensor& operand, DType dtype) {
  if (!is_perturbed() || !kInexact.has(dtype)) return operand;
  const double epsilon = float_format(dtype).epsilon;
  Tensor moved = operand.clone();
  for (double& part : parts_of(moved)) {
    // The largest float64 stays finite, and nothing crosses ±1, where many a domain ends.
    const double scaled = part * (1 + next_sign() * epsilon);
    const bool stays_on_its_side = (std::abs(part) - 1) * (std::abs(scaled) - 1) > 0;
    if (std::isfinite(scaled) && stays_on_its_side) part = scaled;
  }
  return moved;
}

double Arithmetic::next_sign() {
  if (!is_perturbed()) return 0;
  if (perturbation_.run < 2) return perturbation_.run == 0 ? 1 : -1;
  return static_cast<double>(next_bits() >> 63) * 2 - 1;
}

// A multiply-and-shift hash of a counter: the same on every platform, and cheap per element.
std::uint64_t Arithmetic::next_bits() {
  std::uint64_t bits = ++random_state_ * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 31)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 29)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 32);
}

void Arithmetic::shuffle(std::span<std::int64_t> items) {
  if (!is_perturbed() || items.empty()) return;
  // Rotations bring each of a few items to every place, which chance might not.
  if (perturbation_.run < Perturbation::kRuns / 2) {
    std::rotate(items.begin(), items.begin() + (perturbation_.run + 1) % std::ssize(items),
                items.end());
    return;
  }
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[next_bits() % i]);
}

}  // namespace assay::reference
