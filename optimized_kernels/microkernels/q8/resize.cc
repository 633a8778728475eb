#include "optimized_kernels/microkernels/q8/resize.h"

#define HWY_TARGET_INCLUDE "optimized_kernels/microkernels/q8/resize.cc"
#include <hwy/foreach_target.h>

#include "optimized_kernels/microkernels/dispatch.h"
#include "optimized_kernels/microkernels/q8/resize-inl.h"

namespace assay::optimized::q8::HWY_NAMESPACE {

constexpr ResizeKernels kResize = {refine, blend_pixels, blend_rows};

}  // namespace assay::optimized::q8::HWY_NAMESPACE

#if HWY_ONCE
namespace assay::optimized::q8 {

const ResizeKernels& resize_kernels(Isa isa) { return ASSAY_KERNELS_FOR(isa, kResize); }

}  // namespace assay::optimized::q8
#endif
