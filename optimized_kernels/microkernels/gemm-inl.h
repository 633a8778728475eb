// Included by kernels.cc, once for each instruction set.

#include <array>
#include <utility>

#include "optimized_kernels/microkernels/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::HWY_NAMESPACE {

// The sums, one row of B and the elements of A in use must all fit in the registers.
#if HWY_TARGET == HWY_NEON
inline constexpr int kTileRows = 5;
inline constexpr int kTileVectors = 4;
#elif HWY_TARGET == HWY_AVX3
inline constexpr int kTileRows = 6;
inline constexpr int kTileVectors = 4;
#elif HWY_TARGET == HWY_AVX2
inline constexpr int kTileRows = 6;
inline constexpr int kTileVectors = 2;
#else
inline constexpr int kTileRows = 2;
inline constexpr int kTileVectors = 4;
#endif
inline constexpr std::int64_t kPanelWidth = kTileVectors * kLanes;

/// A block of C, held in registers.
template <int kRows, int kVectors>
struct GemmTile {
  Vector sums[kRows][kVectors];

  HWY_INLINE GemmTile() {
    ASSAY_UNROLL for (auto& row : sums) { ASSAY_UNROLL for (Vector& sum : row) sum = zeros(); }
  }

  /// sums[i][v] = update(sums[i][v], i, first column of v)
  template <class Update>
  HWY_INLINE void update(const Update& update) {
    ASSAY_UNROLL for (int i = 0; i < kRows; ++i) {
      ASSAY_UNROLL for (int v = 0; v < kVectors; ++v) {
        sums[i][v] = update(sums[i][v], i, v * kLanes);
      }
    }
  }

  /// Adds the outer product of `a(i)` and one row of B.
  template <class Column>
  HWY_INLINE void add_product(const Column& a, const float* b) {
    Vector row[kVectors];
    ASSAY_UNROLL for (int v = 0; v < kVectors; ++v) row[v] = load(b + v * kLanes);
    ASSAY_UNROLL for (int i = 0; i < kRows; ++i) {
      const Vector element = a(i);
      ASSAY_UNROLL for (int v = 0; v < kVectors; ++v) {
        sums[i][v] = hn::MulAdd(row[v], element, sums[i][v]);
      }
    }
  }

  /// Returns the row of B that follows the segment's.
  HWY_INLINE const float* add_segment(const float* const (&a)[kRows], Segment segment,
                                      const float* b) {
    std::int64_t k = segment.offset;
    const std::int64_t end = k + segment.length;
#if HWY_TARGET == HWY_NEON
    // One load brings four elements of a row of A, and fmla picks them by lane.
    for (; k + 4 <= end; k += 4, b += 4 * kPanelWidth) {
      Vector four[kRows];
      ASSAY_UNROLL for (int i = 0; i < kRows; ++i) four[i] = load(a[i] + k);
      add_product([&](int i) { return hn::Broadcast<0>(four[i]); }, b);
      add_product([&](int i) { return hn::Broadcast<1>(four[i]); }, b + kPanelWidth);
      add_product([&](int i) { return hn::Broadcast<2>(four[i]); }, b + 2 * kPanelWidth);
      add_product([&](int i) { return hn::Broadcast<3>(four[i]); }, b + 3 * kPanelWidth);
    }
#endif
    for (; k < end; ++k, b += kPanelWidth) {
      add_product([&](int i) { return splat(a[i][k]); }, b);
    }
    return b;
  }

  HWY_INLINE void finish(const Epilogue& epilogue, std::int64_t column, std::int64_t offset,
                         std::int64_t stride) {
    // The bias comes last: sums that started from a large one would round at its scale.
    if (const float* bias = epilogue.bias) {
      update([&](Vector sum, int, int j) { return hn::Add(sum, load(bias + column + j)); });
    }
    if (const float* residual = epilogue.residual) {
      update([&](Vector sum, int i, int j) {
        return hn::Add(sum, load(residual + offset + i * stride + j));
      });
    }
    if (epilogue.min != -kInfinity || epilogue.max != kInfinity) {
      const Vector min = splat(epilogue.min);
      const Vector max = splat(epilogue.max);
      update([&](Vector sum, int, int) { return clamp(sum, min, max); });
    }
  }
};

