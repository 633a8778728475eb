#include "optimized_kernels/operators/f32/recurrent_product.h"

#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/operators/f32/matrix_product.h"
#include "optimized_kernels/operators/f32/operands.h"
#include "optimized_kernels/operators/geometry.h"

namespace assay::optimized::f32 {
namespace {

class RecurrentProduct {
 public:
  RecurrentProduct(const Step& step, const Target& target, ProductLayout layout, Operator& owner)
      : gemm_(&gemm_kernel(target.isa)),
        layout_(std::move(layout)),
        blocks_(layout_, {gemm_->mr, gemm_->nr}, 1),
        b_(step, target, layout_, blocks_, owner),
        tail_(step.fusion, target),
        cost_(step.output().size() * blocks_.depth() / kProductsPerTouch),
        threads_(target.threads) {}

  void operator()(const Buffers& buffers) {
    // Each thread keeps to its own blocks, which its cache holds from the call before.
    const std::int64_t count = blocks_.column_blocks();
    const int shares = std::max(1, count_shares(threads_, count, cost_ / count));
    parallel_for_each(threads_, shares, cost_ / shares, [&](std::int64_t share) {
      const std::int64_t begin = part_start(count, shares, share);
      const std::int64_t end = part_start(count, shares, share + 1);
      for (std::int64_t i = begin; i < end; ++i) {
        run_block(goes_back_ ? begin + end - 1 - i : i, buffers);
      }
    });
    goes_back_ = !goes_back_;
  }

 private:
  void run_block(std::int64_t block, const Buffers& buffers) const {
    const std::int64_t column = blocks_.first_column(block);
    GemmArgs args{.rows = std::ssize(layout_.row_offsets),
                  .columns = std::min(layout_.columns, blocks_.first_column(block + 1)) - column,
                  .a = buffers.input<float>(0),
                  .row_offsets = layout_.row_offsets.data(),
                  .c = buffers.output<float>() + column,
                  .c_stride = layout_.c_stride};
    // What is lifted out of the loop has long left the cache.
    const Epilogue epilogue = tail_.epilogue(buffers, column, column);
    for (std::int64_t j = 0; j < args.columns; j += kCacheLine / sizeof(float)) {
      if (epilogue.bias != nullptr) __builtin_prefetch(epilogue.bias + j);
      if (epilogue.residual != nullptr) __builtin_prefetch(epilogue.residual + j);
    }
    for (const ProductBlocks::Pass& pass : blocks_.passes()) {
      args.segments = pass.segments;
      args.b = &b_.prepare(buffers)[b_.start_of(0, block, pass)];
      args.panel_stride = pass.depth * gemm_->nr;
      args.accumulate = pass.first_k > 0;
      if (&pass == &blocks_.passes().back()) args.epilogue = epilogue;
      gemm_->run(args);
    }
    tail_.activate(args.c, args.rows, args.columns, args.c_stride);
  }

  const GemmKernel* gemm_;
  ProductLayout layout_;
  ProductBlocks blocks_;
  PackedMatrices b_;
  FusedTail tail_;
  std::int64_t cost_;
  int threads_;
  bool goes_back_ = false;
};

}  // namespace

bool is_recurrent_product(const Step& step) {
  constexpr std::int64_t kMostRows = 32;
  return step.has(reference::kMatrixProduct) && step.inputs.size() >= 2 && step.input(1).constant &&
         !step.input(0).constant && step.input(1).uses >= kFewestTurns &&
         step.input(1).size() > 0 && has_float_operands(step) &&
         step.output().dtype == DType::kFloat32 && step.output().shape.rank() == 2 &&
         !transposes_operand(step, 0) && step.output().size() > 0 &&
         step.output().shape[0] <= kMostRows;
}

std::optional<Operator> make_recurrent_product(const Step& step, const Target& target,
                                               ProductLayout layout) {
  // A wide block hides the latency of its sums. From L2 or beyond, a narrow one streams faster.
  constexpr std::int64_t kLargeWeights = 128 << 10;
  layout.block_columns = step.input(1).size() >= kLargeWeights ? 64 : 128;
  layout.stays_in_cache = true;
  Operator op;
  op.run = RecurrentProduct(step, target, std::move(layout), op);
  return op;
}

}  // namespace assay::optimized::f32
