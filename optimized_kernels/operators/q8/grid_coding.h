#pragma once

#include "optimized_kernels/microkernels/q8/coding.h"
#include "optimized_kernels/program/grid.h"

namespace assay::optimized::q8 {

inline Coding coding_of(const Grid& grid) {
  const int flip = grid.dtype == DType::kInt8 ? 128 : 0;
  const auto level = [&](int value) { return static_cast<std::uint8_t>(value + flip); };
  return {level(0), level(grid.zero_point), level(grid.lowest), level(grid.highest)};
}

/// For an op that only picks among stored integers.
inline Coding coding_of(DType dtype) {
  return {.flip = static_cast<std::uint8_t>(dtype == DType::kInt8 ? 128 : 0)};
}

}  // namespace assay::optimized::q8
