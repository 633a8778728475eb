#include "harness/fuzz/pattern_parts.h"

namespace assay::harness::fuzz {

Wire with_rank(Draft& d, const Wire& x, int rank) {
  Shape shape = x.shape();
  while (shape.rank() < rank) shape = shape.with_inserted(0, 1);
  while (shape.rank() > rank) shape = shape.from(1).with(0, shape[0] * shape[1]);
  return shape == x.shape() ? x : d.add("Reshape", {x, d.integers(shape)});
}

Wire commuted(Draft& d, const char* op, const Wire& a, const Wire& b) {
  return d.random.one_in(3) ? d.add(op, {b, a}) : d.add(op, {a, b});
}

Shape shuffled_axes(Draft& d, int rank) {
  Shape order;
  for (int axis = 0; axis < rank; ++axis) {
    order = order.with_inserted(static_cast<int>(d.random.between(0, axis)), axis);
  }
  return order;
}

Shape narrowed(Draft& d, const Shape& shape) {
  Shape narrow = shape.from(static_cast<int>(d.random.between(0, shape.rank())));
  for (std::int64_t& size : narrow) size = d.random.one_in(3) ? 1 : size;
  return narrow;
}

}  // namespace assay::harness::fuzz
