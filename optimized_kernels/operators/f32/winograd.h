#pragma once

#include "optimized_kernels/microkernels/f32/gemm.h"
#include "optimized_kernels/microkernels/f32/winograd.h"
#include "optimized_kernels/operators/f32/fused_tail.h"
#include "optimized_kernels/operators/geometry.h"

namespace assay::optimized::f32 {

/// The transform that should run this Conv2D soonest, or null for the direct product. Unless
/// `may_quadruple`, the transformed filter is less than twice the size of the filter.
const WinogradKernel* choose_winograd(const Step& step, Isa isa, bool may_quadruple);

/// A 3×3 convolution of stride 1 with a constant filter. Each tile of the image is transformed, and
/// each position in a transformed tile then has a matrix product over the channels.
class WinogradConvolution {
 public:
  WinogradConvolution(const Step& step, const Target& target, const WinogradKernel& kernel,
                      Operator& owner);

  /// Returns false if the output is not right: the transforms spread an infinity or a NaN over its
  /// whole tile, and blur a zero that the step must keep.
  bool operator()(const Buffers& buffers) const;

 private:
  /// Tiles that go through the three phases together.
  struct Block {
    std::int64_t first_tile;
    std::int64_t tiles;
    float* transformed;  ///< [position][tile][input channel]
    float* products;     ///< [position][tile][output channel]
  };
  /// The first output pixel of a tile.
  struct Corner {
    std::int64_t image, row, column;
  };

  void transform_filter(const float* filter);
  bool may_sum_to_zero(const float* images) const;
  Corner corner_of(std::int64_t tile) const;
  bool run_block(const Block& block, int threads, const Buffers& buffers) const;
  void transform_input(const Block& block, std::int64_t tile, const float* images) const;
  void multiply(const Block& block, std::int64_t position) const;
  bool transform_output(const Block& block, std::int64_t tile, const Buffers& buffers) const;

  int threads_;
  const GemmKernel* gemm_;
  const WinogradKernel* kernel_;
  ImageWindow window_;
  FusedTail tail_;
  bool keeps_zeros_;
  bool has_zero_weights_ = false;
  std::int64_t inputs_;  ///< Channels.
  std::int64_t outputs_;
  std::int64_t positions_;
  std::int64_t tiles_down_;
  std::int64_t tiles_across_;
  std::int64_t tiles_;
  std::int64_t blocks_;
  std::int64_t workers_;  ///< Threads that take whole blocks. If 1, all share each block.
  std::int64_t transformed_stride_;
  std::int64_t products_stride_;
  std::int64_t filter_stride_;
  std::size_t scratch_offset_;
  std::vector<std::int64_t> row_offsets_;
  std::shared_ptr<float> zero_pixel_;
  std::shared_ptr<float> filter_;  ///< For each position, a packed matrix.
};

}  // namespace assay::optimized::f32
