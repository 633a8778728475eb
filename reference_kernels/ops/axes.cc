#include "reference_kernels/ops/axes.h"

#include "graph/convert.h"

namespace assay::reference {

void Reduction::for_each_run(const Visit& visit) const {
  if (input.element_count() == 0) return;
  // A run spans the last axes, as long as they are all reduced or all kept.
  const bool runs_are_reduced = input.rank() > 0 && is_reduced.back();
  int outer_rank = input.rank();
  while (outer_rank > 0 && is_reduced[outer_rank - 1] == runs_are_reduced) --outer_rank;
  const std::int64_t count = input.from(outer_rank).element_count();

  Shape kept = input;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (is_reduced[axis]) kept[axis] = 1;
  }
  const Shape strides = broadcast_strides(kept, input).first(outer_rank);
  std::int64_t first = 0;
  for_each_index(input.first(outer_rank), [&](const Index& i) {
    visit({dot(i, strides), runs_are_reduced ? 0 : 1}, first, count);
    first += count;
  });
}

Reduction resolve_reduction(const Operands& in) {
  const Shape& input = in.shape(0);
  Reduction reduction{.input = input, .is_reduced = std::vector<bool>(input.rank())};
  for (const std::int64_t given : to_vector<std::int64_t>(in.input(1))) {
    const int axis = normalize_axis(given, input.rank());
    require(!reduction.is_reduced[axis], "axis {} is listed twice", axis);
    reduction.is_reduced[axis] = true;
    reduction.terms *= input[axis];
  }
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (!reduction.is_reduced[axis]) {
      reduction.output.push_back(input[axis]);
    } else if (in.attribute<bool>("keep_dims")) {
      reduction.output.push_back(1);
    }
  }
  return reduction;
}

void Lanes::for_each(const std::function<void(std::int64_t first)>& visit) const {
  if (length == 0) return;
  for_each_index({outer, inner}, [&](const Index& i) { visit(i[0] * length * inner + i[1]); });
}

Lanes resolve_lanes(const Operands& in) {
  const Shape& shape = in.shape(0);
  in.shape_of_rank(1, 0);
  const int axis = normalize_axis(in.integer(1), shape.rank());
  return {.axis = axis,
          .outer = shape.first(axis).element_count(),
          .length = shape[axis],
          .inner = shape.from(axis + 1).element_count()};
}

}  // namespace assay::reference
