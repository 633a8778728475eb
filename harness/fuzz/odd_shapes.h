#pragma once

#include "harness/record/random.h"

namespace assay::harness::fuzz {

/// No tensor of a random graph has more.
inline constexpr std::int64_t kMostElements = 12000;

/// Most ops of TensorFlow and LiteRT have no kernel for more.
inline constexpr int kMostAxes = 5;

/// A size that is often just beside a multiple of a vector's width, and now and then long.
std::int64_t odd_size(Random& random);
/// Of such sizes, none of them 0. A fifth of the shapes are thin, with one long axis.
Shape odd_shape(Random& random, int rank);

}  // namespace assay::harness::fuzz
