#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "graph/tensor.h"

namespace assay {

/// Converts numbers and booleans to `dtype`, rounding once. Integers wrap, and a complex number
/// loses its imaginary part. A float becomes an integer by truncation, saturating, with NaN as 0.
/// A tensor that already has the dtype is shared, not copied.
Tensor convert(const Tensor& tensor, DType dtype);

/// The elements, converted to T.
template <class T>
std::vector<T> to_vector(const Tensor& tensor) {
  const Tensor converted = convert(tensor, kDTypeOf<T>);
  return {converted.data<T>().begin(), converted.data<T>().end()};
}

/// A tensor of `dtype` that holds `values`, converted.
template <class T>
Tensor from_vector(DType dtype, Shape shape, const std::vector<T>& values) {
  return convert(Tensor::of<T>(std::move(shape), values), dtype);
}

/// The absolute value of each element.
std::vector<double> magnitudes(const Tensor& tensor);

/// One element, with the fewest digits that tell it from its neighbours.
std::string format_element(const Tensor& tensor, std::int64_t offset);
/// "float32[2,3] {1, 2, 3, ...}", with at most `limit` elements.
std::string summarize(const Tensor& tensor, std::int64_t limit = 8);

}  // namespace assay
