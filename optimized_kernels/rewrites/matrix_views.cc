#include "optimized_kernels/rewrites/matrix_views.h"

#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/rewrites/match.h"

namespace assay::optimized {

std::optional<Matrices> as_matrices(const Shape& shape, const Shape& strides, std::int64_t rows,
                                    std::int64_t columns) {
  std::vector<Loop> loops = LoopNest(shape, strides, strides).loops();
  const auto split_off = [&](std::int64_t count) -> std::optional<std::int64_t> {
    if (count == 1) return 1;
    if (loops.empty() || loops.back().count % count != 0) return std::nullopt;
    Loop& loop = loops.back();
    const std::int64_t stride = loop.strides[0];
    loop = {loop.count / count, {stride * count}};
    if (loop.count == 1) loops.pop_back();
    return stride;
  };
  const std::optional<std::int64_t> column_stride = split_off(columns);
  const std::optional<std::int64_t> row_stride = split_off(rows);
  if (!row_stride || !column_stride) return std::nullopt;

  Shape batch, batch_strides;
  for (const Loop& loop : loops) {
    batch.push_back(loop.count);
    batch_strides.push_back(loop.strides[0]);
  }
  Matrices matrices{.row_stride = *row_stride, .column_stride = *column_stride};
  for_each_index(batch, [&](const Index& i) { matrices.starts.push_back(dot(i, batch_strides)); });
  return matrices;
}

Shape transpose_order(const Step& transpose) {
  Shape order = constant_integers(transpose, 1);
  for (std::int64_t& axis : order) axis = wrap_axis(axis, order.rank());
  return order;
}

Matrices transposed(Matrices matrices) {
  std::swap(matrices.row_stride, matrices.column_stride);
  return matrices;
}

MatrixSource own_matrices(const EdgePtr& edge, std::int64_t rows, std::int64_t columns) {
  return {edge, as_matrices({edge->size()}, {1}, rows, columns).value()};
}

std::optional<MatrixSource> matrices_before_transpose(const EdgePtr& edge, std::int64_t rows,
                                                      std::int64_t columns) {
  const Step* transpose = producer_behind_reshapes(*edge);
  if (transpose == nullptr || transpose->op != "Transpose") return std::nullopt;
  const Shape source_strides = transpose->input(0).shape.strides();
  Shape strides = transpose_order(*transpose);
  for (std::int64_t& axis : strides) axis = source_strides[axis];
  std::optional<Matrices> matrices = as_matrices(transpose->output().shape, strides, rows, columns);
  if (!matrices) return std::nullopt;
  return MatrixSource{transpose->inputs[0], std::move(*matrices)};
}

}  // namespace assay::optimized
