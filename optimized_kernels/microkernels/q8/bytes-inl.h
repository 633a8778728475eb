// Vectors of bytes, and the ways between them and wider lanes. Each gives the same values on every
// instruction set.
#if defined(ASSAY_BYTES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_BYTES_INL_H
#undef ASSAY_BYTES_INL_H
#else
#define ASSAY_BYTES_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "optimized_kernels/cpu/targets.h"
#include "optimized_kernels/microkernels/q8/coding.h"

#undef ASSAY_X86
#if HWY_TARGET == HWY_AVX3
#define ASSAY_X86(name) _mm512_##name
#elif HWY_TARGET == HWY_AVX2
#define ASSAY_X86(name) _mm256_##name
#endif

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::q8::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<std::uint8_t> kU8;
inline constexpr hn::ScalableTag<std::int16_t> kI16;
inline constexpr hn::ScalableTag<std::int32_t> kI32;
inline constexpr hn::ScalableTag<float> kF32;
using U8 = decltype(hn::Zero(kU8));
using I16 = decltype(hn::Zero(kI16));
using I32 = decltype(hn::Zero(kI32));
using F32 = decltype(hn::Zero(kF32));
inline constexpr std::int64_t kU8Lanes = hn::MaxLanes(kU8);
inline constexpr std::int64_t kI16Lanes = hn::MaxLanes(kI16);
inline constexpr std::int64_t kF32Lanes = hn::MaxLanes(kF32);

// half<0> and half<1> widen a vector, in an order that narrow() undoes. narrow() saturates.
#ifdef ASSAY_X86
template <int kHalf>
HWY_INLINE I16 half(U8 x) {
  const auto zero = hn::Zero(kU8).raw;
  return {kHalf == 0 ? ASSAY_X86(unpacklo_epi8)(x.raw, zero)
                     : ASSAY_X86(unpackhi_epi8)(x.raw, zero)};
}
template <int kHalf>
HWY_INLINE I32 interleave(I16 a, I16 b) {
  return {kHalf == 0 ? ASSAY_X86(unpacklo_epi16)(a.raw, b.raw)
                     : ASSAY_X86(unpackhi_epi16)(a.raw, b.raw)};
}
/// Needs x >= 0.
template <int kHalf>
HWY_INLINE I32 half(I16 x) {
  return interleave<kHalf>(x, hn::Zero(kI16));
}
HWY_INLINE I16 narrow(I32 a, I32 b) { return {ASSAY_X86(packs_epi32)(a.raw, b.raw)}; }
HWY_INLINE U8 narrow(I16 a, I16 b) { return {ASSAY_X86(packus_epi16)(a.raw, b.raw)}; }
#elif ASSAY_IS_NEON()
template <int kHalf>
HWY_INLINE I16 half(U8 x) {
  return I16(
      vreinterpretq_s16_u16(kHalf == 0 ? vmovl_u8(vget_low_u8(x.raw)) : vmovl_high_u8(x.raw)));
}
template <int kHalf>
HWY_INLINE I32 half(I16 x) {
  return I32(kHalf == 0 ? vmovl_s16(vget_low_s16(x.raw)) : vmovl_high_s16(x.raw));
}
HWY_INLINE I16 narrow(I32 a, I32 b) { return I16(vqmovn_high_s32(vqmovn_s32(a.raw), b.raw)); }
HWY_INLINE U8 narrow(I16 a, I16 b) { return U8(vqmovun_high_s16(vqmovun_s16(a.raw), b.raw)); }
#else
template <int kHalf, class Wide, class Vector>
HWY_INLINE auto promote_half(Wide wide, Vector x) {
#if HWY_TARGET == HWY_SCALAR
  return hn::PromoteTo(wide, x);
#else
  const hn::Half<hn::DFromV<Vector> > part;
  return hn::PromoteTo(wide, kHalf == 0 ? hn::LowerHalf(part, x) : hn::UpperHalf(part, x));
#endif
}
template <class Narrow, class Vector>
HWY_INLINE auto demote_halves(Narrow whole, Vector a, [[maybe_unused]] Vector b) {
#if HWY_TARGET == HWY_SCALAR
  return hn::DemoteTo(whole, a);
#else
  const hn::Half<Narrow> part;
  return hn::Combine(whole, hn::DemoteTo(part, b), hn::DemoteTo(part, a));
#endif
}
template <int kHalf>
HWY_INLINE I16 half(U8 x) {
  return promote_half<kHalf>(kI16, x);
}
template <int kHalf>
HWY_INLINE I32 half(I16 x) {
  return promote_half<kHalf>(kI32, x);
}
HWY_INLINE I16 narrow(I32 a, I32 b) { return demote_halves(kI16, a, b); }
HWY_INLINE U8 narrow(I16 a, I16 b) { return demote_halves(kU8, a, b); }
#endif

