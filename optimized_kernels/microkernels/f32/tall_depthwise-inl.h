// Included by window.cc after depthwise-inl.h, once for each instruction set.

#include "optimized_kernels/microkernels/f32/vector-inl.h"
#include "optimized_kernels/microkernels/f32/window.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::f32::HWY_NAMESPACE {

/// 4 × 14 outputs of a 3×3 window at stride 1, with no residual. It walks along the columns and
/// stores each as it completes, so the filter stays in registers and only three columns are live.
class TallDepthwiseTile {
 public:
  static constexpr int kSize = 3;
  static constexpr int kRows = 4;
  static constexpr int kColumns = 14;

  /// Computes all channels of the tile that starts at output column `x`.
  static HWY_NOINLINE void run(const DepthwiseArgs& shared, std::int64_t x) {
    const DepthwiseArgs args = shared;  // A copy, which no store can alias.
    const std::int64_t left = x - args.padding;
    TallDepthwiseTile tile(args, x);
    for (std::int64_t next = 0; next < args.channels; next += kLanes) {
      tile.start(args, left, next);
      tile.step(args, 0, left >= 0);
      tile.step(args, 1);
      // The sums return to their registers every third column. Unrolled further, GCC copies them.
      for (int rounds = opaque(kColumns / kSize); rounds != 0; --rounds) {
        ASSAY_UNROLL for (int column = 2; column < 2 + kSize; ++column) tile.step(args, column);
      }
      tile.step(args, kColumns);
      tile.step(args, kColumns + 1, left + kColumns + 1 < args.input_width);
    }
  }

 private:
  static_assert(kColumns % kSize == 2);
  static constexpr int kInputRows = kRows + kSize - 1;
  /// Offsets count bytes, since a NEON load cannot scale one by the size of a float.
  static constexpr std::int64_t kBytes = sizeof(float);

  HWY_INLINE TallDepthwiseTile(const DepthwiseArgs& args, std::int64_t x)
      : min_(splat(args.epilogue.min)), max_(splat(args.epilogue.max)) {
    ASSAY_UNROLL for (int i = 0; i < kRows; ++i) {
      float* output = args.output + (i * args.output_width + x) * args.output_stride;
      outputs_[i] = opaque(reinterpret_cast<std::byte*>(output));
    }
  }

  /// Goes to input column `left`, for the vector of channels from `next` on.
  HWY_INLINE void start(const DepthwiseArgs& args, std::int64_t left, std::int64_t next) {
    const std::int64_t channel = std::min(next, args.channels - kLanes);
    ASSAY_UNROLL for (int tap = 0; tap < kSize * kSize; ++tap) {
      taps_[tap] = load(args.weights + next * kSize * kSize + tap * kLanes);
    }
    bias_ = args.epilogue.bias ? load(args.epilogue.bias + channel) : zeros();
    from_ = (left * args.channels + channel) * kBytes;
    to_ = channel * kBytes;
  }

  /// Takes the next column of the input, and stores the column of outputs that it completes.
  HWY_INLINE void step(const DepthwiseArgs& args, int column, bool is_inside = true) {
    Vector values[kInputRows];
    ASSAY_UNROLL for (int row = 0; row < kInputRows; ++row) {
      const auto* input = reinterpret_cast<const std::byte*>(args.rows[row]);
      values[row] = is_inside ? load(reinterpret_cast<const float*>(input + from_)) : zeros();
    }
    from_ = opaque(from_ + args.channels * kBytes);
    ASSAY_UNROLL for (int tap = kSize - 1; tap >= 0; --tap) {
      const int j = column - tap;
      if (j >= 0 && j < kColumns) add(sums_[j % kSize], values, tap);
    }
    if (column < kSize - 1) return;
    ASSAY_UNROLL for (int i = 0; i < kRows; ++i) {
      store(clamp(hn::Add(sums_[(column + 1) % kSize][i], bias_), min_, max_),
            reinterpret_cast<float*>(outputs_[i] + to_));
    }
    to_ = opaque(to_ + args.output_stride * kBytes);
  }

  /// Adds the filter's column `tap`. The first one starts the sums.
  HWY_INLINE void add(Vector (&sums)[kRows], const Vector (&values)[kInputRows], int tap) const {
    ASSAY_UNROLL for (int row = 0; row < kSize; ++row) {
      ASSAY_UNROLL for (int i = 0; i < kRows; ++i) {
        if (tap == 0 && row == 0) {
          sums[i] = hn::Mul(values[i], taps_[0]);
        } else {
          accumulate(sums[i], values[i + row], taps_[row * kSize + tap]);
        }
      }
    }
  }

  std::byte* outputs_[kRows];
  std::int64_t from_ = 0;
  std::int64_t to_ = 0;
  Vector min_, max_, bias_;
  Vector taps_[kSize * kSize];
  Vector sums_[kSize][kRows];
};

/// Leaves the columns and rows that fill no tall tile to the usual ones.
inline void tall_depthwise(const DepthwiseArgs& args) {
  using Tile = TallDepthwiseTile;
  std::int64_t x = 0;
  if (args.output_rows == Tile::kRows && !args.epilogue.residual) {
    for (; x + Tile::kColumns <= args.output_width; x += Tile::kColumns) Tile::run(args, x);
  }
  if (x == args.output_width) return;
  for (std::int64_t row = 0; row < args.output_rows; row += kDepthwiseRows<1>) {
    const std::int64_t offset = row * args.output_width * args.output_stride;
    DepthwiseArgs part = args;
    std::shift_left(part.rows.begin(), part.rows.end(), row);
    part.output += offset;
    if (part.epilogue.residual) part.epilogue.residual += offset;
    part.output_rows = std::min<std::int64_t>(kDepthwiseRows<1>, args.output_rows - row);
    depthwise_band<Tile::kSize, 1>(part, x);
  }
}

inline constexpr DepthwiseKernel kTallDepthwise = {.size = TallDepthwiseTile::kSize,
                                                   .stride = 1,
                                                   .rows = TallDepthwiseTile::kRows,
                                                   .least_width = TallDepthwiseTile::kColumns,
                                                   .run = tall_depthwise};

}  // namespace assay::optimized::f32::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
