#include "optimized_kernels/microkernels/transpose.h"

#define HWY_TARGET_INCLUDE "optimized_kernels/microkernels/transpose.cc"
#include <hwy/foreach_target.h>

#include "optimized_kernels/microkernels/byte_transpose-inl.h"
#include "optimized_kernels/microkernels/dispatch.h"
#include "optimized_kernels/microkernels/transpose-inl.h"

namespace assay::optimized::HWY_NAMESPACE {

constexpr TransposeFunction kTranspose = transpose;
constexpr TransposeFunction kByteTranspose = transpose_bytes;

}  // namespace assay::optimized::HWY_NAMESPACE

#if HWY_ONCE
namespace assay::optimized {

TransposeFunction transpose_kernel(Isa isa) { return ASSAY_KERNELS_FOR(isa, kTranspose); }

TransposeFunction byte_transpose_kernel(Isa isa) { return ASSAY_KERNELS_FOR(isa, kByteTranspose); }

}  // namespace assay::optimized
#endif
