#pragma once

namespace assay::optimized::q8 {

template <class T, int kCount>
struct LanesOf {
  // GCC drops the attribute from an alias that depends on a template's parameter.
  typedef T Type __attribute__((vector_size(kCount * sizeof(T))));  // NOLINT(modernize-use-using)
};

/// The compiler's own vector.
template <class T, int kCount>
using Lanes = typename LanesOf<T, kCount>::Type;

}  // namespace assay::optimized::q8
