#pragma once

#include <optional>

#include "optimized_kernels/program/step.h"

// Reading the matrices of a product where they lie, under reshapes and transposes.
namespace assay::optimized {

/// The elements that `strides` reach over `shape`, in row-major order, cut into matrices. Nothing
/// unless the rows of each are evenly spaced, and so are its columns.
std::optional<Matrices> as_matrices(const Shape& shape, const Shape& strides, std::int64_t rows,
                                    std::int64_t columns);

/// A Transpose's order of axes, each counted from the front.
Shape transpose_order(const Step& transpose);

Matrices transposed(Matrices matrices);

struct MatrixSource {
  EdgePtr edge;
  Matrices matrices;
};

/// The matrices of a dense tensor.
MatrixSource own_matrices(const EdgePtr& edge, std::int64_t rows, std::int64_t columns);

/// The same, in the input of the Transpose that makes it, perhaps through reshapes.
std::optional<MatrixSource> matrices_before_transpose(const EdgePtr& edge, std::int64_t rows,
                                                      std::int64_t columns);

}  // namespace assay::optimized
