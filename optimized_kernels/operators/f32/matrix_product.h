#pragma once

#include <span>

#include "optimized_kernels/operators/f32/fused_tail.h"
#include "optimized_kernels/operators/f32/packed_matrices.h"

namespace assay::optimized::f32 {

/// About how many multiply-adds take as long as touching one float.
inline constexpr std::int64_t kProductsPerTouch = 8;

/// Up to `size` of the floats that follow the `size` floats at `start`.
inline std::span<const float> block_after(std::span<const float> packed, std::int64_t start,
                                          std::int64_t size) {
  return packed.subspan(start + size, std::min(size, std::ssize(packed) - start - size));
}

/// Packed, cache-blocked products for a step whose input 1 is B and whose output is C.
class MatrixProduct {
 public:
  MatrixProduct(const Step& step, const Target& target, ProductLayout layout, Operator& owner);

  void operator()(const float* a, const Buffers& buffers) const;

  /// Some rows, for a caller that has them elsewhere than in a whole A or C.
  struct Rows {
    const float* a;
    std::int64_t a_row;  ///< The first, as `a` has it.
    std::int64_t row;    ///< The same, in the output and the residual.
    std::int64_t count;
    float* c;  ///< Where it goes.
  };
  /// Computes them on this thread. Needs a constant B.
  void run_rows(const Rows& rows, const Buffers& buffers) const;

  /// The same for one block of columns, as a dense matrix. Needs one member and no residual.
  void run_slice(const Rows& rows, std::int64_t column_block, const Buffers& buffers) const;
  std::int64_t column_blocks() const { return blocks_.column_blocks(); }
  std::int64_t first_column(std::int64_t column_block) const {
    return std::min(layout_.columns, blocks_.first_column(column_block));
  }

 private:
  /// Where a block's operands start, but for its member's offsets.
  struct Operands {
    const float* a;
    std::int64_t a_row;
    float* c;
    std::int64_t c_stride;
  };
  void run_block(const ProductBlocks::Block& block, const Operands& operands,
                 std::span<const float> b, const Buffers& buffers) const;

  const GemmKernel* gemm_;
  int threads_;
  ProductLayout layout_;
  ProductBlocks blocks_;
  PackedMatrices b_;
  FusedTail tail_;
};

}  // namespace assay::optimized::f32
