#include "optimized_kernels/microkernels/q8/depthwise-inl.h"
#include "optimized_kernels/microkernels/q8/hybrid-inl.h"
#include "optimized_kernels/microkernels/q8/isa/avx.h"
#include "optimized_kernels/microkernels/q8/layer_kernels.h"
#include "optimized_kernels/microkernels/q8/product-inl.h"

namespace assay::optimized::q8 {
namespace {

/// `vpmaddubsw` would take bytes, but it saturates. So both sides are widened.
struct WordDot {
  using Element = std::uint16_t;
  static __m256i load_weights(const void* from) {
    return _mm256_cvtepi8_epi16(_mm_loadu_si128(static_cast<const __m128i*>(from)));
  }
  static __m256i dot(__m256i sums, __m256i x, __m256i weights) {
    // With the intrinsic, GCC 12 copies each sum to another register and back.
    asm("vpaddd %1, %0, %0" : "+x"(sums) : "x"(_mm256_madd_epi16(x, weights)));
    return sums;
  }
};

struct Tile : BroadcastTile<Avx<WordDot>, WordDot> {
  static constexpr int kVectors = 2;
  static constexpr int rows_for(int) { return 6; }
};

using Words = WordTaps<Avx<WordDot>, WordDot>;
constexpr DepthwiseKernel kDepthwise[] = {
    depthwise_kernel<Words, 3, 1>(), depthwise_kernel<Words, 5, 1>(), depthwise_kernel<Words>()};

}  // namespace

constexpr LayerKernels kAvx2Kernels = {
    .product = kProductKernel<Tile>, .hybrid = kHybridKernels<Tile>, .depthwise = kDepthwise};

}  // namespace assay::optimized::q8
