// Included by window.cc, once for each instruction set.

#include "optimized_kernels/microkernels/f32/vector-inl.h"
#include "optimized_kernels/microkernels/f32/window.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::f32::HWY_NAMESPACE {

/// With 32 registers, two rows of outputs can share the rows of input that their windows share.
template <int kStride>
inline constexpr int kDepthwiseRows = kStride == 1 && (ASSAY_IS_NEON() || HWY_TARGET == HWY_AVX3)
                                          ? 2
                                          : 1;

/// kRows × kColumns neighbouring outputs, which share their loads of inputs and weights.
template <int kSize, int kStride, int kRows, int kColumns>
class DepthwiseTile {
 public:
  /// Computes all channels of the tile that starts at output column `x`.
  static HWY_NOINLINE void run(const DepthwiseArgs& shared, std::int64_t x) {
    const DepthwiseArgs args = shared;  // A copy, which no store can alias.
    DepthwiseTile tile(args, x);
    const float* weights = args.weights;
    for (std::int64_t next = 0; next < args.channels; next += kLanes) {
      const std::int64_t channel = std::min(next, args.channels - kLanes);
      prefetch_next_tile(args, x, next);
      Vector sums[kRows][kColumns];
      ASSAY_UNROLL for (int row = 0; row < kInputRows; ++row) {
        tile.add_row(sums, row, opaque(args.rows[row] + channel), weights);
      }
      finish_tile(sums, args, channel, x * args.output_stride + channel);
      weights += kSize * kSize * kLanes;
    }
  }

 private:
  static constexpr int kInputRows = (kRows - 1) * kStride + kSize;
  static constexpr int kInputColumns = (kColumns - 1) * kStride + kSize;

  static constexpr bool may_be_padding(int column) {
    return column < kSize / 2 || column >= kInputColumns - kSize / 2;
  }

  /// A column of padding reads the nearest one of the image and masks it, so edges need no branch.
  HWY_INLINE DepthwiseTile(const DepthwiseArgs& args, std::int64_t x) {
    ASSAY_UNROLL for (int column = 0; column < kInputColumns; ++column) {
      const std::int64_t wanted = x * kStride - args.padding + column;
      std::int64_t nearest = wanted;
      if (may_be_padding(column)) {
        nearest = std::clamp<std::int64_t>(wanted, 0, args.input_width - 1);
        masks_[column] =
            hn::BitCast(kFloats, hn::Set(hn::RebindToSigned<Floats>(), nearest == wanted ? -1 : 0));
      }
      offsets_[column] = nearest * args.channels;
    }
  }

  /// A tile strides through memory in a way that the hardware does not foresee, so each vector of
  /// channels asks for its share of what the next tile is the first to touch.
  static HWY_INLINE void prefetch_next_tile(const DepthwiseArgs& args, std::int64_t x,
                                            std::int64_t channel) {
    const std::int64_t ahead = (x + kColumns) * args.channels + channel * kColumns;
    ASSAY_UNROLL for (int row = kInputRows - kRows * kStride; row < kInputRows; ++row) {
      prefetch(args.rows[row], ahead * kStride + kSize / 2 * args.channels,
               kColumns * kStride * kLanes);
    }
    ASSAY_UNROLL for (int i = 0; i < kRows; ++i) {
      ASSAY_UNROLL for (int j = 0; j < kColumns; ++j) {
        if (channel % kLineFloats != 0) break;
        prefetch(args.output,
                 (i * args.output_width + x + kColumns + j) * args.output_stride + channel, 1);
      }
    }
  }

