#include "optimized_kernels/operators/loop_nest.h"

namespace assay::optimized {

LoopNest::LoopNest(const Shape& shape, const Shape& first_strides, const Shape& second_strides) {
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    Loop loop{shape[axis], {first_strides[axis], second_strides[axis]}};
    const std::array span = {loop.count * loop.strides[0], loop.count * loop.strides[1]};
    if (!loops_.empty() && loops_.back().strides == span) loop.count *= take_innermost().count;
    loops_.push_back(loop);
  }
}

Loop LoopNest::take_innermost() { return loops_.empty() ? Loop{} : take(loops_.size() - 1); }

Loop LoopNest::take(std::size_t index) {
  const Loop loop = loops_[index];
  loops_.erase(loops_.begin() + static_cast<std::ptrdiff_t>(index));
  return loop;
}

std::int64_t LoopNest::count() const {
  std::int64_t turns = 1;
  for (const Loop& loop : loops_) turns *= loop.count;
  return turns;
}

}  // namespace assay::optimized
