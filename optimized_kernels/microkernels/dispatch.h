#pragma once

#include <hwy/highway.h>

#include <type_traits>

#include "optimized_kernels/cpu/isa.h"

namespace assay::optimized {

/// A set that is not compiled apart is null, and the baseline serves for it.
template <class Kernels>
const Kernels& kernels_for(Isa isa, const Kernels& baseline,
                           std::type_identity_t<const Kernels*> avx2,
                           std::type_identity_t<const Kernels*> avx512) {
  if (vector_isa(isa) == Isa::kAvx512 && avx512 != nullptr) return *avx512;
  if (vector_isa(isa) == Isa::kAvx2 && avx2 != nullptr) return *avx2;
  return baseline;
}

}  // namespace assay::optimized

/// The constant NAME that Highway has compiled for `isa`, which must be available.
#define ASSAY_KERNELS_FOR(isa, NAME) \
  kernels_for(isa, HWY_STATIC_DISPATCH(NAME), HWY_CHOOSE_AVX2(NAME), HWY_CHOOSE_AVX3(NAME))
