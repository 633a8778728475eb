#include "optimized_kernels/microkernels/q8/hybrid-inl.h"
#include "optimized_kernels/microkernels/q8/isa/neon.h"
#include "optimized_kernels/microkernels/q8/layer_kernels.h"

namespace assay::optimized::q8 {
namespace {

// Around the intrinsics, GCC 12 copies sums to other registers and back.
struct Sdot {
  static int32x4_t dot(int32x4_t sums, int32x4_t x, int32x4_t weights) {
    asm("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(x), "w"(weights));
    return sums;
  }

  template <int kLane>
  static void add_by_lane(int32x4_t& sums, int8x16_t columns, int8x16_t rows) {
    asm volatile("sdot %0.4s, %1.16b, %2.4b[%3]"
                 : "+w"(sums)
                 : "w"(columns), "w"(rows), "i"(kLane));
  }
};

struct SdotTile : GatheredTile<Sdot> {
  static constexpr int kGroup = 4;

  template <int kRows, int kCount>
  ASSAY_INLINE static void multiply(Vector (&sums)[kRows][kCount], const std::uint8_t* a,
                                    const std::int8_t* b) {
    int8x16_t pairs[kRows / 2];
    unroll<kRows / 2>([&](auto i) ASSAY_INLINE { pairs[i] = load_bytes(a + i * kBytes); });
    unroll<2>([&](auto half) ASSAY_INLINE {
      int8x16_t columns[kCount];
      unroll<kCount>(
          [&](auto j) ASSAY_INLINE { columns[j] = load_bytes(b + (half * kCount + j) * kBytes); });
      unroll<kRows * kCount>([&](auto n) ASSAY_INLINE {
        constexpr int i = n % kRows;
        constexpr int j = n / kRows;
        constexpr int kLane = i % 2 * 2 + half;
        Sdot::add_by_lane<kLane>(sums[i][j], columns[j], pairs[i / 2]);
      });
    });
  }
};

using Bytes = ByteTaps<Neon<Sdot>, Sdot>;
using Wide = WideTaps<Sdot>;

}  // namespace

constexpr DepthwiseKernel kNeonDotDepthwise[] = {
    depthwise_kernel<Bytes, 3, 1>(), depthwise_kernel<Bytes, 3, 2>(),
    depthwise_kernel<Bytes, 5, 1>(), depthwise_kernel<Bytes, 5, 2>(),
    depthwise_kernel<Bytes>(),       depthwise_kernel<Wide, 3, 1>(),
    depthwise_kernel<Wide>()};

constexpr LayerKernels kNeonDotKernels = {.product = kProductKernel<SdotTile>,
                                          .hybrid = kHybridKernels<SdotTile>,
                                          .depthwise = kNeonDotDepthwise};

}  // namespace assay::optimized::q8