/// Mends the order of bytes that were narrowed from consecutive vectors, each of which has left
/// runs of `kRun`: 8 from int16, and 4 from int32.
template <int kRun>
HWY_INLINE U8 in_order(U8 x) {
#if HWY_TARGET == HWY_AVX3
  const __m512i order =
      kRun == 4 ? _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15)
                : _mm512_setr_epi32(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
  return {_mm512_maskz_permutexvar_epi32(0xffff, order, x.raw)};
#elif HWY_TARGET == HWY_AVX2
  const __m256i order = kRun == 4 ? _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)
                                  : _mm256_setr_epi32(0, 1, 4, 5, 2, 3, 6, 7);
  return {_mm256_permutevar8x32_epi32(x.raw, order)};
#else
  return x;
#endif
}

HWY_INLINE F32 to_floats(I32 x) { return hn::ConvertTo(kF32, x); }

/// Rounds half to even. Needs |x| < 2^31. A result beyond 2^21 may come out as that.
HWY_INLINE I32 nearest(F32 x) {
#ifdef ASSAY_X86
  return {ASSAY_X86(cvtps_epi32)(x.raw)};
#elif ASSAY_IS_NEON()
  return hn::NearestInt(x);
#else
  const F32 bounded = hn::Min(hn::Max(x, hn::Set(kF32, -0x1p21f)), hn::Set(kF32, 0x1p21f));
  const F32 whole = hn::Set(kF32, 0x1.8p23f);
  return hn::Sub(hn::BitCast(kI32, hn::Add(bounded, whole)), hn::BitCast(kI32, whole));
#endif
}

/// Holds a number of steps to where it saturates any output.
HWY_INLINE F32 bounded_steps(F32 x) {
  return hn::Min(hn::Max(x, hn::Set(kF32, -512)), hn::Set(kF32, 512));
}

/// A Coding, in every lane.
struct Coder {
  HWY_INLINE explicit Coder(Coding coding)
      : flip(hn::Set(kU8, coding.flip)),
        lowest(hn::Set(kU8, coding.lowest)),
        highest(hn::Set(kU8, coding.highest)),
        zero(hn::Set(kI16, coding.zero)) {}

  HWY_INLINE U8 levels(U8 stored) const { return hn::Xor(stored, flip); }
  /// How far each is from zero.
  template <int kHalf>
  HWY_INLINE I16 steps(U8 stored) const {
    return hn::Sub(half<kHalf>(levels(stored)), zero);
  }

  HWY_INLINE U8 from_levels(U8 x) const {
    return hn::Xor(hn::Min(hn::Max(x, lowest), highest), flip);
  }
  HWY_INLINE U8 from_steps(I16 a, I16 b) const {
    return from_levels(narrow(hn::SaturatedAdd(a, zero), hn::SaturatedAdd(b, zero)));
  }

  U8 flip;
  U8 lowest;
  U8 highest;
  I16 zero;
};

#if HWY_TARGET == HWY_AVX3
HWY_INLINE U8 load_few(const std::uint8_t* from, std::int64_t count) {
  return {_mm512_maskz_loadu_epi8(_bzhi_u64(~0ULL, count), from)};
}
HWY_INLINE void store_few(U8 x, std::uint8_t* to, std::int64_t count) {
  _mm512_mask_storeu_epi8(to, _bzhi_u64(~0ULL, count), x.raw);
}
#elif HWY_TARGET == HWY_SCALAR
HWY_INLINE U8 load_few(const std::uint8_t* from, std::int64_t) { return hn::LoadU(kU8, from); }
HWY_INLINE void store_few(U8 x, std::uint8_t* to, std::int64_t) { hn::StoreU(x, kU8, to); }
#else
// Without masks, the first and the last few bytes are moved as two pieces, which may overlap.
inline constexpr hn::ScalableTag<std::uint64_t> kU64;

/// Calls `move(piece)` with a value of the widest type of up to 8 bytes that `count` can fill.
template <class Move>
HWY_INLINE void with_piece(std::int64_t count, const Move& move) {
  if (count >= 8) return move(std::uint64_t{});
  if (count >= 4) return move(std::uint32_t{});
  if (count >= 2) return move(std::uint16_t{});
  move(std::uint8_t{});
}

