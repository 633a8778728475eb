#include "optimized_kernels/microkernels/q8/elementwise.h"

#define HWY_TARGET_INCLUDE "optimized_kernels/microkernels/q8/elementwise.cc"
#include <hwy/foreach_target.h>

#include "optimized_kernels/microkernels/dispatch.h"
#include "optimized_kernels/microkernels/q8/pairwise-inl.h"
#include "optimized_kernels/microkernels/q8/unary-inl.h"

namespace assay::optimized::q8::HWY_NAMESPACE {

constexpr ElementwiseKernels kElementwise = {
    .pairwise = {tabulate<Pairwise>([]<Pairwise kKey>() { return pairwise_kernel<kKey>(); })},
    .quantize = quantize,
    .dequantize = dequantize,
    .lookup = lookup,
};
constexpr ElementwiseKernels kPermutingElementwise = {kElementwise.pairwise, quantize, dequantize,
                                                      permuting_lookup};

}  // namespace assay::optimized::q8::HWY_NAMESPACE

#if HWY_ONCE
namespace assay::optimized::q8 {

const ElementwiseKernels& elementwise_kernels(Isa isa) {
#if HWY_ARCH_X86_64
  // Plain avx512 goes without, as the first processors with it must.
  if (isa != vector_isa(isa) && __builtin_cpu_supports("avx512vbmi")) {
    return ASSAY_KERNELS_FOR(isa, kPermutingElementwise);
  }
#endif
  return ASSAY_KERNELS_FOR(isa, kElementwise);
}

}  // namespace assay::optimized::q8
#endif
