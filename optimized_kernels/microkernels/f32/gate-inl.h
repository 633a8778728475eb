// Highway's form of include guard, which opens again for each instruction set.
#if defined(ASSAY_GATE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_GATE_INL_H
#undef ASSAY_GATE_INL_H
#else
#define ASSAY_GATE_INL_H
#endif

#include "optimized_kernels/microkernels/f32/vector-inl.h"

// Sigmoid, tanh, swish, GELU and the exponential under them and under softmax. Networks spend real
// time here, and each is one long chain of dependent instructions, so they take several vectors in
// lockstep.
HWY_BEFORE_NAMESPACE();
namespace assay::optimized::f32::HWY_NAMESPACE {

template <int kCount>
struct Bundle {
  Vector at[kCount];
};

template <class Function, int kCount, class... Rest>
HWY_INLINE Bundle<kCount> each(Function function, const Bundle<kCount>& x, const Rest&... rest) {
  Bundle<kCount> y{};
  ASSAY_UNROLL for (int v = 0; v < kCount; ++v) y.at[v] = function(x.at[v], rest.at[v]...);
  return y;
}

/// The coefficients start at the highest power.
template <int kCount, class... Rest>
HWY_INLINE Bundle<kCount> polynomial(const Bundle<kCount>& x, float first, Rest... rest) {
  Bundle<kCount> sum = each([=](Vector) { return splat(first); }, x);
  const auto step = [&](float term) {
    sum = each([=](Vector s, Vector v) { return hn::MulAdd(s, v, splat(term)); }, sum, x);
  };
  (step(rest), ...);
  return sum;
}

// Adding this rounds to an integer n, and leaves the exponent field of 2^n in the lowest bits.
inline constexpr float kRounder = 0x1.8p23f + 127;
inline constexpr float kLog2OfE = 1.44269504f;

/// 2^n of n + kRounder: zero for n = -127, and infinite for 128.
HWY_INLINE Vector whole_power_of_two(Vector rounded) {
  const auto bits = hn::BitCast(hn::RebindToUnsigned<Floats>(), rounded);
  return hn::BitCast(kFloats, hn::ShiftLeft<23>(bits));
}

/// exp(x) to 2ε, but zero below 1e-38 and infinite above 2.4e38.
template <int kCount>
HWY_INLINE Bundle<kCount> quick_exp(Bundle<kCount> x) {
  x = each([](Vector v) { return clamp(v, splat(-88), splat(89)); }, x);
  const auto rounded =
      each([](Vector v) { return hn::MulAdd(v, splat(kLog2OfE), splat(kRounder)); }, x);
  const auto n = each([](Vector v) { return hn::Sub(v, splat(kRounder)); }, rounded);
  for (const float part_of_ln2 : {0.693359375f, -2.12194440e-4f}) {
    x = each([=](Vector v, Vector k) { return hn::NegMulAdd(k, splat(part_of_ln2), v); }, x, n);
  }
  // A minimax fit on ±ln(2)/2, with a relative error of 9.2e-8.
  const auto fit =
      polynomial(x, 0.00829029325f, 0.0418981206f, 0.166676376f, 0.499991481f, 0.999999706f, 1.0f);
  return each([](Vector f, Vector r) { return hn::Mul(f, whole_power_of_two(r)); }, fit, rounded);
}

/// 2^x + addend for x in [-127, 128], by the same fit. In base 2, reducing x takes no product.
template <int kCount>
HWY_INLINE Bundle<kCount> exp2_plus(const Bundle<kCount>& x, float addend) {
  const auto rounded = each([](Vector v) { return hn::Add(v, splat(kRounder)); }, x);
  const auto fraction =
      each([](Vector v, Vector r) { return hn::Sub(v, hn::Sub(r, splat(kRounder))); }, x, rounded);
  const auto fit = polynomial(fraction, 0.00132646929f, 0.0096715568f, 0.0555073421f, 0.240222414f,
                              0.693146977f, 1.0f);
  return each(
      [=](Vector f, Vector r) { return hn::MulAdd(f, whole_power_of_two(r), splat(addend)); }, fit,
      rounded);
}

/// Zero below -88.4.
template <int kCount>
HWY_INLINE Bundle<kCount> sigmoid(const Bundle<kCount>& x) {
  return each([](Vector e) { return hn::Div(splat(1), hn::Add(splat(1), e)); },
              quick_exp(each([](Vector v) { return hn::Neg(v); }, x)));
}

/// 1 - 2 / (exp(2x) + 1) would cancel near zero, so |x| < 0.625 has a minimax fit, good to 4.4e-9.
template <int kCount>
HWY_INLINE Bundle<kCount> tanh(const Bundle<kCount>& x) {
  const auto a = each([](Vector v) { return hn::Abs(v); }, x);
  const auto square = each([](Vector v) { return hn::Mul(v, v); }, a);
  const auto fit = polynomial(square, -0.0057049848f, 0.0206390854f, -0.0537397145f, 0.133314422f,
                              -0.333332819f);
  const auto near = each(
      [](Vector v, Vector s, Vector f) { return hn::MulAdd(hn::Mul(s, f), v, v); }, a, square, fit);
  const auto far =
      each([](Vector e) { return hn::Sub(splat(1), hn::Div(splat(2), hn::Add(e, splat(1)))); },
           quick_exp(each([](Vector v) { return hn::Add(v, v); }, a)));
  const auto choose = [](Vector v, Vector small, Vector large) {
    return hn::CopySign(hn::IfThenElse(hn::Lt(hn::Abs(v), splat(0.625f)), small, large), v);
  };
  return each(choose, x, near, far);
}

/// x Φ(x). log2 Φ(-|x|) is a polynomial, fitted for an error of 8e-8 in Φ, that falls for ever.
template <int kCount>
HWY_INLINE Bundle<kCount> gelu(const Bundle<kCount>& x) {
  const auto exponent =
      polynomial(each([](Vector v) { return hn::Abs(v); }, x), -5.00675992e-07f, 9.28471958e-06f,
                 -3.46059303e-05f, -0.000516617792f, 0.00756458758f, -0.0528370267f, -0.459100322f,
                 -1.15111755f, -0.999999773f);
  const auto tail = exp2_plus(each([](Vector v) { return at_least(v, splat(-127)); }, exponent), 0);
  const auto gate = [](Vector v, Vector t) {
    return hn::Mul(v, hn::IfThenElse(hn::Lt(v, zeros()), t, hn::Sub(splat(1), t)));
  };
  return each(gate, x, tail);
}

/// x sigmoid(alpha x + beta x³), where only a cubic one looks at beta.
template <bool kCubic, int kCount>
HWY_INLINE Bundle<kCount> swish(const Bundle<kCount>& x, float alpha, float beta) {
  const Vector linear = splat(-kLog2OfE * alpha);
  const auto exponent = [=](Vector v) {
    const Vector slope =
        kCubic ? hn::MulAdd(hn::Mul(v, v), splat(-kLog2OfE * beta), linear) : linear;
    return clamp(hn::Mul(v, slope), splat(-127), splat(128));
  };
  return each([](Vector v, Vector d) { return hn::Div(v, d); }, x, exp2_plus(each(exponent, x), 1));
}

/// y = function(x, count), a bundle at a time. Only a bundle of one vector may have count < kLanes.
template <class Function>
HWY_INLINE void map_bundles(std::int64_t size, const float* x, float* y, const Function& function) {
  constexpr int kCount = 4;
  for (; size >= kCount * kLanes; size -= kCount * kLanes) {
    Bundle<kCount> values{};
    ASSAY_UNROLL for (int v = 0; v < kCount; ++v, x += kLanes) values.at[v] = load(x);
    values = function(values, kLanes);
    ASSAY_UNROLL for (int v = 0; v < kCount; ++v, y += kLanes) store(values.at[v], y);
  }
  for (; size > 0; size -= kLanes, x += kLanes, y += kLanes) {
    const std::int64_t count = std::min(size, kLanes);
    store(function(Bundle<1>{load(x, count)}, count).at[0], y, count);
  }
}

}  // namespace assay::optimized::f32::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
