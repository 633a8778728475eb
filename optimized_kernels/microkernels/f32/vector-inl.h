// Highway's form of include guard, which opens again for each instruction set.
#if defined(ASSAY_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_VECTOR_INL_H
#undef ASSAY_VECTOR_INL_H
#else
#define ASSAY_VECTOR_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>

#include "optimized_kernels/cpu/targets.h"
#include "optimized_kernels/microkernels/f32/epilogue.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::f32::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
inline constexpr Floats kFloats;
inline constexpr std::int64_t kLanes = hn::MaxLanes(kFloats);

HWY_INLINE Vector splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Vector zeros() { return hn::Zero(kFloats); }
HWY_INLINE Vector load(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE void store(Vector value, float* to) { hn::StoreU(value, kFloats, to); }

/// Hides where an address came from, or GCC keeps one for each offset from it and spills them.
template <class Address>
HWY_INLINE Address opaque(Address address) {
  asm("" : "+r"(address));
  return address;
}

inline constexpr std::int64_t kLineFloats = 16;

/// Asks for the cache lines of `count` floats at `start + offset`, which need not exist. It does
/// nothing on Arm, where its worth has not been measured.
HWY_INLINE void prefetch(const float* start, std::int64_t offset, std::int64_t count) {
  if (!HWY_ARCH_X86) return;
  const auto address = reinterpret_cast<std::uintptr_t>(start) + offset * sizeof(float);
  _Pragma("GCC unroll 16") for (std::int64_t i = 0; i < count; i += kLineFloats) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array.
    __builtin_prefetch(reinterpret_cast<const void*>(address + i * sizeof(float)));
  }
}

/// sum += a * b, in the same register. In a long run of MulAdd, GCC copies and spills the sums.
HWY_INLINE void accumulate(Vector& sum, Vector a, Vector b) {
#if ASSAY_IS_NEON()
  auto raw = sum.raw;
  asm("fmla %0.4s, %1.4s, %2.4s" : "+w"(raw) : "w"(a.raw), "w"(b.raw));
  sum = Vector(raw);
#elif HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  auto raw = sum.raw;
  asm("vfmadd231ps %2, %1, %0" : "+v"(raw) : "v"(a.raw), "v"(b.raw));
  sum = Vector{raw};
#else
  sum = hn::MulAdd(a, b, sum);
#endif
}

#if HWY_TARGET != HWY_SCALAR
// Without AVX-512, a masked access may fault on the lanes that it leaves out. So these two take
// fewer than all lanes in pieces: half a vector, a quarter, and so on, as the bits of `count` say.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_pieces(Tag tag, const float* from, std::int64_t count) {
  if constexpr (constexpr std::int64_t kHalf = hn::MaxLanes(Tag()) / 2; kHalf == 0) {
    return hn::Zero(tag);
  } else {
    const hn::Half<Tag> half;
    const auto rest = load_pieces(half, from + (count & kHalf), count);
    return (count & kHalf) != 0 ? hn::Combine(tag, rest, hn::LoadU(half, from))
                                : hn::Combine(tag, hn::Zero(half), rest);
  }
}

template <class Tag>
HWY_INLINE void store_pieces(hn::Vec<Tag> value, Tag, float* to, std::int64_t count) {
  if constexpr (constexpr std::int64_t kHalf = hn::MaxLanes(Tag()) / 2; kHalf > 0) {
    const hn::Half<Tag> half;
    auto rest = hn::LowerHalf(half, value);
    if ((count & kHalf) != 0) {
      hn::StoreU(rest, half, to);
      rest = hn::UpperHalf(half, value);
    }
    store_pieces(rest, half, to + (count & kHalf), count);
  }
}
#endif

/// Reads `count` <= kLanes elements, and zeroes the other lanes.
HWY_INLINE Vector load(const float* from, std::int64_t count) {
  if (count == kLanes) return load(from);
#if HWY_TARGET == HWY_AVX3
  return hn::MaskedLoad(hn::FirstN(kFloats, count), kFloats, from);
#elif HWY_TARGET == HWY_SCALAR
  return zeros();
#else
  return load_pieces(kFloats, from, count);
#endif
}

/// Writes `count` <= kLanes elements.
HWY_INLINE void store(Vector value, float* to, std::int64_t count) {
  if (count == kLanes) return store(value, to);
#if HWY_TARGET == HWY_AVX3
  hn::BlendedStore(value, hn::FirstN(kFloats, count), kFloats, to);
#elif HWY_TARGET != HWY_SCALAR
  store_pieces(value, kFloats, to, count);
#endif
}

/// Calls `action(start, count)` for each vector of `size` elements. Once inlined, only the last
/// call pays for a partial vector.
template <class Action>
HWY_INLINE void for_each_vector(std::int64_t size, const Action& action) {
  std::int64_t start = 0;
  for (; start + kLanes <= size; start += kLanes) action(start, kLanes);
  if (start < size) action(start, size - start);
}

// Highway's Max and Min drop NaN. These keep a NaN in `value`, as x86 does for a second operand.
#if ASSAY_IS_NEON()
HWY_INLINE Vector at_least(Vector value, Vector bound) {
  return Vector(vmaxq_f32(value.raw, bound.raw));
}
HWY_INLINE Vector at_most(Vector value, Vector bound) {
  return Vector(vminq_f32(value.raw, bound.raw));
}
#elif HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
HWY_INLINE Vector at_least(Vector value, Vector bound) { return hn::Max(bound, value); }
HWY_INLINE Vector at_most(Vector value, Vector bound) { return hn::Min(bound, value); }
#else
HWY_INLINE Vector at_least(Vector value, Vector bound) {
  return hn::IfThenElse(hn::Lt(value, bound), bound, value);
}
HWY_INLINE Vector at_most(Vector value, Vector bound) {
  return hn::IfThenElse(hn::Gt(value, bound), bound, value);
}
#endif

HWY_INLINE Vector clamp(Vector value, Vector min, Vector max) {
  return at_most(at_least(value, min), max);
}

/// `result`, or NaN where `operand` is NaN.
HWY_INLINE Vector keep_nan(Vector operand, Vector result) {
  return hn::IfThenElse(hn::IsNaN(operand), operand, result);
}

HWY_INLINE Vector maximum(Vector a, Vector b) {
  return ASSAY_IS_NEON() ? at_least(a, b) : keep_nan(b, at_least(a, b));
}
HWY_INLINE Vector minimum(Vector a, Vector b) {
  return ASSAY_IS_NEON() ? at_most(a, b) : keep_nan(b, at_most(a, b));
}

/// Applies `epilogue` to `count` sums, which start at `column` and at `offset` in the output.
HWY_INLINE Vector finish(Vector sums, const Epilogue& epilogue, std::int64_t column,
                         std::int64_t offset, std::int64_t count) {
  if (epilogue.bias) sums = hn::Add(sums, load(epilogue.bias + column, count));
  if (epilogue.residual) sums = hn::Add(sums, load(epilogue.residual + offset, count));
  return clamp(sums, splat(epilogue.min), splat(epilogue.max));
}

}  // namespace assay::optimized::f32::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// Arrays of vectors stay in registers only if the loops over them are unrolled.
#define ASSAY_UNROLL _Pragma("GCC unroll 32")

#endif
