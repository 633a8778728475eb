#pragma once

#include <vector>

#include "optimized_kernels/operators/fused_tail.h"
#include "optimized_kernels/operators/operator.h"

namespace assay::optimized {

/// Where the operands of a batch of products C = A B lie. A matrix product and a convolution
/// differ only in this. No size may be zero.
struct ProductLayout {
  /// One product of the batch, or one group of a convolution.
  struct Member {
    std::int64_t a_offset;
    std::int64_t b_index;
    std::int64_t c_offset;
    std::int64_t first_column = 0;  ///< In the bias.
  };

  std::vector<std::int64_t> row_offsets;  ///< With `segments`, the rows of A: see GemmArgs.
  std::vector<Segment> segments;
  std::int64_t columns;
  std::int64_t b_count;  ///< B is this many matrices, `b_stride` apart.
  std::int64_t b_stride;
  std::int64_t b_depth_stride;
  std::int64_t b_column_stride;
  std::int64_t c_stride;
  std::vector<Member> members;
};

/// Packed, cache-blocked products for a step whose input 1 is B and whose output is C.
class MatrixProduct {
 public:
  /// Packs a constant B now, and reserves scratch memory in `owner` for any other.
  MatrixProduct(const Step& step, const Target& target, ProductLayout layout, Operator& owner);

  void operator()(const float* a, const Buffers& buffers) const;

 private:
  /// The segments that one pass over a block of C sums.
  struct Pass {
    std::int64_t first_k;
    std::vector<Segment> segments;
  };

  void split_depth();
  void choose_blocks();
  void pack(const float* b, float* packed) const;
  void run_block(std::int64_t block, const float* a, const float* packed,
                 const Buffers& buffers) const;

  Target target_;
  ProductLayout layout_;
  FusedTail tail_;
  std::int64_t depth_ = 0;
  std::vector<Pass> passes_;
  std::int64_t panels_;
  std::int64_t row_blocks_ = 1;
  std::int64_t column_blocks_ = 1;
  std::shared_ptr<std::byte> packed_constant_;
  std::size_t packed_offset_ = 0;
};

}  // namespace assay::optimized
