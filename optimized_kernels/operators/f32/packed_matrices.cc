#include "optimized_kernels/operators/f32/packed_matrices.h"

namespace assay::optimized::f32 {

PackedMatrices::PackedMatrices(const Step& step, const Target& target, const ProductLayout& layout,
                               const ProductBlocks& blocks, Operator& owner)
    : gemm_(&gemm_kernel(target.isa)),
      threads_(target.threads),
      b_(layout.b),
      columns_(layout.columns),
      blocks_(blocks),
      size_(b_.count * blocks.padded_columns() * blocks.depth()) {
  const std::optional<Tensor>& b = step.input(1).constant;
  if (!b || layout.seldom_runs) {
    scratch_offset_ = owner.reserve<float>(size_);
    return;
  }
  // Small pages lie anywhere, so they fill some sets of a cache while others have room.
  constexpr std::int64_t kPage = kHugePage / sizeof(float);
  const bool takes_huge_pages = layout.stays_in_cache && size_ >= kPage / 4;
  constant_ = allocate_array<float>(takes_huge_pages ? round_up(size_, kPage) : size_);
  pack(b->data<float>().data(), constant_.get());
  owner.packed_inputs.push_back(1);
  const std::int64_t first_block = blocks.first_column(1) * blocks.passes().front().depth;
  owner.first_weights = std::as_bytes(std::span(constant_.get(), first_block));
}

std::span<const float> PackedMatrices::prepare(const Buffers& buffers) const {
  float* packed = constant_.get();
  if (packed == nullptr) {
    packed = buffers.scratch_at<float>(scratch_offset_);
    pack(buffers.input<float>(1), packed);
  }
  return {packed, static_cast<std::size_t>(size_)};
}

std::int64_t PackedMatrices::start_of(std::int64_t matrix, std::int64_t column_block,
                                      const ProductBlocks::Pass& pass) const {
  const std::int64_t column = blocks_.first_column(column_block);
  const std::int64_t width = blocks_.first_column(column_block + 1) - column;
  return (matrix * blocks_.padded_columns() + column) * blocks_.depth() + width * pass.first_k;
}

void PackedMatrices::pack(const float* b, float* packed) const {
  const std::int64_t count = b_.count * blocks_.column_blocks();
  parallel_for_each(threads_, count, size_ / count, [&](std::int64_t block) {
    const std::int64_t matrix = block / blocks_.column_blocks();
    const std::int64_t column_block = block % blocks_.column_blocks();
    const std::int64_t column = blocks_.first_column(column_block);
    const std::int64_t end = std::min(columns_, blocks_.first_column(column_block + 1));
    for (const ProductBlocks::Pass& pass : blocks_.passes()) {
      gemm_->pack(
          {.depth = pass.depth,
           .columns = end - column,
           .b = b + matrix * b_.stride + column * b_.column_stride + pass.first_k * b_.depth_stride,
           .depth_stride = b_.depth_stride,
           .column_stride = b_.column_stride,
           .packed = packed + start_of(matrix, column_block, pass)});
    }
  });
}

}  // namespace assay::optimized::f32
