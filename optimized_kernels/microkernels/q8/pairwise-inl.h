// Included once for each instruction set.

#include <cmath>

#include "optimized_kernels/microkernels/q8/bytes-inl.h"
#include "optimized_kernels/microkernels/q8/elementwise.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::q8::HWY_NAMESPACE {

/// Works on levels, with the zeros and the rounding in one bias.
class FixedSum {
 public:
  HWY_INLINE explicit FixedSum(const PairwiseParameters& f)
      : a_(f.a), b_(f.b), y_(f.y), shift_(f.shift) {
    const auto p = static_cast<std::int16_t>(f.p), q = static_cast<std::int16_t>(f.q);
    p_ = hn::Set(kI16, p);
    q_ = hn::Set(kI16, q);
    bias_ = hn::Set(kI32, ((2 * f.y.zero + 1) << f.shift) / 2 - f.a.zero * p - f.b.zero * q);
  }

  HWY_INLINE U8 operator()(U8 a, U8 b) const {
    a = a_.levels(a);
    b = b_.levels(b);
    return y_.from_levels(narrow(sums(half<0>(a), half<0>(b)), sums(half<1>(a), half<1>(b))));
  }

 private:
  HWY_INLINE I16 sums(I16 a, I16 b) const {
    // A shift by a vector is one operation on x86, and a shift by a scalar two.
    const I32 shift = hn::Set(kI32, shift_);
    return narrow(hn::Shr(biased<0>(a, b), shift), hn::Shr(biased<1>(a, b), shift));
  }

  template <int kHalf>
  HWY_INLINE I32 biased(I16 a, I16 b) const {
#ifdef ASSAY_X86
    const I32 pairs = interleave<kHalf>(a, b), factors = interleave<0>(p_, q_);
    return hn::Add(bias_, I32{ASSAY_X86(madd_epi16)(pairs.raw, factors.raw)});
#elif ASSAY_IS_NEON()
    const auto plus_product = [](int32x4_t sum, I16 x, I16 y) {
      return kHalf == 0 ? vmlal_s16(sum, vget_low_s16(x.raw), vget_low_s16(y.raw))
                        : vmlal_high_s16(sum, x.raw, y.raw);
    };
    return I32(plus_product(plus_product(bias_.raw, a, p_), b, q_));
#else
    return hn::Add(
        bias_, hn::Add(hn::Mul(half<kHalf>(a), half<0>(p_)), hn::Mul(half<kHalf>(b), half<0>(q_))));
#endif
  }

  Coder a_, b_, y_;
  int shift_;
  I16 p_, q_;
  I32 bias_;
};

template <bool kSquares>
class FloatSum {
 public:
  HWY_INLINE explicit FloatSum(const PairwiseParameters& f)
      : a_(f.a),
        b_(f.b),
        y_(f.y),
        p_(hn::Set(kF32, static_cast<float>(f.p))),
        q_(hn::Set(kF32, static_cast<float>(f.q))) {}

  HWY_INLINE U8 operator()(U8 a, U8 b) const {
    a = a_.levels(a);
    b = b_.levels(b);
    return y_.from_steps(sums(half<0>(a), half<0>(b)), sums(half<1>(a), half<1>(b)));
  }

 private:
  HWY_INLINE I16 sums(I16 a, I16 b) const {
    return narrow(sums(half<0>(a), half<0>(b)), sums(half<1>(a), half<1>(b)));
  }
  HWY_INLINE I32 sums(I32 a, I32 b) const {
    const F32 sum = hn::Add(hn::Mul(to_floats(hn::Sub(a, half<0>(a_.zero))), p_),
                            hn::Mul(to_floats(hn::Sub(b, half<0>(b_.zero))), q_));
    return nearest(kSquares ? hn::Mul(sum, sum) : sum);
  }

  Coder a_, b_, y_;
  F32 p_, q_;
};

class ScaledProduct {
 public:
  HWY_INLINE explicit ScaledProduct(const PairwiseParameters& f)
      : a_(f.a), b_(f.b), y_(f.y), p_(hn::Set(kF32, static_cast<float>(f.p))) {}