HWY_INLINE U8 load_few(const std::uint8_t* from, std::int64_t count) {
#if HWY_TARGET == HWY_AVX2
  if (const hn::Full128<std::uint8_t> block; count >= 16) {
    return hn::Combine(kU8, hn::LoadU(block, from + count - 16), hn::LoadU(block, from));
  }
#endif
  std::uint64_t first = 0, last = 0;
  with_piece(count, [&](auto piece) {
    std::memcpy(&piece, from, sizeof piece);
    first = piece;
    std::memcpy(&piece, from + count - sizeof piece, sizeof piece);
    last = piece;
  });
  return hn::BitCast(kU8, hn::InterleaveLower(kU64, hn::Set(kU64, first), hn::Set(kU64, last)));
}

HWY_INLINE void store_few(U8 x, std::uint8_t* to, std::int64_t count) {
#if HWY_TARGET == HWY_AVX2
  if (const hn::Full128<std::uint8_t> block; count >= 16) {
    hn::StoreU(hn::LowerHalf(block, x), block, to);
    return hn::StoreU(hn::UpperHalf(block, x), block, to + count - 16);
  }
#endif
  const auto pieces = hn::BitCast(kU64, x);
  const std::uint64_t first = hn::GetLane(pieces), last = hn::GetLane(hn::Shuffle01(pieces));
  with_piece(count, [&](auto piece) {
    piece = static_cast<decltype(piece)>(first);
    std::memcpy(to, &piece, sizeof piece);
    piece = static_cast<decltype(piece)>(last);
    std::memcpy(to + count - sizeof piece, &piece, sizeof piece);
  });
}
#endif

/// Reads 1 to kU8Lanes bytes. Fewer than all may lie in any lanes, which store_bytes() undoes.
HWY_INLINE U8 load_bytes(const std::uint8_t* from, std::int64_t count = kU8Lanes) {
  return count == kU8Lanes ? hn::LoadU(kU8, from) : load_few(from, count);
}

HWY_INLINE void store_bytes(U8 x, std::uint8_t* to, std::int64_t count = kU8Lanes) {
  count == kU8Lanes ? hn::StoreU(x, kU8, to) : store_few(x, to, count);
}

/// Fills y[0, size) with `compute(start, count)`, which reads by load_bytes() and treats each lane
/// apart. The last vector may overlap the one before, so it is computed first: `y` may be an input.
template <class Compute>
HWY_INLINE void fill_bytes(std::uint8_t* y, std::int64_t size, const Compute& compute) {
  if (size <= 0) return;
  const std::int64_t tail =
      HWY_TARGET == HWY_AVX3 ? (size - 1) % kU8Lanes + 1 : std::min(size, kU8Lanes);
  const U8 last = compute(size - tail, tail);
  for (std::int64_t start = 0; start + kU8Lanes < size; start += kU8Lanes) {
    store_bytes(compute(start, kU8Lanes), y + start);
  }
  store_bytes(last, y + size - tail, tail);
}

/// Reads kF32Lanes bytes, in order.
HWY_INLINE I32 load_widened(const std::uint8_t* from) {
  return hn::PromoteTo(kI32, hn::LoadU(hn::Rebind<std::uint8_t, decltype(kI32)>(), from));
}

/// Calls `move(from, to)`, which moves `kCount` elements, on all of two arrays that do not overlap.
template <std::int64_t kCount, class From, class To, class Move>
HWY_INLINE void move_in_order(const From* x, To* y, std::int64_t size, const Move& move) {
  From few_in[kCount];
  To few_out[kCount];
  const bool is_few = size < kCount;
  if (is_few) std::fill(std::copy_n(x, size, few_in), few_in + kCount, From{});
  const From* from = is_few ? few_in : x;
  To* to = is_few ? few_out : y;
  const std::int64_t last = is_few ? 0 : size - kCount;
  for (std::int64_t start = 0;; start = std::min(start + kCount, last)) {
    move(from + start, to + start);
    if (start == last) break;
  }
  if (is_few) std::copy_n(few_out, size, y);
}

/// y[i] = the byte that is `steps(x[i])` from zero.
template <class Steps>
HWY_INLINE void narrow_floats(const float* x, std::uint8_t* y, std::int64_t size, Coding coding,
                              const Steps& steps) {
  const Coder coder(coding);
  move_in_order<kU8Lanes>(x, y, size, [&](const float* from, std::uint8_t* to) HWY_ATTR {
    const auto part = [&](int i) HWY_ATTR {
      return steps(hn::LoadU(kF32, from + i * kF32Lanes % kU8Lanes));
    };
    store_bytes(in_order<4>(coder.from_steps(narrow(part(0), part(1)), narrow(part(2), part(3)))),
                to);
  });
}

}  // namespace assay::optimized::q8::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
