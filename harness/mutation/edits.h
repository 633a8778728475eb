#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "graph/attributes.h"

// What faults do to tensors. Each gives a new one of the same dtype, unless it is an op.
namespace assay::mutation {

/// The first output of any op, evaluated correctly.
Tensor op(std::string_view name, const std::vector<Tensor>& inputs, Attributes attributes = {});

/// result[i] = function(x[i]), by way of float64.
Tensor map(const Tensor& x, const std::function<double(double)>& function);

/// result[i] = x[source(i)].
Tensor remap(const Tensor& x, const std::function<Index(const Index&)>& source);

/// Zeroes the positions [first, last) of an axis.
Tensor zero_range(const Tensor& x, int axis, std::int64_t first, std::int64_t last);

/// Positions `tile`, 2·`tile` and so on of an axis repeat the one before. A negative axis counts
/// from the end, and one that `x` lacks changes nothing.
Tensor stale(const Tensor& x, int axis, std::int64_t tile);

/// Reverses the axes [first, last).
Tensor flip(const Tensor& x, int first, int last);

/// Reads the last axis as [rows, columns], and writes it as [columns, rows].
Tensor interleave(const Tensor& x, std::int64_t rows);

/// The values that survive a trip through `dtype`.
Tensor through(DType dtype, const Tensor& x);

}  // namespace assay::mutation
