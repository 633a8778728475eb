#pragma once

#include <cstring>

#include "optimized_kernels/microkernels/q8/lanes.h"
#include "optimized_kernels/microkernels/q8/product.h"

namespace assay::optimized::q8 {

/// Interleaves `Tile::kGroup` rows of sixteen columns each.
template <class Tile>
inline void pack_sixteen(const std::uint8_t* from, std::int64_t stride, std::uint8_t flip,
                         std::int8_t* to) {
  using Bytes = Lanes<std::uint8_t, 16>;
  constexpr int kGroup = Tile::kGroup;
  Bytes rows[kGroup];
#pragma GCC unroll 8
  for (int k = 0; k < kGroup; ++k) {
    std::memcpy(&rows[k], from + k * stride, sizeof(Bytes));
    rows[k] ^= flip;
  }
#pragma GCC unroll 3
  for (int round = 1; round < kGroup; round *= 2) {
    Bytes zipped[kGroup];
#pragma GCC unroll 4
    for (int k = 0; k < kGroup / 2; ++k) {
      const Bytes a = rows[k];
      const Bytes b = rows[k + kGroup / 2];
      zipped[2 * k] =
          __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
      zipped[2 * k + 1] = __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13,
                                                  29, 14, 30, 15, 31);
    }
    std::memcpy(rows, zipped, sizeof rows);
  }
  std::memcpy(to, rows, sizeof rows);
}

/// Packs the `depth` <= kGroup rows of `columns` at `from`.
template <class Tile>
inline void pack_group(const PackArgs& args, const std::uint8_t* from, std::int64_t depth,
                       std::int64_t columns, std::int8_t* to) {
  constexpr int kGroup = Tile::kGroup;
  using Group = Lanes<std::uint8_t, kGroup>;
  std::int64_t j = 0;
  if (depth == kGroup && args.depth_stride == 1) {
#pragma GCC unroll 4
    for (; j < columns; ++j) {
      Group group;
      std::memcpy(&group, from + j * args.column_stride, kGroup);
      group ^= args.flip;
      std::memcpy(to + j * kGroup, &group, kGroup);
    }
  } else if (depth == kGroup && args.column_stride == 1) {
    for (; j + 16 <= columns; j += 16) {
      pack_sixteen<Tile>(from + j, args.depth_stride, args.flip, to + j * kGroup);
    }
  }
  for (; j < columns; ++j) {
    for (std::int64_t k = 0; k < depth; ++k) {
      to[j * kGroup + k] = static_cast<std::int8_t>(
          from[k * args.depth_stride + j * args.column_stride] ^ args.flip);
    }
  }
}

template <class Tile>
void pack(const PackArgs& given) {
  const PackArgs args = given;
  constexpr int kPanel = Tile::kVectors * Tile::kLanes;
  constexpr int kUnit = Tile::kVectorUnit * Tile::kLanes;
  for (std::int64_t first = 0; first < args.columns; first += kPanel) {
    const std::int64_t columns = args.columns - first < kPanel ? args.columns - first : kPanel;
    const std::int64_t width = (columns + kUnit - 1) / kUnit * kUnit;
    for (std::int64_t k = 0; k < args.depth; k += Tile::kGroup) {
      pack_group<Tile>(args, args.b + k * args.depth_stride + first * args.column_stride,
                       args.depth - k < Tile::kGroup ? args.depth - k : Tile::kGroup, columns,
                       args.packed + first * args.packed_depth + (args.first + k) * width);
    }
  }
}

}  // namespace assay::optimized::q8
