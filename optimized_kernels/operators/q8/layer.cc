#include "optimized_kernels/operators/q8/layer.h"

namespace assay::optimized::q8 {
namespace {

std::int8_t signed_level(const Grid& grid, int level) {
  return static_cast<std::int8_t>(grid.dtype == DType::kInt8 ? level : level - 128);
}

}  // namespace

ImageWindow layer_window(const Step& step) {
  const QuantizedLayer& layer = layer_of(step);
  const auto axis = [&](int i) {
    return SlidingAxis{step.input(0).shape[i + 1], step.output().shape[i + 1],
                       step.input(1).shape[i + 1], layer.strides[i],
                       layer.dilations[i],         layer.padding[i]};
  };
  return {axis(0), axis(1)};
}

std::uint8_t flip_for(const Grid& grid, bool is_signed) {
  return (grid.dtype == DType::kInt8) == is_signed ? 0 : kSignBit;
}

std::int8_t signed_zero_point(const Grid& grid) { return signed_level(grid, grid.zero_point); }

Narrowing narrowing_to(const Grid& grid) {
  return {.zero_point = signed_zero_point(grid),
          .lowest = signed_level(grid, grid.lowest),
          .highest = signed_level(grid, grid.highest),
          .flip = flip_for(grid, true)};
}

}  // namespace assay::optimized::q8
