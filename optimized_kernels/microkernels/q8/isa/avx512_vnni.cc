#include <immintrin.h>

#include "optimized_kernels/microkernels/q8/depthwise-inl.h"
#include "optimized_kernels/microkernels/q8/hybrid-inl.h"
#include "optimized_kernels/microkernels/q8/layer_kernels.h"
#include "optimized_kernels/microkernels/q8/product-inl.h"

namespace assay::optimized::q8 {
namespace {

struct Avx512 {
  using Simd = Avx512;
  using Vector = __m512i;
  static constexpr int kBytes = 64;
  static constexpr int kRegisters = 32;
  static constexpr bool kIsSigned = false;
  static constexpr bool kMasksStores = true;

  static Vector load(const void* from) { return _mm512_loadu_si512(from); }
  static Vector broadcast(const void* from) {
    return _mm512_broadcastd_epi32(_mm_loadu_si32(from));
  }
  static void store(void* to, Vector v) { _mm512_storeu_si512(to, v); }
  static Vector subtract(Vector a, Vector b) { return _mm512_sub_epi32(a, b); }
  static Vector zip_low(Vector a, Vector b) { return _mm512_unpacklo_epi8(a, b); }
  static Vector zip_high(Vector a, Vector b) { return _mm512_unpackhi_epi8(a, b); }

  static Vector round(Vector sums, Vector scales) {
    return _mm512_cvtps_epi32(_mm512_cvtepi32_ps(sums) * _mm512_castsi512_ps(scales));
  }

  struct Narrower {
    Narrower(const Narrowing& to)
        : zero_point(_mm512_set1_epi16(to.zero_point)),
          lowest(_mm512_set1_epi8(to.lowest)),
          highest(_mm512_set1_epi8(to.highest)),
          flip(_mm512_set1_epi8(static_cast<char>(to.flip))) {}

    Vector operator()(const Vector (&v)[4]) const {
      const Vector bytes =
          _mm512_packs_epi16(_mm512_adds_epi16(_mm512_packs_epi32(v[0], v[1]), zero_point),
                             _mm512_adds_epi16(_mm512_packs_epi32(v[2], v[3]), zero_point));
      return _mm512_min_epi8(_mm512_max_epi8(bytes, lowest), highest) ^ flip;
    }

    Vector zero_point, lowest, highest, flip;
  };

  /// Narrowing interleaves its four vectors, as strip_position() says.
  static Vector in_order(Vector bytes) {
    return _mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), bytes);
  }

  template <int kSize, int kIndex>
  static void store_part(std::uint8_t* to, Vector bytes, int count) {
    const __mmask64 mask = ~std::uint64_t{0} >> (kBytes - count);
    if constexpr (kSize == 16) {
      _mm_mask_storeu_epi8(to, mask, _mm512_extracti32x4_epi32(bytes, kIndex));
    } else if constexpr (kSize == 32) {
      _mm256_mask_storeu_epi8(to, mask, _mm512_extracti64x4_epi64(bytes, kIndex));
    } else {
      _mm512_mask_storeu_epi8(to, mask, bytes);
    }
  }
};

// Around the intrinsics, GCC 12 copies each sum to another register and back.
struct ByteDot {
  using Element = std::uint8_t;
  static __m512i load_weights(const void* from) { return Avx512::load(from); }
  static __m512i dot(__m512i sums, __m512i x, __m512i weights) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(x), "vm"(weights));
    return sums;
  }
};

struct WordDot {
  static __m512i dot(__m512i sums, __m512i x, __m512i weights) {
    asm("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(x), "vm"(weights));
    return sums;
  }
};

struct Tile : BroadcastTile<Avx512, ByteDot> {
  static constexpr int kVectors = 4;
  static constexpr int rows_for(int vectors) { return vectors == 4 ? 6 : vectors == 1 ? 10 : 8; }
};

using Bytes = ByteTaps<Avx512, ByteDot>;
using Words = WordTaps<Avx512, WordDot>;
constexpr DepthwiseKernel kDepthwise[] = {
    depthwise_kernel<Bytes, 3, 1>(), depthwise_kernel<Bytes, 3, 2>(),
    depthwise_kernel<Bytes, 5, 1>(), depthwise_kernel<Bytes, 5, 2>(),
    depthwise_kernel<Bytes>(),       depthwise_kernel<Words, 3, 1>(),
    depthwise_kernel<Words>()};

}  // namespace

constexpr LayerKernels kAvx512VnniKernels = {
    .product = kProductKernel<Tile>, .hybrid = kHybridKernels<Tile>, .depthwise = kDepthwise};

}  // namespace assay::optimized::q8
