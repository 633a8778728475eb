#include "optimized_kernels/operators/f32/matrix_product.h"

#include "optimized_kernels/cpu/parallel.h"

namespace assay::optimized::f32 {
namespace {

std::span<const float> as_floats(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float)};
}

}  // namespace

MatrixProduct::MatrixProduct(const Step& step, const Target& target, ProductLayout layout,
                             Operator& owner)
    : gemm_(&gemm_kernel(target.isa)),
      threads_(target.threads),
      layout_(std::move(layout)),
      blocks_(layout_, {gemm_->mr, gemm_->nr}, threads_),
      b_(step, target, layout_, blocks_, owner),
      tail_(step.fusion, target) {
  // In one pass, each element of the residual is read just before it is written.
  if (step.fusion.residual && blocks_.passes().size() == 1 && !layout_.seldom_runs) {
    owner.in_place.push_back(*step.fusion.residual);
  }
}

void MatrixProduct::operator()(const float* a, const Buffers& buffers) const {
  const std::span<const float> b = b_.prepare(buffers);
  const std::int64_t count = blocks_.blocks_per_member();
  const std::int64_t products = std::ssize(layout_.row_offsets) * layout_.columns * blocks_.depth();
  const auto run_item = [&](std::int64_t index) {
    const ProductBlocks::Block block = blocks_.block(index);
    if (block.rows == 0) return;
    float* c =
        buffers.output<float>() + block.row * layout_.c_stride + first_column(block.column_block);
    run_block(block, {a, block.row, c, layout_.c_stride}, b, buffers);
  };
  parallel_for_each(threads_, std::ssize(layout_.members) * count,
                    products / count / kProductsPerTouch, run_item);
}

void MatrixProduct::run_rows(const Rows& rows, const Buffers& buffers) const {
  const std::span<const float> b = b_.prepare(buffers);
  for (std::int64_t member = 0; member < std::ssize(layout_.members); ++member) {
    for (std::int64_t column_block = 0; column_block < column_blocks(); ++column_block) {
      run_block({member, column_block, rows.row, rows.count},
                {rows.a, rows.a_row, rows.c + first_column(column_block), layout_.c_stride}, b,
                buffers);
    }
  }
}

void MatrixProduct::run_slice(const Rows& rows, std::int64_t column_block,
                              const Buffers& buffers) const {
  const std::int64_t width = first_column(column_block + 1) - first_column(column_block);
  run_block({0, column_block, rows.row, rows.count, true, true},
            {rows.a, rows.a_row, rows.c, width}, b_.prepare(buffers), buffers);
}

void MatrixProduct::run_block(const ProductBlocks::Block& block, const Operands& operands,
                              std::span<const float> b, const Buffers& buffers) const {
  const ProductLayout::Member& member = layout_.members[block.member];
  const std::int64_t column = blocks_.first_column(block.column_block);
  const std::int64_t width = blocks_.first_column(block.column_block + 1) - column;
  GemmArgs args{.rows = block.rows,
                .columns = std::min(width, layout_.columns - column),
                .a = operands.a + member.a_offset,
                .row_offsets = &layout_.row_offsets[operands.a_row],
                .c = operands.c + member.c_offset,
                .c_stride = operands.c_stride};
  for (const ProductBlocks::Pass& pass : blocks_.passes()) {
    const bool is_last = &pass == &blocks_.passes().back();
    const std::int64_t start = b_.start_of(member.b_index, block.column_block, pass);
    args.segments = pass.segments;
    args.b = &b[start];
    args.panel_stride = pass.depth * gemm_->nr;
    args.accumulate = pass.first_k > 0;
    // The first rows are the first to need the next pass, and the last lead to the next columns.
    const bool next_is_new = is_last ? block.is_bottom : block.is_top;
    args.upcoming = block_after(b, start, next_is_new ? width * pass.depth : 0);
    if (next_is_new && args.upcoming.empty()) args.upcoming = as_floats(buffers.next_weights);
    if (is_last) {
      args.epilogue = tail_.epilogue(buffers, member.first_column + column,
                                     member.c_offset + block.row * layout_.c_stride + column);
    }
    gemm_->run(args);
  }
  tail_.activate(args.c, args.rows, args.columns, args.c_stride);
}

}  // namespace assay::optimized::f32
