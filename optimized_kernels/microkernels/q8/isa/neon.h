#pragma once

#include <arm_neon.h>

#include "optimized_kernels/microkernels/q8/depthwise-inl.h"
#include "optimized_kernels/microkernels/q8/isa/store_part.h"
#include "optimized_kernels/microkernels/q8/product-inl.h"

namespace assay::optimized::q8 {

/// Each file has its own `Level`, so no code is shared between sets of flags.
template <class Level>
struct Neon : UnmaskedStores<Level> {
  using Simd = Neon;
  using Vector = int32x4_t;
  static constexpr int kBytes = 16;
  static constexpr int kRegisters = 32;
  static constexpr bool kIsSigned = true;

  static int8x16_t bytes(Vector v) { return vreinterpretq_s8_s32(v); }
  static int8x16_t load_bytes(const void* from) {
    return vld1q_s8(static_cast<const std::int8_t*>(from));
  }
  static Vector load(const void* from) { return vreinterpretq_s32_s8(load_bytes(from)); }
  static Vector broadcast(const std::int32_t* from) { return vld1q_dup_s32(from); }
  static void store(std::int32_t* to, Vector v) { vst1q_s32(to, v); }
  static Vector subtract(Vector a, Vector b) { return vsubq_s32(a, b); }
  static Vector in_order(Vector v) { return v; }
  static Vector zip_low(Vector a, Vector b) {
    return vreinterpretq_s32_s8(vzip1q_s8(bytes(a), bytes(b)));
  }
  static Vector zip_high(Vector a, Vector b) {
    return vreinterpretq_s32_s8(vzip2q_s8(bytes(a), bytes(b)));
  }

  static Vector round(Vector sums, Vector scales) {
    return vcvtnq_s32_f32(vmulq_f32(vcvtq_f32_s32(sums), vreinterpretq_f32_s32(scales)));
  }

  struct Narrower {
    Narrower(const Narrowing& to)
        : zero_point(vdupq_n_s16(to.zero_point)),
          lowest(vdupq_n_s8(to.lowest)),
          highest(vdupq_n_s8(to.highest)),
          flip(vdupq_n_s8(static_cast<std::int8_t>(to.flip))) {}

    Vector operator()(const Vector (&v)[4]) const {
      const int16x8_t low = vqaddq_s16(vqmovn_high_s32(vqmovn_s32(v[0]), v[1]), zero_point);
      const int16x8_t high = vqaddq_s16(vqmovn_high_s32(vqmovn_s32(v[2]), v[3]), zero_point);
      const int8x16_t levels = vqmovn_high_s16(vqmovn_s16(low), high);
      return vreinterpretq_s32_s8(veorq_s8(vminq_s8(vmaxq_s8(levels, lowest), highest), flip));
    }

    int16x8_t zero_point;
    int8x16_t lowest, highest, flip;
  };
};

/// One tap at a time, widened to 16 bits.
template <class Level>
struct WideTaps : Neon<Level> {
  using Weight = std::int16_t;
  static constexpr int kGroup = 1;

  ASSAY_INLINE static int16x8x2_t spread(const int32x4_t (&taps)[1]) {
    const int8x16_t bytes = vreinterpretq_s8_s32(taps[0]);
    return {vmovl_s8(vget_low_s8(bytes)), vmovl_high_s8(bytes)};
  }

  ASSAY_INLINE static void add(int32x4_t (&sums)[4], const int16x8x2_t& tap,
                               const int32x4_t* weights) {
    const int32x4x2_t w = vld1q_s32_x2(reinterpret_cast<const std::int32_t*>(weights));
    // Clang does not capture what only an asm operand names.
    unroll<2>([&sums, &tap, &w](auto half) ASSAY_INLINE {
      // Around the intrinsics, GCC 12 copies sums to other registers and back.
      asm("smlal %0.4s, %1.4h, %2.4h"
          : "+w"(sums[2 * half])
          : "w"(tap.val[half]), "w"(w.val[half]));
      asm("smlal2 %0.4s, %1.8h, %2.8h"
          : "+w"(sums[2 * half + 1])
          : "w"(tap.val[half]), "w"(w.val[half]));
    });
  }
};

/// Six rows by sixteen columns, from an A whose vectors each hold eight bytes of two rows.
template <class Level>
struct GatheredTile : PlainTile<Neon<Level>> {
  static constexpr int kStep = 8;
  static constexpr int kVectors = 4;
  static constexpr int kVectorUnit = 2;
  static constexpr bool kGathers = true;
  static constexpr int rows_for(int) { return 6; }
};

/// The depthwise kernels of the levels that have `sdot`.
extern const DepthwiseKernel kNeonDotDepthwise[7];

}  // namespace assay::optimized::q8
