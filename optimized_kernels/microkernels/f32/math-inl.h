// Highway's form of include guard, which opens again for each instruction set.
#if defined(ASSAY_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_MATH_INL_H
#undef ASSAY_MATH_INL_H
#else
#define ASSAY_MATH_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>

#include <limits>

#include "optimized_kernels/microkernels/f32/vector-inl.h"

// Transcendental functions of any float. Highway's own hold only for finite arguments in a range.
HWY_BEFORE_NAMESPACE();
namespace assay::optimized::f32::HWY_NAMESPACE {

/// The coefficients start at the highest power.
template <class... Rest>
HWY_INLINE Vector polynomial(Vector x, float first, Rest... rest) {
  Vector sum = splat(first);
  ((sum = hn::MulAdd(sum, x, splat(rest))), ...);
  return sum;
}

/// Beyond this, exp(x) overflows and exp(-x) is zero.
inline constexpr float kExpLimit = 104.5f;

/// Turns NaN into a number too, since Highway converts the argument to an integer.
HWY_INLINE Vector limit_magnitude(Vector x, float limit) {
  return hn::IfThenElse(hn::Lt(hn::Abs(x), splat(limit)), x, hn::CopySignToAbs(splat(limit), x));
}

HWY_INLINE Vector exp(Vector x) {
  return keep_nan(x, hn::Exp(kFloats, limit_magnitude(x, kExpLimit)));
}

HWY_INLINE Vector expm1(Vector x) {
  return keep_nan(x, hn::Expm1(kFloats, limit_magnitude(x, kExpLimit)));
}

HWY_INLINE Vector log(Vector x) {
  const Vector special =
      hn::IfThenElse(hn::Lt(x, zeros()), splat(std::numeric_limits<float>::quiet_NaN()),
                     hn::IfThenElse(hn::Eq(x, zeros()), splat(-kInfinity), x));
  const auto ordinary = hn::And(hn::Gt(x, zeros()), hn::Lt(x, splat(kInfinity)));
  return hn::IfThenElse(ordinary, hn::Log(kFloats, hn::IfThenElse(ordinary, x, splat(1))), special);
}

HWY_INLINE Vector softplus(Vector x) {
  return hn::Add(at_least(x, zeros()), hn::Log1p(kFloats, exp(hn::Neg(hn::Abs(x)))));
}

/// erfc(a) = exp(-a²) t P(t) for a >= 0, where t = 1 / (1 + 0.4 a). P is a minimax fit on
/// [0, 10.1], past which the result is zero; its relative error is 6.3e-8.
HWY_INLINE Vector erfc_of_positive(Vector a) {
  const Vector t = hn::Div(splat(1), hn::MulAdd(a, splat(0.4f), splat(1)));
  const Vector fit =
      polynomial(t, 0.0414302741f, -0.141189807f, 0.0858049847f, 0.0858628604f, 0.0812237509f,
                 0.192761503f, 0.202050907f, 0.226419988f, 0.225635601f);
  return hn::Mul(hn::Mul(t, fit), exp(hn::Neg(hn::Mul(a, a))));
}

HWY_INLINE Vector erfc(Vector x) {
  const Vector tail = erfc_of_positive(hn::Abs(x));
  return hn::IfThenElse(hn::Lt(x, zeros()), hn::Sub(splat(2), tail), tail);
}

/// 1 - erfc would cancel near zero, so |x| < 1 has a fit of its own, good to 1.3e-9.
HWY_INLINE Vector erf(Vector x) {
  const Vector a = hn::Abs(x);
  const Vector fit = polynomial(hn::Mul(a, a), 7.85368807e-05f, -0.000801014721f, 0.00518832309f,
                                -0.0268538099f, 0.112835851f, -0.376126258f, 1.12837917f);
  const Vector far = hn::Sub(splat(1), erfc_of_positive(a));
  return hn::CopySign(hn::IfThenElse(hn::Lt(a, splat(1)), hn::Mul(a, fit), far), x);
}

}  // namespace assay::optimized::f32::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
