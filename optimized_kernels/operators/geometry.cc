#include "optimized_kernels/operators/geometry.h"

#include "graph/convert.h"
#include "graph/fail.h"

namespace assay::optimized {

std::optional<ImageWindow> image_window(const Step&) { return std::nullopt; }

std::vector<bool> reduced_axes_of(const Step& step) {
  const int rank = step.input(0).shape.rank();
  std::vector<bool> reduced(rank);
  for (const std::int64_t axis : constant_integers(step, 1)) reduced[wrap_axis(axis, rank)] = true;
  return reduced;
}

std::optional<Block> sliced_block(const Step&) { return std::nullopt; }

Shape constant_integers(const Step& step, int index) {
  return Shape(to_vector<std::int64_t>(step.input(index).constant.value()));
}

}  // namespace assay::optimized
