#pragma once

#include <cstdint>
#include <cstring>

#include "optimized_kernels/microkernels/q8/unroll.h"

namespace assay::optimized::q8 {

/// For a set without masked stores.
template <class Simd>
struct UnmaskedStores {
  static constexpr bool kMasksStores = false;

  /// Stores the first `count` bytes of part `kIndex`, when `bytes` is cut into parts of `kSize`.
  template <int kSize, int kIndex, class Vector>
  ASSAY_INLINE static void store_part(std::uint8_t* to, Vector bytes, int count) {
    if (count < kSize) [[unlikely]]
      return store_few(to, bytes, kIndex * kSize, count);
    std::memcpy(to, reinterpret_cast<const std::uint8_t*>(&bytes) + kIndex * kSize, kSize);
  }

 private:
  template <class Vector>
  ASSAY_INLINE static void store_few(std::uint8_t* to, Vector bytes, int first, int count) {
    const std::uint8_t* from = reinterpret_cast<const std::uint8_t*>(&bytes) + first;
    int done = 0;
    for (; done + 4 <= count; done += 4) std::memcpy(to + done, from + done, 4);
    if ((count & 2) != 0) std::memcpy(to + done, from + done, 2);
    if ((count & 1) != 0) to[count - 1] = from[count - 1];
  }
};

}  // namespace assay::optimized::q8
