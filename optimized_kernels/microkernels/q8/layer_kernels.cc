#include "optimized_kernels/microkernels/q8/layer_kernels.h"

namespace assay::optimized::q8 {

const LayerKernels& layer_kernels([[maybe_unused]] Isa isa) {
#if defined(__aarch64__)
  if (isa == Isa::kNeonI8mm) return kNeonI8mmKernels;
  return isa == Isa::kNeonDot ? kNeonDotKernels : kNeonKernels;
#elif defined(ASSAY_ONE_ISA)
  return kAvx2Kernels;
#elif defined(__x86_64__)
  if (isa == Isa::kAvx512Vnni) return kAvx512VnniKernels;
  if (isa == Isa::kAvxVnni) return kAvxVnniKernels;
  return isa == Isa::kPortable ? kPortableKernels : kAvx2Kernels;
#else
  return kPortableKernels;
#endif
}

}  // namespace assay::optimized::q8
