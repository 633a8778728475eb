#include "harness/fuzz/odd_shapes.h"

namespace assay::harness::fuzz {
namespace {

/// Just past a tile of 32, 64, 128 or 256, or past that many strides of 2.
std::int64_t long_size(Random& random) {
  const std::int64_t tile = random.pick({32, 64, 128, 256, 256, 512});
  return tile + random.between(1, 9);
}

}  // namespace

std::int64_t odd_size(Random& random) {
  if (random.one_in(24)) return long_size(random);
  if (random.one_in(3)) return random.pick({8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 47, 65});
  return random.between(1, 7);
}

Shape odd_shape(Random& random, int rank) {
  Shape shape;
  while (shape.rank() < rank) shape.push_back(odd_size(random));
  const bool is_thin = rank > 0 && random.one_in(5);
  const auto long_axis = static_cast<int>(is_thin ? random.between(0, rank - 1) : -1);
  if (is_thin) shape[long_axis] = long_size(random);
  // Outer axes shrink first: the inner ones are what kernels vectorize.
  const std::int64_t most = kMostElements / (is_thin ? 3 : 8);
  for (int axis = 0; axis < rank && shape.element_count() > most; ++axis) {
    if (axis == long_axis) continue;
    shape[axis] = std::min(shape[axis], random.between(1, is_thin ? 1 + axis : 2 + 2 * axis));
  }
  return shape;
}

}  // namespace assay::harness::fuzz
