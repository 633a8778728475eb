// Attention, a few queries at a time, so that their scores never leave the cache.

#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/microkernels/f32/elementwise.h"
#include "optimized_kernels/microkernels/f32/reduce.h"
#include "optimized_kernels/operators/f32/matrix_product.h"
#include "optimized_kernels/operators/families.h"

namespace assay::optimized::f32 {
namespace {

/// A band's scores should fit in half of L1, but each band reads all the keys and values.
constexpr std::int64_t kMostScoresInBand = 4096;
constexpr std::int64_t kFewestTilesInBand = 2;

class Attention {
 public:
  Attention(const Step& step, const Target& target, Operator& owner)
      : layout_(std::get<AttentionLayout>(step.detail)),
        gemm_(&gemm_kernel(target.isa)),
        elementwise_(&elementwise_kernels(target.isa)),
        softmax_(reduction_kernels(target.isa).softmax),
        threads_(target.threads),
        heads_(std::ssize(layout_.output.starts)),
        parts_(std::min(divide_up(threads_, heads_), divide_up(layout_.queries, gemm_->mr))),
        band_rows_(std::min(layout_.queries,
                            gemm_->mr * std::max(kMostScoresInBand / layout_.keys / gemm_->mr,
                                                 kFewestTilesInBand))) {
    for (std::int64_t row = 0; row < band_rows_; ++row) {
      query_rows_.push_back(row * layout_.query.row_stride);
      score_rows_.push_back(row * layout_.keys);
    }
    for (std::int64_t share = 0; share < std::min<std::int64_t>(threads_, heads_ * parts_);
         ++share) {
      workspaces_.push_back(
          {owner.reserve<float>(layout_.depth * round_up(layout_.keys, gemm_->nr)),
           owner.reserve<float>(layout_.keys * round_up(layout_.value_depth, gemm_->nr)),
           owner.reserve<float>(band_rows_ * layout_.keys)});
    }
  }

  void operator()(const Buffers& buffers) const {
    const std::int64_t products =
        layout_.queries * layout_.keys * (layout_.depth + layout_.value_depth);
    parallel_for_shares(threads_, heads_ * parts_, products / parts_ / kProductsPerTouch,
                        [&](std::int64_t item, int share) {
                          run_part(item / parts_, item % parts_, workspaces_[share], buffers);
                        });
  }

 private:
  /// Offsets in the scratch memory.
  struct Workspace {
    std::size_t key;
    std::size_t value;
    std::size_t scores;
  };

  /// Some rows of one head's scores.
  struct Band {
    std::int64_t head;
    std::int64_t row;
    std::int64_t rows;
    float* scores;

    std::int64_t start_in(const Matrices& matrices) const {
      return matrices.starts[head] + row * matrices.row_stride;
    }
  };

  void run_part(std::int64_t head, std::int64_t part, const Workspace& workspace,
                const Buffers& buffers) const {
    float* key = buffers.scratch_at<float>(workspace.key);
    float* value = buffers.scratch_at<float>(workspace.value);
    gemm_->pack({layout_.depth, layout_.keys, buffers.input<float>(1) + layout_.key.starts[head],
                 layout_.key.row_stride, layout_.key.column_stride, key});
    gemm_->pack({layout_.keys, layout_.value_depth,
                 buffers.input<float>(2) + layout_.value.starts[head], layout_.value.row_stride,
                 layout_.value.column_stride, value});

    const std::int64_t end = part_start(layout_.queries, parts_, part + 1);
    for (std::int64_t row = part_start(layout_.queries, parts_, part); row < end;
         row += band_rows_) {
      const Band band{head, row, std::min(band_rows_, end - row),
                      buffers.scratch_at<float>(workspace.scores)};
      multiply({.rows = band.rows,
                .columns = layout_.keys,
                .a = buffers.input<float>(0) + band.start_in(layout_.query),
                .row_offsets = query_rows_.data(),
                .b = key,
                .c = band.scores,
                .c_stride = layout_.keys},
               layout_.depth);
      for (const AttentionLayout::ScoreOp& op : layout_.score_ops) {
        std::visit([&](const auto& each) { apply(each, band, buffers); }, op);
      }
      multiply({.rows = band.rows,
                .columns = layout_.value_depth,
                .a = band.scores,
                .row_offsets = score_rows_.data(),
                .b = value,
                .c = buffers.output<float>() + band.start_in(layout_.output),
                .c_stride = layout_.output.row_stride},
               layout_.keys);
    }
  }

  void multiply(GemmArgs args, std::int64_t depth) const {
    const Segment whole{0, depth};
    args.segments = {&whole, 1};
    args.panel_stride = depth * gemm_->nr;
    gemm_->run(args);
  }

  void apply(const UnaryCall& f, const Band& band, const Buffers&) const {
    elementwise_->unary[f.function](
        {band.rows * layout_.keys, band.scores, band.scores, f.alpha, f.beta});
  }

  void apply(const AttentionLayout::Softmax& op, const Band& band, const Buffers&) const {
    for (const std::int64_t start : std::span(score_rows_).first(band.rows)) {
      softmax_(layout_.keys, band.scores + start, band.scores + start, op.sharpness);
    }
  }

  void apply(const AttentionLayout::Arithmetic& op, const Band& band,
             const Buffers& buffers) const {
    BinaryArgs args{band.rows,
                    layout_.keys,
                    {band.scores, layout_.keys},
                    {buffers.input<float>(op.input) + band.start_in(op.operand),
                     op.operand.row_stride, op.operand.column_stride == 0},
                    band.scores};
    if (op.side == 1) std::swap(args.a, args.b);
    elementwise_->binary[op.function](args);
  }

  void apply(const AttentionLayout::Masking& op, const Band& band, const Buffers& buffers) const {
    const bool* mask = buffers.input<bool>(op.input) + band.start_in(op.mask);
    for (std::int64_t row = 0; row < band.rows; ++row) {
      const bool* flags = mask + row * op.mask.row_stride;
      float* scores = band.scores + score_rows_[row];
      if (op.mask.column_stride != 0) {
        elementwise_->fill_where({layout_.keys, flags, op.hides, op.filler, scores});
      } else if (*flags == op.hides) {
        std::fill_n(scores, layout_.keys, op.filler);
      }
    }
  }

  AttentionLayout layout_;
  const GemmKernel* gemm_;
  const ElementwiseKernels* elementwise_;
  SoftmaxFunction softmax_;
  int threads_;
  std::int64_t heads_;
  std::int64_t parts_;  ///< Of each head's queries, where threads outnumber heads.
  std::int64_t band_rows_;
  std::vector<std::int64_t> query_rows_;
  std::vector<std::int64_t> score_rows_;
  std::vector<Workspace> workspaces_;
};

std::optional<Operator> make_attention(const Step& step, const Target& target) {
  Operator op;
  op.run = Attention(step, target, op);
  return op;
}

constexpr OperatorDef kAttentionOperators[] = {
    {"Attention", DType::kFloat32, make_attention},
};

}  // namespace

OperatorFamily attention_operators() { return kAttentionOperators; }

}  // namespace assay::optimized::f32
