#pragma once

#include <optional>
#include <vector>

#include "graph/dtype.h"

namespace assay::optimized {

inline constexpr DTypeSet kByteTypes = DType::kInt8 | DType::kUInt8;

/// What the integers of an 8-bit tensor stand for: real = (stored - zero_point) * scale.
struct Grid {
  DType dtype;
  float scale;
  int zero_point;
  /// The dtype's range, or what a fused activation leaves of it.
  int lowest;
  int highest;

  bool operator==(const Grid&) const = default;
};

/// Of an op `q8.*`, which reads and writes the stored integers.
struct Grids {
  std::vector<Grid> inputs;
  Grid output;
};

/// The integer in the grid's range that comes nearest to standing for `real`.
int nearest_stored(double real, const Grid& grid);

struct Step;

/// The grid of a Quantize or Dequantize, if it has 8 bits and one scale that is positive and
/// normal.
std::optional<Grid> grid_of(const Step& step);

}  // namespace assay::optimized
