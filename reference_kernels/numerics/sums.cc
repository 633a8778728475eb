#include "reference_kernels/numerics/sums.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <type_traits>

#include "graph/convert.h"
#include "reference_kernels/numerics/winograd_bound.h"

namespace assay::reference {

class Sums::Accumulator {
 public:
  virtual ~Accumulator() = default;
  virtual void add_operand(const Tensor& tensor) = 0;
  virtual void add(Stripe totals, Terms terms, std::int64_t count) = 0;
  virtual void add_products(Stripe totals, Terms a, Terms b, std::int64_t count) = 0;

  Tensor totals;
};

namespace {

template <DType kDType>
Float16Bits<kDType> operator+(Float16Bits<kDType> a, Float16Bits<kDType> b) {
  return Float16Bits<kDType>(static_cast<double>(a) + static_cast<double>(b));
}

template <DType kDType>
Float16Bits<kDType> operator*(Float16Bits<kDType> a, Float16Bits<kDType> b) {
  return Float16Bits<kDType>(static_cast<double>(a) * static_cast<double>(b));
}

/// Adds term after term in T's own arithmetic.
template <class T>
class AccumulatorOf : public Sums::Accumulator {
 public:
  explicit AccumulatorOf(const Shape& shape) {
    totals = Tensor(kDTypeOf<T>, shape);
    totals_ = totals.data<T>().data();
  }

  void add_operand(const Tensor& tensor) override {
    operands_.push_back(convert(tensor, kDTypeOf<T>));
  }

  void add(Stripe to, Sums::Terms terms, std::int64_t count) override {
    T* total = totals_ + to.offset;
    const T* x = first(terms);
    for (std::int64_t j = 0; j < count; ++j) {
      total[j * to.stride] = total[j * to.stride] + x[j * terms.stripe.stride];
    }
  }

  void add_products(Stripe to, Sums::Terms a, Sums::Terms b, std::int64_t count) override {
    T* total = totals_ + to.offset;
    const T* x = first(a);
    const T* y = first(b);
    if constexpr (std::is_floating_point_v<T>) {
      // The inner loop of convolutions and matrix products. Each lane is a different total, so
      // vectors reorder no sum.
      if (to.stride == 1 && a.stripe.stride == 0 && b.stripe.stride == 1) {
        const T factor = *x;
#pragma omp simd simdlen(8)
        for (std::int64_t j = 0; j < count; ++j) total[j] += factor * y[j];
        return;
      }
    }
    for (std::int64_t j = 0; j < count; ++j) {
      total[j * to.stride] = total[j * to.stride] + x[j * a.stripe.stride] * y[j * b.stripe.stride];
    }
  }

 private:
  const T* first(Sums::Terms terms) const {
    return reinterpret_cast<const T*>(operands_[terms.operand].bytes()) + terms.stripe.offset;
  }

  T* totals_;
  std::vector<Tensor> operands_;
};

class MagnitudeAccumulator : public AccumulatorOf<double> {
 public:
  using AccumulatorOf::AccumulatorOf;

