#pragma once

#include <type_traits>
#include <utility>

#define ASSAY_INLINE __attribute__((always_inline))

namespace assay::optimized::q8 {

/// Calls `body` with each index below `kCount` as a constant, so that arrays stay in registers.
template <int kCount, class Body>
ASSAY_INLINE inline void unroll(const Body& body) {
  [&]<int... kIndex>(std::integer_sequence<int, kIndex...>) ASSAY_INLINE {
    (body(std::integral_constant<int, kIndex>{}), ...);
  }
  (std::make_integer_sequence<int, kCount>{});
}

/// The same, until a call returns false. Returns whether none did.
template <int kCount, class Body>
ASSAY_INLINE inline bool unroll_while(const Body& body) {
  return [&]<int... kIndex>(std::integer_sequence<int, kIndex...>) ASSAY_INLINE {
    return (body(std::integral_constant<int, kIndex>{}) && ...);
  }
  (std::make_integer_sequence<int, kCount>{});
}

/// Hides where a pointer came from, so that the compiler keeps it whole in one register.
template <class T>
ASSAY_INLINE inline T* opaque(T* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

}  // namespace assay::optimized::q8
