#include "optimized_kernels/microkernels/f32/elementwise.h"

#define HWY_TARGET_INCLUDE "optimized_kernels/microkernels/f32/elementwise.cc"
#include <hwy/foreach_target.h>

#include "optimized_kernels/microkernels/dispatch.h"
#include "optimized_kernels/microkernels/f32/elementwise-inl.h"
#include "optimized_kernels/microkernels/f32/resize-inl.h"

namespace assay::optimized::f32::HWY_NAMESPACE {

constexpr ElementwiseKernels kElementwise = {
    .unary = {tabulate<Unary>([]<Unary kKey>() { return &unary<kKey>; })},
    .binary = {tabulate<Binary>([]<Binary kKey>() { return &binary<kKey>; })},
    .fill_where = fill_where,
    .interpolate = interpolate,
};

}  // namespace assay::optimized::f32::HWY_NAMESPACE

#if HWY_ONCE
namespace assay::optimized::f32 {

const ElementwiseKernels& elementwise_kernels(Isa isa) {
  return ASSAY_KERNELS_FOR(isa, kElementwise);
}

}  // namespace assay::optimized::f32
#endif
