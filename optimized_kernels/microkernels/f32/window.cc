#include "optimized_kernels/microkernels/f32/window.h"

#define HWY_TARGET_INCLUDE "optimized_kernels/microkernels/f32/window.cc"
#include <hwy/foreach_target.h>

#include "optimized_kernels/microkernels/dispatch.h"
#include "optimized_kernels/microkernels/f32/depthwise-inl.h"
#include "optimized_kernels/microkernels/f32/tall_depthwise-inl.h"
#include "optimized_kernels/microkernels/f32/window-inl.h"

namespace assay::optimized::f32::HWY_NAMESPACE {

constexpr DepthwiseKernel kDepthwise[] = {
#if ASSAY_IS_NEON()
    kTallDepthwise,
#endif
    depthwise_kernel<3, 1>(), depthwise_kernel<3, 2>(), depthwise_kernel<5, 1>(),
    depthwise_kernel<5, 2>()};

constexpr WindowKernels kWindow = {
    .lanes = kLanes,
    .depthwise = kDepthwise,
    .any_depthwise = sliding_window<WeightedSum>,
    .max_pool = sliding_window<WindowMaximum>,
    .average_pool = sliding_window<WindowAverage>,
};

}  // namespace assay::optimized::f32::HWY_NAMESPACE

#if HWY_ONCE
namespace assay::optimized::f32 {

const WindowKernels& window_kernels(Isa isa) { return ASSAY_KERNELS_FOR(isa, kWindow); }

}  // namespace assay::optimized::f32
#endif
