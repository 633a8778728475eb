#pragma once

#include <cstdint>

namespace assay::optimized::q8 {

/// Turns a layer's sum into a byte: clamp(round(float(sum) * scale) + zero_point) ^ flip, with ties
/// to even. The scaled sum must fit an int32. A flip of 0x80 makes the byte a uint8.
struct Narrowing {
  std::int8_t zero_point = 0;
  std::int8_t lowest = -128;
  std::int8_t highest = 127;
  std::uint8_t flip = 0;
};

inline constexpr std::uint8_t kSignBit = 0x80;

}  // namespace assay::optimized::q8