  HWY_INLINE U8 operator()(U8 a, U8 b) const {
    return y_.from_steps(scaled(a_.steps<0>(a), b_.steps<0>(b)),
                         scaled(a_.steps<1>(a), b_.steps<1>(b)));
  }

 private:
  HWY_INLINE I16 scaled(I16 a, I16 b) const {
    return narrow(nearest(hn::Mul(to_floats(product<0>(a, b)), p_)),
                  nearest(hn::Mul(to_floats(product<1>(a, b)), p_)));
  }

  template <int kHalf>
  static HWY_INLINE I32 product(I16 a, I16 b) {
#ifdef ASSAY_X86
    return interleave<kHalf>(hn::Mul(a, b), hn::MulHigh(a, b));
#elif ASSAY_IS_NEON()
    return I32(kHalf == 0 ? vmull_s16(vget_low_s16(a.raw), vget_low_s16(b.raw))
                          : vmull_high_s16(a.raw, b.raw));
#else
    return hn::Mul(half<kHalf>(a), half<kHalf>(b));
#endif
  }

  Coder a_, b_, y_;
  F32 p_;
};

template <bool kLarger>
class Extreme {
 public:
  HWY_INLINE explicit Extreme(const PairwiseParameters& f) : y_(f.y) {}

  HWY_INLINE U8 operator()(U8 a, U8 b) const {
    a = y_.levels(a);
    b = y_.levels(b);
    return y_.from_levels(kLarger ? hn::Max(a, b) : hn::Min(a, b));
  }

 private:
  Coder y_;
};

template <class Function>
HWY_FLATTEN void pairwise(const PairwiseArgs& args, const PairwiseParameters& parameters) {
  const Function function(parameters);
  auto [rows, columns, a, b, y, a_row_stride, b_row_stride, b_repeats] = args;
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::uint8_t* a_row = a + row * a_row_stride;
    const std::uint8_t* b_row = b + row * b_row_stride;
    if (b_repeats) {
      const U8 repeated = hn::Set(kU8, *b_row);
      fill_bytes(y + row * columns, columns, [&](std::int64_t at, std::int64_t count) HWY_ATTR {
        return function(load_bytes(a_row + at, count), repeated);
      });
    } else {
      fill_bytes(y + row * columns, columns, [&](std::int64_t at, std::int64_t count) HWY_ATTR {
        return function(load_bytes(a_row + at, count), load_bytes(b_row + at, count));
      });
    }
  }
}

template <bool kSquares>
void slow_sum(const PairwiseArgs& args, const PairwiseParameters& f) {
  for (std::int64_t i = 0; i < args.rows; ++i) {
    for (std::int64_t j = 0; j < args.columns; ++j) {
      const int a = (args.a[i * args.a_row_stride + j] ^ f.a.flip) - f.a.zero;
      const int b =
          (args.b[i * args.b_row_stride + (args.b_repeats ? 0 : j)] ^ f.b.flip) - f.b.zero;
      const double sum = a * f.p + b * f.q;
      const double level = std::round(kSquares ? sum * sum : sum) + f.y.zero;
      args.y[i * args.columns + j] =
          static_cast<std::uint8_t>(std::clamp<double>(level, f.y.lowest, f.y.highest)) ^ f.y.flip;
    }
  }
}

template <Pairwise kKey>
constexpr PairwiseFunction pairwise_kernel() {
  if constexpr (kKey == Pairwise::kFixedSum) return pairwise<FixedSum>;
  if constexpr (kKey == Pairwise::kSum) return pairwise<FloatSum<false>>;
  if constexpr (kKey == Pairwise::kSquaredSum) return pairwise<FloatSum<true>>;
  if constexpr (kKey == Pairwise::kProduct) return pairwise<ScaledProduct>;
  if constexpr (kKey == Pairwise::kSlowSum) return slow_sum<false>;
  if constexpr (kKey == Pairwise::kSlowSquaredSum) return slow_sum<true>;
  if constexpr (kKey == Pairwise::kMaximum) return pairwise<Extreme<true>>;
  if constexpr (kKey == Pairwise::kMinimum) return pairwise<Extreme<false>>;
}

}  // namespace assay::optimized::q8::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
