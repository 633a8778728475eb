#include "optimized_kernels/microkernels/q8/isa/neon.h"

#include "optimized_kernels/microkernels/q8/hybrid-inl.h"
#include "optimized_kernels/microkernels/q8/layer_kernels.h"

namespace assay::optimized::q8 {
namespace {

struct Plain;

/// Two products fit 16 bits, unless both are -128 * -128. Only with `kPaired` are they added there.
template <bool kPaired>
struct Tile : PlainTile<Neon<Plain>> {
  static constexpr int kGroup = 2;
  static constexpr int kStep = 4;
  static constexpr int kVectors = 4;
  static constexpr int kVectorUnit = 2;
  static constexpr int rows_for(int) { return 6; }

  template <int kRows, int kCount>
  ASSAY_INLINE static void multiply(Vector (&sums)[kRows][kCount],
                                    const std::uint8_t* const (&a)[kRows], std::int64_t offset,
                                    const std::int8_t* b) {
    int8x16_t columns[2][kCount / 2];
    unroll<kCount>([&](auto n) ASSAY_INLINE {
      columns[n / (kCount / 2)][n % (kCount / 2)] = load_bytes(b + n * kBytes);
    });
    unroll<kRows>([&](auto i) ASSAY_INLINE {
      const int16x8x2_t pairs = vld2q_dup_s16(reinterpret_cast<const std::int16_t*>(a[i] + offset));
      const int8x16_t x = vreinterpretq_s8_s16(pairs.val[0]);
      const int8x16_t y = vreinterpretq_s8_s16(pairs.val[1]);
      unroll<kCount / 2>([&](auto j) ASSAY_INLINE {
        add_products(sums[i][2 * j], sums[i][2 * j + 1], x, columns[0][j], y, columns[1][j]);
      });
    });
  }

  /// Adds x * v + y * w, pairwise.
  ASSAY_INLINE static void add_products(Vector& low, Vector& high, int8x16_t x, int8x16_t v,
                                        int8x16_t y, int8x16_t w) {
    const int16x8_t first_low = vmull_s8(vget_low_s8(x), vget_low_s8(v));
    const int16x8_t first_high = vmull_high_s8(x, v);
    if constexpr (kPaired) {
      low = vpadalq_s16(low, vmlal_s8(first_low, vget_low_s8(y), vget_low_s8(w)));
      high = vpadalq_s16(high, vmlal_high_s8(first_high, y, w));
    } else {
      low = vpadalq_s16(vpadalq_s16(low, first_low), vmull_s8(vget_low_s8(y), vget_low_s8(w)));
      high = vpadalq_s16(vpadalq_s16(high, first_high), vmull_high_s8(y, w));
    }
  }
};

using Wide = WideTaps<Plain>;
constexpr DepthwiseKernel kDepthwise[] = {depthwise_kernel<Wide, 3, 1>(),
                                          depthwise_kernel<Wide, 3, 2>(),
                                          depthwise_kernel<Wide, 5, 1>(), depthwise_kernel<Wide>()};

}  // namespace

constexpr LayerKernels kNeonKernels = {.product = kProductKernel<Tile<false>>,
                                       .paired_product = product<Tile<true>>,
                                       .hybrid = kHybridKernels<Tile<false>>,
                                       .depthwise = kDepthwise};

}  // namespace assay::optimized::q8
