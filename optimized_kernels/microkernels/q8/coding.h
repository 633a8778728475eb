#pragma once

#include <cstdint>

namespace assay::optimized::q8 {

/// Lets one kernel serve int8 and uint8. A stored byte's *level* is `byte ^ flip`, which is
/// unsigned and keeps the order of the values. The other fields are levels.
struct Coding {
  std::uint8_t flip = 0;
  std::uint8_t zero = 0;
  /// An output is clamped to these.
  std::uint8_t lowest = 0;
  std::uint8_t highest = 255;
};

}  // namespace assay::optimized::q8
