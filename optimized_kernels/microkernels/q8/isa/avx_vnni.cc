#include "optimized_kernels/microkernels/q8/depthwise-inl.h"
#include "optimized_kernels/microkernels/q8/hybrid-inl.h"
#include "optimized_kernels/microkernels/q8/isa/avx.h"
#include "optimized_kernels/microkernels/q8/layer_kernels.h"
#include "optimized_kernels/microkernels/q8/product-inl.h"

namespace assay::optimized::q8 {
namespace {

// Around the intrinsics, GCC 12 copies each sum to another register and back.
struct ByteDot {
  using Element = std::uint8_t;
  static __m256i load_weights(const void* from) { return Avx<ByteDot>::load(from); }
  static __m256i dot(__m256i sums, __m256i x, __m256i weights) {
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(x), "xm"(weights));
    return sums;
  }
};

struct WordDot {
  static __m256i dot(__m256i sums, __m256i x, __m256i weights) {
    asm("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sums) : "x"(x), "xm"(weights));
    return sums;
  }
};

struct Tile : BroadcastTile<Avx<ByteDot>, ByteDot> {
  static constexpr int kVectors = 2;
  static constexpr int rows_for(int vectors) { return vectors == 2 ? 6 : 8; }
};

using Bytes = ByteTaps<Avx<ByteDot>, ByteDot>;
constexpr DepthwiseKernel kDepthwise[] = {
    depthwise_kernel<Bytes, 3, 1>(), depthwise_kernel<Bytes, 3, 2>(),
    depthwise_kernel<Bytes, 5, 1>(), depthwise_kernel<Bytes>(),
    depthwise_kernel<WordTaps<Avx<ByteDot>, WordDot>>()};

}  // namespace

constexpr LayerKernels kAvxVnniKernels = {
    .product = kProductKernel<Tile>, .hybrid = kHybridKernels<Tile>, .depthwise = kDepthwise};

}  // namespace assay::optimized::q8
