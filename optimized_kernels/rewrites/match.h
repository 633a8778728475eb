#pragma once

#include <optional>
#include <vector>

#include "optimized_kernels/program/step.h"

// Questions that several rewrites ask of a program.
namespace assay::optimized {

/// The step that makes `edge`, if nothing but one operand uses it, and so a patch may absorb it.
const Step* sole_producer(const Edge& edge);

/// The step that makes the elements of `edge`, perhaps through a few reshapes.
const Step* producer_behind_reshapes(const Edge& edge);
/// The same, if nothing else uses them on the way.
const Step* sole_producer_behind_reshapes(const Edge& edge);

/// The step that makes input `side` of an elementwise `step` for it alone, perhaps through a few
/// reshapes, with as many elements as its result, and that has room to absorb it.
const Step* step_under(const Step& step, int side);

/// The same, if that is a convolution or a matrix product with an epilogue.
const Step* product_under(const Step& step, int side);

/// Add, AddV2, or a BiasAdd along the last axis.
bool is_addition(const Step& step);
bool is_division(const Step& step);

/// The value of a float32 constant of one element.
std::optional<float> scalar_of(const Edge& edge);

/// Whether a softmax may take over this scale of its input: no product with it overflows.
inline bool is_mild_sharpness(float scale) { return scale >= 1e-6 && scale <= 1; }

/// Whether broadcasting `operand` to `result` only repeats it, whole and end to end.
bool repeats_whole(const Shape& operand, const Shape& result);

/// y = x * scale + shift, with one of each for every column.
struct ColumnAffine {
  std::vector<double> scale;
  std::vector<double> shift;

  bool scales() const;
  bool shifts() const;
};

/// What `step` does to its input `side`, taken as rows of `columns`, if that is to add, subtract,
/// multiply or divide by finite constants that are the same for every row.
std::optional<ColumnAffine> column_affine(const Step& step, int side, std::int64_t columns);

/// Multiplies element i by factors[i / run % factors.size()]. Nothing if a result is not finite, or
/// underflows: a large operand would bring back what it lost.
std::optional<Tensor> scaled(const Tensor& values, const std::vector<double>& factors,
                             std::int64_t run = 1);

/// `affine` of a vector of columns. Nothing if a result is not finite.
std::optional<Tensor> transformed(const Tensor& values, const ColumnAffine& affine);

}  // namespace assay::optimized