  void add_operand(const Tensor& tensor) override {
    AccumulatorOf::add_operand(Tensor::of<double>(tensor.shape(), magnitudes(tensor)));
  }
};

std::unique_ptr<Sums::Accumulator> make_accumulator(DType dtype, const Shape& shape) {
  switch (dtype) {
    // clang-format off
    case DType::kFloat16: return std::make_unique<AccumulatorOf<Float16>>(shape);
    case DType::kBFloat16: return std::make_unique<AccumulatorOf<BFloat16>>(shape);
    case DType::kFloat32: return std::make_unique<AccumulatorOf<float>>(shape);
    case DType::kFloat64: return std::make_unique<AccumulatorOf<double>>(shape);
    case DType::kComplex64: return std::make_unique<AccumulatorOf<std::complex<float>>>(shape);
    case DType::kComplex128: return std::make_unique<AccumulatorOf<Complex>>(shape);
    case DType::kUInt64: return std::make_unique<AccumulatorOf<std::uint64_t>>(shape);
    default: return std::make_unique<AccumulatorOf<std::int64_t>>(shape);
      // clang-format on
  }
}

}  // namespace

Sums::Sums(Call& call, Shape shape)
    : call_(call),
      shape_(std::move(shape)),
      size_(shape_.element_count()),
      reuse_(call.node().reuse) {
  const DType dtype = call.output_dtype(0);
  accumulators_.push_back(make_accumulator(wide_dtype(dtype), shape_));

  SumBounds* bounds = call.arithmetic().sum_bounds();
  if (bounds == nullptr || !kInexact.has(dtype)) return;
  bound_ = &(*bounds)[{call.owner(), call.state().sums_made++}];
  if (std::ssize(bound_->rounding) != size_ || !bound_->is_finite) {
    // A perturbed run that takes another path through the graph measures for itself alone. If it
    // shared that, a verdict would depend on which runs other backends had needed.
    if (call.arithmetic().is_perturbed()) bound_ = &own_bound_;
    accumulators_.push_back(std::make_unique<MagnitudeAccumulator>(shape_));
    accumulators_.push_back(make_accumulator(dtype, shape_));
    term_counts_.resize(size_);
  }
}

Sums::~Sums() = default;

Sums::Operand Sums::operand(const Tensor& tensor) {
  for (const auto& accumulator : accumulators_) accumulator->add_operand(tensor);
  if (bound_ != nullptr && operand_step_ > 0) {
    operand_step_ =
        std::min(operand_step_, kComplexes.has(tensor.dtype()) ? 0 : common_step(tensor));
  }
  operand_sizes_.push_back(tensor.size());
  return {static_cast<int>(operand_sizes_.size()) - 1};
}

inline void Sums::check(Stripe stripe, std::int64_t count, std::int64_t size) const {
  const std::int64_t last = stripe.offset + (count - 1) * stripe.stride;
  if (std::min(stripe.offset, last) < 0 || std::max(stripe.offset, last) >= size) {
    fail("a sum reaches past the {} elements of its tensor", size);
  }
}

inline void Sums::count_terms(Stripe totals, std::int64_t count) {
  check(totals, count, size_);
  if (!term_counts_.empty()) {
    std::int32_t* counts = &term_counts_[totals.offset];
    for (std::int64_t j = 0; j < count; ++j) ++counts[j * totals.stride];
  }
  call_.run().count_work(count);
}

void Sums::add(Stripe totals, Terms terms, std::int64_t count) {
  if (count <= 0) return;
  check(terms.stripe, count, operand_sizes_[terms.operand]);
  count_terms(totals, count);
  for (const auto& accumulator : accumulators_) accumulator->add(totals, terms, count);
}

void Sums::add_products(Stripe totals, Terms a, Terms b, std::int64_t count) {
  if (count <= 0) return;
  check(a.stripe, count, operand_sizes_[a.operand]);
  check(b.stripe, count, operand_sizes_[b.operand]);
  has_products_ = true;
  count_terms(totals, count);
  for (const auto& accumulator : accumulators_) accumulator->add_products(totals, a, b, count);
}

void Sums::carry(std::int64_t to, std::int64_t from) {
  for (const auto& accumulator : accumulators_) {
    accumulator->totals.copy_from(to, accumulator->totals, from);
  }
  if (!term_counts_.empty()) term_counts_[to] = term_counts_[from];
}

double Sums::term_step() const { return operand_step_ * (has_products_ ? operand_step_ : 1); }

// Multiples of one step add up exactly, in any order, while the dtype can count them.
void Sums::find_exact_totals(SumBound& bound) const {
  const FloatFormat& format = float_format(call_.output_dtype(0));
  bound.step = term_step();
  if (bound.step < format.smallest_normal || reuse_ == Reuse::kFolded) return;
  // A backend may start a product's sum from a bias, or fold a factor into it. Then only a lone
  // power of two is safe.
  const bool may_be_regrouped = reuse_ > (has_products_ ? Reuse::kNone : Reuse::kMultiplied);
  const double most = may_be_regrouped ? bound.step : 2 * bound.step / format.epsilon;
  for (const double magnitude : accumulators_[1]->totals.data<double>()) {
    bound.is_exact.push_back(magnitude <= most);
  }
}

SumBound Sums::measure_bound(const Tensor& totals) const {
  const Tensor& magnitude_sums = accumulators_[1]->totals;
  Tensor drift = convert(accumulators_[2]->totals, totals.dtype()).clone();
  Tensor exact = totals;
  std::transform(parts_of(drift).begin(), parts_of(drift).end(), parts_of(exact).begin(),
                 parts_of(drift).begin(), std::minus());

  // In epsilons: √n·Σ|terms| + 2·|sequential sum − y| / ε.
  SumBound bound{.rounding = magnitudes(drift)};
  const double epsilon = float_format(call_.output_dtype(0)).epsilon;
  const std::span<const double> magnitude = magnitude_sums.data<double>();
  const bool is_real = totals.dtype() == DType::kFloat64;
  const std::span<const double> total = parts_of(exact);
  bound.signs.resize(size_);
  for (std::int64_t i = 0; i < size_; ++i) {
    if (is_real && std::abs(total[i]) == magnitude[i]) bound.signs[i] = sign_of(total[i]);
    double& amount = bound.rounding[i];
    // Terms of one sign overflow in any order. Others that do so partway can come out as anything.
    if (!std::isfinite(amount)) amount = bound.signs[i] != 0 ? 0 : HUGE_VAL;
    amount = std::sqrt(term_counts_[i]) * magnitude[i] + 2 * amount / epsilon;
    if (std::isnan(amount)) amount = HUGE_VAL;
    bound.most_terms = std::max(bound.most_terms, term_counts_[i]);
    bound.is_finite &= std::isfinite(magnitude[i]);
  }
  find_exact_totals(bound);
  if (winograd_dilations_) bound.winograd = winograd_bound(magnitude_sums, *winograd_dilations_);
  return bound;
}

Tensor Sums::finish() {
  Tensor totals = accumulators_[0]->totals;
  if (bound_ == nullptr) return totals;
  if (!term_counts_.empty()) *bound_ = measure_bound(totals);

  const SumBound& bound = *bound_;
  if (has_products_) call_.state().most_products = bound.most_terms;
  const bool uses_winograd = call_.arithmetic().freedom().winograd && !bound.winograd.empty();
  const bool has_exact_totals = !bound.is_exact.empty() && term_step() >= bound.step;
  const std::span<const double> total = parts_of(totals);
  call_.move(totals, [&](std::int64_t i, double) -> Move {
    if (uses_winograd) return bound.rounding[i] + bound.winograd[i];
    if (has_exact_totals && bound.is_exact[i]) return 0;
    // No rounding takes terms of one sign across zero.
    if (bound.signs[i] > 0) return {bound.rounding[i], std::min(total[i], 0.0)};
    if (bound.signs[i] < 0) return {bound.rounding[i], -HUGE_VAL, std::max(total[i], 0.0)};
    return bound.rounding[i];
  });
  return totals;
}

}  // namespace assay::reference
