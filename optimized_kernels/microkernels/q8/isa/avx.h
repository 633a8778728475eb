#pragma once

#include <immintrin.h>

#include "optimized_kernels/microkernels/q8/isa/store_part.h"
#include "optimized_kernels/microkernels/q8/narrowing.h"

namespace assay::optimized::q8 {

/// Vectors of 256 bits. Each file has its own `Dot`, so no code is shared between sets of flags.
template <class Dot>
struct Avx : UnmaskedStores<Dot> {
  using Simd = Avx;
  using Vector = __m256i;
  static constexpr int kBytes = 32;
  static constexpr int kRegisters = 16;
  static constexpr bool kIsSigned = false;

  static Vector load(const void* from) {
    return _mm256_loadu_si256(static_cast<const Vector*>(from));
  }
  static Vector broadcast(const void* from) {
    return _mm256_broadcastd_epi32(_mm_loadu_si32(from));
  }
  static void store(void* to, Vector v) { _mm256_storeu_si256(static_cast<Vector*>(to), v); }
  static Vector subtract(Vector a, Vector b) { return _mm256_sub_epi32(a, b); }
  static Vector zip_low(Vector a, Vector b) { return _mm256_unpacklo_epi8(a, b); }
  static Vector zip_high(Vector a, Vector b) { return _mm256_unpackhi_epi8(a, b); }

  static Vector round(Vector sums, Vector scales) {
    return _mm256_cvtps_epi32(_mm256_cvtepi32_ps(sums) * _mm256_castsi256_ps(scales));
  }

  struct Narrower {
    Narrower(const Narrowing& to)
        : zero_point(_mm256_set1_epi16(to.zero_point)),
          lowest(_mm256_set1_epi8(to.lowest)),
          highest(_mm256_set1_epi8(to.highest)),
          flip(_mm256_set1_epi8(static_cast<char>(to.flip))) {}

    Vector operator()(const Vector (&v)[4]) const {
      const Vector bytes =
          _mm256_packs_epi16(_mm256_adds_epi16(_mm256_packs_epi32(v[0], v[1]), zero_point),
                             _mm256_adds_epi16(_mm256_packs_epi32(v[2], v[3]), zero_point));
      return _mm256_min_epi8(_mm256_max_epi8(bytes, lowest), highest) ^ flip;
    }

    Vector zero_point, lowest, highest, flip;
  };

  /// Narrowing interleaves its four vectors, as strip_position() says.
  static Vector in_order(Vector bytes) {
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
  }
};

}  // namespace assay::optimized::q8
