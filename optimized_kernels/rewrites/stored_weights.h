#pragma once

#include <optional>
#include <vector>

#include "optimized_kernels/program/step.h"

// The integers behind the float operands of a quantized convolution or matrix product.
namespace assay::optimized {

struct StoredWeights {
  EdgePtr edge;
  /// With the one zero point. The scales are below.
  Grid grid;
  std::vector<float> scales;
  int axis;  ///< Of the scales, if there are several.
  bool is_hybrid;
};

/// The 8-bit integers that `real` is dequantized from, if all have one zero point.
std::optional<StoredWeights> weights_under(const Edge& real);

/// The input of the step that makes `edge`, if that is a reshape, and so on; else `edge`.
const Edge& before_reshapes(const Edge& edge);

/// The input of the step that makes `edge`, if that transposes it by `order`; else null.
const Edge* before_transpose(const Edge& edge, const Shape& order);

/// The arithmetic of a layer whose output channels lie along `axis` of the weights. Nothing unless
/// `bias`, if any, is an int32 constant on the scale of the sums, and no sum of `terms` products
/// can overflow 32 bits, scaled or not.
std::optional<QuantizedLayer> layer_arithmetic(const Grid& input, const StoredWeights& weights,
                                               int axis, std::int64_t terms, const Edge* bias,
                                               const Grid& output);

}  // namespace assay::optimized
