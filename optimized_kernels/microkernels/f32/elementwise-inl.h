// Included by elementwise.cc, once for each instruction set.

#include <cmath>

#include "optimized_kernels/microkernels/f32/elementwise.h"
#include "optimized_kernels/microkernels/f32/gate-inl.h"
#include "optimized_kernels/microkernels/f32/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::f32::HWY_NAMESPACE {

HWY_INLINE Vector hard_sigmoid(Vector x) {
  return hn::Mul(clamp(hn::Add(x, splat(3)), zeros(), splat(6)), splat(1.0f / 6));
}

/// Where a sigmoid is subnormal it equals exp(x), which the quick exponential makes zero.
HWY_INLINE Vector with_subnormal_sigmoid(Vector x, Vector y) {
  const auto is_tiny = hn::Lt(x, splat(-87));
  return HWY_LIKELY(hn::AllFalse(kFloats, is_tiny)) ? y : hn::IfThenElse(is_tiny, exp(x), y);
}

template <Unary kFunction>
HWY_INLINE Vector apply(Vector x, Vector alpha, Vector beta) {
  using enum Unary;
  const auto positive = hn::Gt(x, zeros());
  if constexpr (kFunction == kAbs) return hn::Abs(x);
  if constexpr (kFunction == kCeil) return hn::Ceil(x);
  if constexpr (kFunction == kClamp) return clamp(x, alpha, beta);
  if constexpr (kFunction == kElu) return hn::IfThenElse(positive, x, expm1(x));
  if constexpr (kFunction == kErf) return erf(x);
  if constexpr (kFunction == kErfc) return erfc(x);
  if constexpr (kFunction == kExp) return exp(x);
  if constexpr (kFunction == kFloor) return hn::Floor(x);
  if constexpr (kFunction == kHardSigmoid) return hard_sigmoid(x);
  if constexpr (kFunction == kHardSwish) return hn::Mul(x, hard_sigmoid(x));
  if constexpr (kFunction == kLeakyRelu) return hn::IfThenElse(positive, x, hn::Mul(x, alpha));
  if constexpr (kFunction == kLog) return log(x);
  if constexpr (kFunction == kNeg) return hn::Neg(x);
  if constexpr (kFunction == kReciprocal) return hn::Div(splat(1), x);
  if constexpr (kFunction == kRsqrt) return hn::Div(splat(1), hn::Sqrt(x));
  if constexpr (kFunction == kSelu) {
    return hn::IfThenElse(positive, hn::Mul(x, splat(1.05070098735548f)),
                          hn::Mul(expm1(x), splat(1.75809934084738f)));
  }
  if constexpr (kFunction == kSoftplus) return softplus(x);
  if constexpr (kFunction == kSoftsign) return hn::Div(x, hn::Add(splat(1), hn::Abs(x)));
  if constexpr (kFunction == kSqrt) return hn::Sqrt(x);
  if constexpr (kFunction == kSquare) return hn::Mul(x, x);
}

template <Unary kFunction>
HWY_FLATTEN void unary(const UnaryArgs& args) {
  using enum Unary;
  const float alpha = args.alpha;
  const float beta = args.beta;
  if constexpr (kFunction == kGelu) {
    map_bundles(args.size, args.x, args.y, [](const auto& x, std::int64_t) { return gelu(x); });
  } else if constexpr (kFunction == kSigmoid) {
    map_bundles(args.size, args.x, args.y, [](const auto& x, std::int64_t) {
      return each([](Vector v, Vector y) { return with_subnormal_sigmoid(v, y); }, x, sigmoid(x));
    });
  } else if constexpr (kFunction == kTanh) {
    map_bundles(args.size, args.x, args.y, [](const auto& x, std::int64_t) { return tanh(x); });
  } else if constexpr (kFunction == kSwish || kFunction == kCubicSwish) {
    map_bundles(args.size, args.x, args.y, [=](const auto& x, std::int64_t) {
      return swish<kFunction == kCubicSwish>(x, alpha, beta);
    });
  } else {
    for_each_vector(args.size, [=, x = args.x, y = args.y](std::int64_t i, std::int64_t count) {
      store(apply<kFunction>(load(x + i, count), splat(alpha), splat(beta)), y + i, count);
    });
  }
}

/// Highway has no power function, and exp(y log x) loses digits in float32.
HWY_INLINE Vector power(Vector base, Vector exponent) {
  float bases[kLanes];
  float exponents[kLanes];
  store(base, bases);
  store(exponent, exponents);
  for (int lane = 0; lane < kLanes; ++lane) bases[lane] = std::pow(bases[lane], exponents[lane]);
  return load(bases);
}

template <Binary kFunction>
HWY_INLINE Vector apply(Vector a, Vector b) {
  using enum Binary;
  if constexpr (kFunction == kAdd) return hn::Add(a, b);
  if constexpr (kFunction == kDiv) return hn::Div(a, b);
  if constexpr (kFunction == kDivNoNan)
    return hn::IfThenZeroElse(hn::Eq(b, zeros()), hn::Div(a, b));
  if constexpr (kFunction == kMax) return maximum(a, b);
  if constexpr (kFunction == kMin) return minimum(a, b);
  if constexpr (kFunction == kMul) return hn::Mul(a, b);
  if constexpr (kFunction == kPow) return power(a, b);
  if constexpr (kFunction == kPrelu)
    return hn::MulAdd(at_most(a, zeros()), b, at_least(a, zeros()));
  if constexpr (kFunction == kSquaredDifference) return hn::Mul(hn::Sub(a, b), hn::Sub(a, b));
  if constexpr (kFunction == kSub) return hn::Sub(a, b);
}

template <Binary kFunction, bool kRepeatA, bool kRepeatB>
HWY_INLINE void binary_rows(const BinaryArgs args) {
  for (std::int64_t row = 0; row < args.rows; ++row) {
    const float* a = args.a.data + row * args.a.row_stride;
    const float* b = args.b.data + row * args.b.row_stride;
    float* y = args.y + row * args.columns;
    const Vector repeated = splat(kRepeatA ? *a : kRepeatB ? *b : 0);
    for_each_vector(args.columns, [&](std::int64_t j, std::int64_t count) {
      store(apply<kFunction>(kRepeatA ? repeated : load(a + j, count),
                             kRepeatB ? repeated : load(b + j, count)),
            y + j, count);
    });
  }
}

template <Binary kFunction>
HWY_FLATTEN void binary(const BinaryArgs& args) {
  if (args.a.repeats) return binary_rows<kFunction, true, false>(args);
  if (args.b.repeats) return binary_rows<kFunction, false, true>(args);
  binary_rows<kFunction, false, false>(args);
}

inline void fill_where(const FillWhereArgs& shared) {
  const FillWhereArgs args = shared;  // A copy, which no store can alias.
  constexpr hn::RebindToSigned<Floats> kWords;
  const auto* flags = reinterpret_cast<const std::uint8_t*>(args.mask);
  std::int64_t i = 0;
  for (; i + kLanes <= args.size; i += kLanes) {
    const auto words =
        hn::PromoteTo(kWords, hn::LoadU(hn::Rebind<std::uint8_t, Floats>(), flags + i));
    const auto fills = hn::RebindMask(kFloats, hn::Eq(words, hn::Set(kWords, args.wanted)));
    store(hn::IfThenElse(fills, splat(args.filler), load(args.y + i)), args.y + i);
  }
  for (; i < args.size; ++i) {
    if (args.mask[i] == args.wanted) args.y[i] = args.filler;
  }
}

}  // namespace assay::optimized::f32::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
