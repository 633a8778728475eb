#include "optimized_kernels/microkernels/q8/hybrid-inl.h"
#include "optimized_kernels/microkernels/q8/isa/neon.h"
#include "optimized_kernels/microkernels/q8/layer_kernels.h"

namespace assay::optimized::q8 {
namespace {

/// `smmla` gives two rows by two columns. So of four columns, an even row's vector has the first
/// two of both rows, and an odd row's has the others.
struct SmmlaTile : GatheredTile<SmmlaTile> {
  static constexpr int kGroup = 8;

  template <int kRows, int kCount>
  ASSAY_INLINE static void multiply(Vector (&sums)[kRows][kCount], const std::uint8_t* a,
                                    const std::int8_t* b) {
    int8x16_t pairs[kRows / 2];
    unroll<kRows / 2>([&](auto i) ASSAY_INLINE { pairs[i] = load_bytes(a + i * kBytes); });
    unroll<kCount>([&](auto j) ASSAY_INLINE {
      const int8x16_t columns[] = {load_bytes(b + 2 * j * kBytes),
                                   load_bytes(b + (2 * j + 1) * kBytes)};
      unroll<kRows>([&](auto i) ASSAY_INLINE {
        sums[i][j] = vmmlaq_s32(sums[i][j], pairs[i / 2], columns[i % 2]);
      });
    });
  }

  template <int kRows, int kCount>
  ASSAY_INLINE static void untangle(Vector (&sums)[kRows][kCount]) {
    unroll<kRows / 2 * kCount>([&](auto n) ASSAY_INLINE {
      Vector& even = sums[n / kCount * 2][n % kCount];
      Vector& odd = sums[n / kCount * 2 + 1][n % kCount];
      const int64x2_t a = vreinterpretq_s64_s32(even);
      const int64x2_t b = vreinterpretq_s64_s32(odd);
      even = vreinterpretq_s32_s64(vzip1q_s64(a, b));
      odd = vreinterpretq_s32_s64(vzip2q_s64(a, b));
    });
  }
};

}  // namespace

constexpr LayerKernels kNeonI8mmKernels = {.product = kProductKernel<SmmlaTile>,
                                           .hybrid = kHybridKernels<SmmlaTile>,
                                           .depthwise = kNeonDotDepthwise};

}  // namespace assay::optimized::q8