  HWY_INLINE void add_row(Vector (&sums)[kRows][kColumns], int row, const float* input,
                          const float* weights) const {
    Vector taps[kRows][kSize];
    ASSAY_UNROLL for (int i = 0; i < kRows; ++i) {
      const int tap_row = std::clamp(row - i * kStride, 0, kSize - 1);
      ASSAY_UNROLL for (int tap = 0; tap < kSize; ++tap) {
        taps[i][tap] = load(weights + (tap_row * kSize + tap) * kLanes);
      }
    }
    ASSAY_UNROLL for (int column = 0; column < kInputColumns; ++column) {
      Vector value = load(input + offsets_[column]);
      if (may_be_padding(column)) value = hn::And(value, masks_[column]);
      ASSAY_UNROLL for (int i = 0; i < kRows; ++i) {
        const int tap_row = row - i * kStride;
        if (tap_row < 0 || tap_row >= kSize) continue;
        ASSAY_UNROLL for (int j = 0; j < kColumns; ++j) {
          const int tap = column - j * kStride;
          if (tap < 0 || tap >= kSize) continue;
          if (tap_row == 0 && tap == 0) {
            sums[i][j] = hn::Mul(value, taps[i][tap]);
          } else {
            accumulate(sums[i][j], value, taps[i][tap]);
          }
        }
      }
    }
  }

  static HWY_INLINE void finish_tile(Vector (&sums)[kRows][kColumns], const DepthwiseArgs& args,
                                     std::int64_t channel, std::int64_t offset) {
    const Epilogue& epilogue = args.epilogue;
    const std::int64_t row_stride = args.output_width * args.output_stride;
    const Vector bias = epilogue.bias ? load(epilogue.bias + channel) : zeros();
    ASSAY_UNROLL for (auto& row : sums) {
      ASSAY_UNROLL for (Vector& sum : row) sum = hn::Add(sum, bias);
    }
    if (epilogue.residual) {
      ASSAY_UNROLL for (int i = 0; i < kRows; ++i) {
        const float* residual = opaque(epilogue.residual + offset + i * row_stride);
        ASSAY_UNROLL for (int j = 0; j < kColumns; ++j) {
          sums[i][j] = hn::Add(sums[i][j], load(residual + j * args.output_stride));
        }
      }
    }
    ASSAY_UNROLL for (int i = 0; i < kRows; ++i) {
      float* output = opaque(args.output + offset + i * row_stride);
      ASSAY_UNROLL for (int j = 0; j < kColumns; ++j) {
        store(clamp(sums[i][j], splat(epilogue.min), splat(epilogue.max)),
              output + j * args.output_stride);
      }
    }
  }

  std::int64_t offsets_[kInputColumns];
  Vector masks_[kInputColumns];
};

/// Tiles are 7 wide, which divides the maps of most networks. A last one steps back to fit.
template <int kSize, int kStride, int kRows>
void depthwise_rows(const DepthwiseArgs& args, std::int64_t x) {
  const std::int64_t width = args.output_width;
  while (x < width) {
    if (width - x > 4 && width >= 7) {
      DepthwiseTile<kSize, kStride, kRows, 7>::run(args, std::min(x, width - 7));
      x += 7;
    } else if (width - x > 1 && width >= 4) {
      DepthwiseTile<kSize, kStride, kRows, 4>::run(args, std::min(x, width - 4));
      x += 4;
    } else {
      DepthwiseTile<kSize, kStride, kRows, 1>::run(args, x++);
    }
  }
}

/// Computes the output columns from `x` on.
template <int kSize, int kStride>
void depthwise_band(const DepthwiseArgs& args, std::int64_t x) {
  constexpr int kRows = kDepthwiseRows<kStride>;
  if (args.output_rows == kRows) return depthwise_rows<kSize, kStride, kRows>(args, x);
  depthwise_rows<kSize, kStride, 1>(args, x);
}

template <int kSize, int kStride>
constexpr DepthwiseKernel depthwise_kernel() {
  return {.size = kSize,
          .stride = kStride,
          .rows = kDepthwiseRows<kStride>,
          .run = [](const DepthwiseArgs& args) { depthwise_band<kSize, kStride>(args, 0); }};
}

}  // namespace assay::optimized::f32::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
