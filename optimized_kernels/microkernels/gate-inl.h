// Highway's form of include guard, which opens again for each instruction set.
#if defined(ASSAY_GATE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_GATE_INL_H
#undef ASSAY_GATE_INL_H
#else
#define ASSAY_GATE_INL_H
#endif

#include "optimized_kernels/microkernels/vector-inl.h"

// Swish, GELU and the exponential under them and under softmax. Networks spend real time here, and
// each is one long chain of dependent instructions, so they take several vectors in lockstep.
HWY_BEFORE_NAMESPACE();
namespace assay::optimized::HWY_NAMESPACE {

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

/// exp(x) to 2ε, but zero below 1e-38 and infinite above 2.4e38.
template <int kCount>
HWY_INLINE Bundle<kCount> quick_exp(Bundle<kCount> x) {
  // Adding this rounds to an integer n, and leaves the exponent field of 2^n in the lowest bits.
  constexpr float kRounder = 0x1.8p23f + 127;
  x = each([](Vector v) { return clamp(v, splat(-88), splat(89)); }, x);
  const auto rounded =
      each([](Vector v) { return hn::MulAdd(v, splat(1.44269504f), splat(kRounder)); }, x);
  const auto n = each([](Vector v) { return hn::Sub(v, splat(kRounder)); }, rounded);
  for (const float part_of_ln2 : {0.693359375f, -2.12194440e-4f}) {
    x = each([=](Vector v, Vector k) { return hn::NegMulAdd(k, splat(part_of_ln2), v); }, x, n);
  }
  const auto scale = [](Vector fit, Vector exponent) {
    const auto bits = hn::BitCast(hn::RebindToUnsigned<Floats>(), exponent);
    return hn::Mul(fit, hn::BitCast(kFloats, hn::ShiftLeft<23>(bits)));
  };
  // A minimax fit on ±ln(2)/2, with a relative error of 9.2e-8.
  return each(
      scale,
      polynomial(x, 0.00829029325f, 0.0418981206f, 0.166676376f, 0.499991481f, 0.999999706f, 1.0f),
      rounded);
}

/// x Φ(x). log Φ(-|x|) is a polynomial, fitted for an error of 8e-8 in Φ, that falls for ever.
template <int kCount>
HWY_INLINE Bundle<kCount> gelu(const Bundle<kCount>& x) {
  const auto tail =
      quick_exp(polynomial(each([](Vector v) { return hn::Abs(v); }, x), -3.47042152e-07f,
                           6.4356772e-06f, -2.3987003e-05f, -0.000358092166f, 0.00524337255f,
                           -0.0366238361f, -0.318224094f, -0.797893887f, -0.693147023f));
  const auto gate = [](Vector v, Vector t) {
    return hn::Mul(v, hn::IfThenElse(hn::Lt(v, zeros()), t, hn::Sub(splat(1), t)));
  };
  return each(gate, x, tail);
}

/// x sigmoid(alpha x + beta x³), where only a cubic one looks at beta.
template <bool kCubic, int kCount>
HWY_INLINE Bundle<kCount> swish(const Bundle<kCount>& x, float alpha, float beta) {
  const auto negated_argument = [=](Vector v) {
    return hn::Mul(v,
                   kCubic ? hn::MulAdd(hn::Mul(v, v), splat(-beta), splat(-alpha)) : splat(-alpha));
  };
  return each([](Vector v, Vector e) { return hn::Div(v, hn::Add(e, splat(1))); }, x,
              quick_exp(each(negated_argument, x)));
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

}  // namespace assay::optimized::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
