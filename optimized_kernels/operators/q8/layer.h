#pragma once

#include "optimized_kernels/microkernels/q8/layer_kernels.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/operators/operator.h"

// A QuantizedLayer, in the terms of the micro-kernels.
namespace assay::optimized::q8 {

inline const QuantizedLayer& layer_of(const Step& step) {
  return std::get<QuantizedLayer>(step.detail);
}

ImageWindow layer_window(const Step& step);

/// Turns the bytes of `grid` into signed ones, or else into unsigned ones.
std::uint8_t flip_for(const Grid& grid, bool is_signed);

/// The zero point, once the bytes are signed.
std::int8_t signed_zero_point(const Grid& grid);

Narrowing narrowing_to(const Grid& grid);

/// Of a layer whose outputs each sum `terms` products, in the unit of parallel_for().
inline std::int64_t layer_cost(const Step& step, std::int64_t terms) {
  return step.output().size() * (terms + 16) / 32 + 1;
}

/// Bands of a multiple of this many pixels leave few tiles partly empty.
inline constexpr std::int64_t kTileRowUnit = 6;

}  // namespace assay::optimized::q8