/// Computes kRows rows from `row`, in tiles of kVectors whole vectors from `column` up to `end`.
template <int kRows, int kVectors>
void gemm_tiles(const GemmArgs& args, std::int64_t row, std::int64_t column, std::int64_t end) {
  const float* a[kRows];
  ASSAY_UNROLL for (int i = 0; i < kRows; ++i) a[i] = args.a + args.row_offsets[row + i];
  const std::int64_t stride = args.c_stride;
  const float* panel = args.b + column / kPanelWidth * args.panel_stride;
  for (; column < end; column += kPanelWidth, panel += args.panel_stride) {
    const std::int64_t offset = row * stride + column;
    float* c = args.c + offset;
    GemmTile<kRows, kVectors> tile;
    if (args.accumulate)
      tile.update([&](Vector, int i, int j) { return load(c + i * stride + j); });
    const float* b = panel;
    for (const Segment segment : args.segments) b = tile.add_segment(a, segment, b);
    tile.finish(args.epilogue, column, offset, stride);
    tile.update([&](Vector sum, int i, int j) {
      store(sum, c + i * stride + j);
      return sum;
    });
  }
}

template <int... kIndex>
constexpr auto list_gemm_tiles(std::integer_sequence<int, kIndex...>) {
  return std::array{&gemm_tiles<kIndex / kTileVectors + 1, kIndex % kTileVectors + 1>...};
}

HWY_INLINE auto gemm_tiles_of(std::int64_t rows, std::int64_t vectors) {
  static constexpr auto kTiles =
      list_gemm_tiles(std::make_integer_sequence<int, kTileRows * kTileVectors>());
  return kTiles[(rows - 1) * kTileVectors + vectors - 1];
}

/// The last panel, when it ends within a vector: its sums pass through a buffer.
inline void gemm_ragged_tile(const GemmArgs& args, std::int64_t row, std::int64_t rows,
                             std::int64_t column) {
  const std::int64_t columns = args.columns - column;
  float buffer[kTileRows][kPanelWidth];
  for (std::int64_t i = 0; args.accumulate && i < rows; ++i) {
    const float* c = args.c + (row + i) * args.c_stride + column;
    for_each_vector(columns, [&](std::int64_t j, std::int64_t count) {
      store(load(c + j, count), buffer[i] + j);
    });
  }
  GemmArgs buffered = args;
  buffered.row_offsets += row;
  buffered.b += column / kPanelWidth * args.panel_stride;
  buffered.c = buffer[0];
  buffered.c_stride = kPanelWidth;
  buffered.epilogue = {};
  gemm_tiles_of(rows, (columns + kLanes - 1) / kLanes)(buffered, 0, 0, columns);
  for (std::int64_t i = 0; i < rows; ++i) {
    const std::int64_t offset = (row + i) * args.c_stride + column;
    for_each_vector(columns, [&](std::int64_t j, std::int64_t count) {
      store(finish(load(buffer[i] + j), args.epilogue, column + j, offset + j, count),
            args.c + offset + j, count);
    });
  }
}

inline void gemm(const GemmArgs& args) {
  const std::int64_t rest = args.columns % kPanelWidth;
  const std::int64_t whole = args.columns - rest;
  for (std::int64_t row = 0, rows = 0; row < args.rows; row += rows) {
    // The last two tiles share their rows evenly: a thin one would wait on the FMA's latency.
    const std::int64_t left = args.rows - row;
    rows = left <= kTileRows ? left : std::min<std::int64_t>(kTileRows, (left + 1) / 2);
    if (whole > 0) gemm_tiles_of(rows, kTileVectors)(args, row, 0, whole);
    if (rest % kLanes != 0) {
      gemm_ragged_tile(args, row, rows, whole);
    } else if (rest > 0) {
      gemm_tiles_of(rows, rest / kLanes)(args, row, whole, args.columns);
    }
  }
}

inline std::int64_t fma_peak(std::int64_t rounds) {
  // Volatile, so that the compiler can neither merge the sums nor drop them.
  volatile float opaque = 0;
  Vector sums[kTileRows * kTileVectors];
  ASSAY_UNROLL for (Vector& sum : sums) sum = splat(opaque);
  const Vector factor = splat(opaque);
  for (std::int64_t round = 0; round < rounds; ++round) {
    ASSAY_UNROLL for (Vector& sum : sums) sum = hn::MulAdd(sum, factor, factor);
  }
  ASSAY_UNROLL for (const Vector& sum : sums) opaque = hn::GetLane(sum);
  return rounds * kTileRows * kTileVectors * kLanes * 2;
}

}  // namespace assay::optimized::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
