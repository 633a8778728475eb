// Included once for each instruction set.

#include "optimized_kernels/microkernels/q8/bytes-inl.h"
#include "optimized_kernels/microkernels/q8/elementwise.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::q8::HWY_NAMESPACE {

/// Rounds half away from zero. Needs |x| < 2^22.
HWY_INLINE I32 nearest_away(F32 x) {
#if ASSAY_IS_NEON()
  return I32(vcvtaq_s32_f32(x.raw));
#else
  const F32 raised = hn::Add(x, hn::CopySignToAbs(hn::Set(kF32, 0x1.fffffep-2f), x));
#ifdef ASSAY_X86
  return {ASSAY_X86(cvttps_epi32)(raised.raw)};
#else
  return hn::ConvertTo(kI32, raised);
#endif
#endif
}

inline HWY_FLATTEN void quantize(const float* x, std::uint8_t* y, std::int64_t size, float factor,
                                 Coding coding) {
  narrow_floats(x, y, size, coding, [&](F32 real) HWY_ATTR {
    return nearest_away(
        bounded_steps(hn::IfThenZeroElse(hn::IsNaN(real), hn::Mul(real, hn::Set(kF32, factor)))));
  });
}

inline HWY_FLATTEN void dequantize(const std::uint8_t* x, float* y, std::int64_t size, float scale,
                                   Coding coding) {
  move_in_order<kF32Lanes>(x, y, size, [&](const std::uint8_t* from, float* to) HWY_ATTR {
    const I32 levels = hn::Xor(load_widened(from), hn::Set(kI32, coding.flip));
    const F32 steps = to_floats(hn::Sub(levels, hn::Set(kI32, coding.zero)));
    hn::StoreU(hn::Mul(steps, hn::Set(kF32, scale)), kF32, to);
  });
}

#ifdef ASSAY_X86
/// A shuffle looks in 16 entries, and gives 0 for an index whose top bit is set. So with 16 taken
/// from the index after each block of a half of the table, the blocks up to an element's own all
/// answer; each holds its difference from the one before.
inline HWY_FLATTEN void lookup(const ByteTable& table, const std::uint8_t* x, std::uint8_t* y,
                               std::int64_t size) {
  U8 blocks[16];
  _Pragma("GCC unroll 16") for (std::size_t i = 0; i < 16; ++i) {
    blocks[i] = hn::LoadDup128(kU8, &table[16 * i]);
    if (i % 8 > 0) blocks[i] = hn::Xor(blocks[i], hn::LoadDup128(kU8, &table[16 * (i - 1)]));
  }
  fill_bytes(y, size, [&](std::int64_t at, std::int64_t count) HWY_ATTR {
    const U8 bytes = load_bytes(x + at, count);
    U8 index = hn::And(bytes, hn::Set(kU8, 127)), low = hn::Zero(kU8), high = low;
    _Pragma("GCC unroll 8") for (int i = 0; i < 8; ++i) {
      low = hn::Xor(low, hn::TableLookupBytesOr0(blocks[i], index));
      high = hn::Xor(high, hn::TableLookupBytesOr0(blocks[8 + i], index));
      index = hn::Sub(index, hn::Set(kU8, 16));
    }
    return hn::IfThenElse(hn::TestBit(bytes, hn::Set(kU8, 128)), high, low);
  });
}
#elif ASSAY_IS_NEON()
inline HWY_FLATTEN void lookup(const ByteTable& table, const std::uint8_t* x, std::uint8_t* y,
                               std::int64_t size) {
  const uint8x16x4_t first = vld1q_u8_x4(&table[0]), second = vld1q_u8_x4(&table[64]),
                     third = vld1q_u8_x4(&table[128]), fourth = vld1q_u8_x4(&table[192]);
  fill_bytes(y, size, [&](std::int64_t at, std::int64_t count) {
    const uint8x16_t index = load_bytes(x + at, count).raw;
    uint8x16_t found = vqtbl4q_u8(first, index);
    found = vqtbx4q_u8(found, second, veorq_u8(index, vdupq_n_u8(64)));
    found = vqtbx4q_u8(found, third, veorq_u8(index, vdupq_n_u8(128)));
    return U8(vqtbx4q_u8(found, fourth, veorq_u8(index, vdupq_n_u8(192))));
  });
}
#else
inline void lookup(const ByteTable& table, const std::uint8_t* x, std::uint8_t* y,
                   std::int64_t size) {
  for (std::int64_t i = 0; i < size; ++i) y[i] = table[x[i]];
}
#endif

#if HWY_TARGET == HWY_AVX3
/// Needs AVX-512 VBMI, which Highway's target lacks.
inline HWY_FLATTEN void permuting_lookup(const ByteTable& table, const std::uint8_t* x,
                                         std::uint8_t* y, std::int64_t size) {
  const U8 first = load_bytes(&table[0]), second = load_bytes(&table[64]),
           third = load_bytes(&table[128]), fourth = load_bytes(&table[192]);
  const auto permute = [](U8 index, U8 lower, U8 upper) HWY_ATTR {
    asm("vpermi2b %2, %1, %0" : "+v"(index.raw) : "v"(lower.raw), "v"(upper.raw));
    return index.raw;
  };
  fill_bytes(y, size, [&](std::int64_t at, std::int64_t count) HWY_ATTR {
    const U8 index = load_bytes(x + at, count);
    return U8{_mm512_mask_blend_epi8(_mm512_movepi8_mask(index.raw), permute(index, first, second),
                                     permute(index, third, fourth))};
  });
}
#else
inline constexpr LookupFunction permuting_lookup = lookup;
#endif

}  // namespace assay::optimized::q8::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
