#include "optimized_kernels/operators/f32/matrix_product.h"
#include "optimized_kernels/operators/f32/operands.h"
#include "optimized_kernels/operators/f32/recurrent_product.h"
#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/operators/movement/strided_copy.h"

namespace assay::optimized::f32 {
namespace {

Shape batch_of(const Shape& matrices) { return matrices.first(matrices.rank() - 2); }

/// For an A that is dense and not transposed.
ProductLayout matmul_layout(const Step& step, std::int64_t depth, bool transpose_b) {
  const Shape& result = step.output().shape;
  const Shape a_batch = batch_of(step.input(0).shape);
  const Shape b_batch = batch_of(step.input(1).shape);
  const std::int64_t columns = result.back();
  std::int64_t rows = result[result.rank() - 2];
  ProductLayout layout{.segments = {{0, depth}},
                       .columns = columns,
                       .b = {.count = b_batch.element_count(),
                             .stride = depth * columns,
                             .depth_stride = transpose_b ? 1 : columns,
                             .column_stride = transpose_b ? depth : 1},
                       .c_stride = columns};
  if (layout.b.count == 1) {
    // With one B, the batch is only more rows.
    rows *= a_batch.element_count();
    layout.members.push_back({});
  } else {
    const Shape batch = batch_of(result);
    const Shape a_strides = broadcast_strides(a_batch, batch);
    const Shape b_strides = broadcast_strides(b_batch, batch);
    for_each_index(batch, [&](const Index& index) {
      layout.members.push_back({.a_offset = dot(index, a_strides) * rows * depth,
                                .b_index = dot(index, b_strides),
                                .c_offset = batch.offset_of(index) * rows * columns});
    });
  }
  for (std::int64_t row = 0; row < rows; ++row) layout.row_offsets.push_back(row * depth);
  return layout;
}

std::optional<Operator> make_matmul(const Step& step, const Target& target) {
  if (!has_float_operands(step)) return std::nullopt;
  const bool transpose_a = transposes_operand(step, 0);
  const bool transpose_b = transposes_operand(step, 1);
  const Shape& a = step.input(0).shape;
  const Shape matrices = join({batch_of(a).element_count()}, a.last(2));
  if (is_recurrent_product(step)) {
    return make_recurrent_product(step, target, matmul_layout(step, a[1], transpose_b));
  }

  Operator op;
  const MatrixProduct product(step, target,
                              matmul_layout(step, matrices[transpose_a ? 1 : 2], transpose_b), op);
  if (transpose_a) {
    op.run = [product, offset = op.reserve<float>(a.element_count()),
              transpose = transposing_copy(target, DType::kFloat32, matrices, {0, 2, 1})](
                 const Buffers& buffers) {
      transpose(buffers.input<float>(0), buffers.scratch_at<float>(offset));
      product(buffers.scratch_at<float>(offset), buffers);
    };
  } else {
    op.run = [product](const Buffers& buffers) { product(buffers.input<float>(0), buffers); };
  }
  return op;
}

constexpr OperatorDef kMatMulOperators[] = {
    {.op = "BatchMatMul", .types = DType::kFloat32, .make = make_matmul, .has_epilogue = true},
    {.op = "BatchMatMulV2", .types = DType::kFloat32, .make = make_matmul, .has_epilogue = true},
    {.op = "BatchMatMulV3", .types = DType::kFloat32, .make = make_matmul, .has_epilogue = true},
    {.op = "MatMul", .types = DType::kFloat32, .make = make_matmul, .has_epilogue = true},
};

}  // namespace

OperatorFamily matmul_operators() { return kMatMulOperators; }

}  // namespace assay::optimized::f32
