#pragma once

#include "harness/fuzz/draft.h"

// What several patterns are made of.
namespace assay::harness::fuzz {

/// `x` with its leading axes merged, or with axes of 1 put before them.
Wire with_rank(Draft& d, const Wire& x, int rank);

/// The op of `a` and `b`, in either order.
Wire commuted(Draft& d, const char* op, const Wire& a, const Wire& b);

Shape shuffled_axes(Draft& d, int rank);

/// A shape that broadcasts to `shape`.
Shape narrowed(Draft& d, const Shape& shape);

}  // namespace assay::harness::fuzz
