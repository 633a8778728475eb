#pragma once

#include <vector>

#include "optimized_kernels/operators/loop_nest.h"
#include "optimized_kernels/program/step.h"
#include "reference_kernels/numerics/resize_axis.h"

// The reference's reading of a step's attributes, in the terms that operators use.
namespace assay::optimized {

struct SlidingAxis {
  std::int64_t input;
  std::int64_t output;
  std::int64_t taps;
  std::int64_t stride;
  std::int64_t dilation;
  std::int64_t padding;  ///< Before the image.
};

struct ImageWindow {
  SlidingAxis rows;
  SlidingAxis columns;

  /// The shape of `image` with all the padding that the window reaches.
  Shape padded(const Shape& image) const;
  /// Where the image starts in that.
  Index corner() const { return {0, rows.padding, columns.padding, 0}; }
};

/// The window of a 2-D convolution or pool. Nothing unless the image has its channels last, no
/// operand is empty, and the window moves only over rows and columns.
std::optional<ImageWindow> image_window(const Step& step);

/// Whether each output pixel reads just the input pixel at its own place.
bool is_pointwise(const ImageWindow& window);

/// Whether a reduction reduces each axis of its input.
std::vector<bool> reduced_axes_of(const Step& step);

/// The part of its input that a slice takes, with an axis for each of the input's.
struct Block {
  Shape shape;
  View view;
};
Block slice_block(const Step& step);
Block strided_slice_block(const Step& step);

/// Whether the step is a matrix product that transposes its input 0 or 1.
bool transposes_operand(const Step& step, int input);

reference::ResizeAxis resize_axis(const Step& step, int axis);

/// The elements of input `index`, which is a constant if the op's shape rule reads it.
Shape constant_integers(const Step& step, int index);

inline int wrap_axis(std::int64_t axis, int rank) {
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

}  // namespace assay::optimized
