#include "optimized_kernels/microkernels/f32/gemm.h"

#define HWY_TARGET_INCLUDE "optimized_kernels/microkernels/f32/gemm.cc"
#include <hwy/foreach_target.h>

#include "optimized_kernels/microkernels/dispatch.h"
#include "optimized_kernels/microkernels/f32/gemm-inl.h"
#include "optimized_kernels/microkernels/f32/pack-inl.h"

namespace assay::optimized::f32::HWY_NAMESPACE {

constexpr GemmKernel kGemm = {.mr = kTileRows,
                              .nr = kPanelWidth,
                              .pack = pack_panels<kPanelWidth, kFitsLastPanel>,
                              .run = gemm,
                              .fma_peak = fma_peak};

}  // namespace assay::optimized::f32::HWY_NAMESPACE

#if HWY_ONCE
namespace assay::optimized::f32 {

const GemmKernel& gemm_kernel(Isa isa) { return ASSAY_KERNELS_FOR(isa, kGemm); }

}  // namespace assay::optimized::f32
#endif
