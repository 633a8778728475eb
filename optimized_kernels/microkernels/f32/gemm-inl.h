// Included by gemm.cc, once for each instruction set.

#include <array>
#include <utility>

#include "optimized_kernels/microkernels/f32/gemm.h"
#include "optimized_kernels/microkernels/f32/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::f32::HWY_NAMESPACE {

// The sums, one row of B and the elements of A in use must all fit in the registers.
#if ASSAY_IS_NEON()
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

/// One row alone spans this many vectors, and so several panels, to hide the latency of its sums.
inline constexpr int kRowVectors = 8;

/// AVX-512's panels are wide, so many products end with a narrow one. It is packed no wider than
/// its vectors, and its last vector is masked.
inline constexpr bool kFitsLastPanel = HWY_TARGET == HWY_AVX3;
/// There, a panel of one vector has tiles of this many rows, to hide the latency of its sums.
inline constexpr int kTallRows = 10;

/// How many lines a tile of so many vectors may prefetch in two steps.
constexpr std::int64_t prefetches_for(std::int64_t vectors) {
  return kFitsLastPanel ? vectors : (vectors + kTileVectors - 1) / kTileVectors;
}

/// Brings a block that is needed next into L2 a little at a time, so that no load of it waits for
/// memory. It does nothing on Arm, where its worth has not been measured.
class Prefetcher {
 public:
  /// Spreads the block over `steps` calls.
  HWY_INLINE Prefetcher(std::span<const float> block, std::int64_t steps)
      : next_(reinterpret_cast<const char*>(block.data())),
        bytes_(std::min<std::int64_t>((block.size_bytes() + steps) / (steps + 1), kLineBytes)) {}

  HWY_INLINE void step() {
    if (!HWY_ARCH_X86) return;
    __builtin_prefetch(next_, 0, 2);
    next_ += bytes_;
  }

 private:
  static constexpr std::int64_t kLineBytes = 64;

  const char* next_;
  std::int64_t bytes_;
};

/// Reads and writes a tile's vectors, of which the last may be partial if kFitsLastPanel.
class TileEdge {
 public:
  HWY_INLINE explicit TileEdge(std::int64_t lanes)
      : mask_(hn::FirstN(kFloats, std::min(lanes, kLanes))) {}

  HWY_INLINE Vector read(const float* from, bool is_last) const {
    return kFitsLastPanel && is_last ? hn::MaskedLoad(mask_, kFloats, from) : load(from);
  }
  HWY_INLINE void write(Vector value, float* to, bool is_last) const {
    kFitsLastPanel&& is_last ? hn::BlendedStore(value, mask_, kFloats, to) : store(value, to);
  }

 private:
  hn::Mask<Floats> mask_;
};

/// A block of C, held in registers.
template <int kRows, int kVectors>
struct GemmTile {
  static constexpr std::int64_t kRowOfB =
      kFitsLastPanel ? std::min(kVectors, kTileVectors) * kLanes : kPanelWidth;

  Vector sums[kRows][kVectors];
  std::int64_t panel_stride;

  HWY_INLINE explicit GemmTile(std::int64_t stride) : panel_stride(stride) {
    ASSAY_UNROLL for (auto& row : sums) { ASSAY_UNROLL for (Vector& sum : row) sum = zeros(); }
  }

  /// Calls `visit(sums[i][v], where it is in the block at `start`, whether v is the last)`.
  template <class Float, class Visit>
  HWY_INLINE void visit_at(Float* start, std::int64_t stride, const Visit& visit) {
    ASSAY_UNROLL for (auto& row : sums) {
      start = opaque(start);
      ASSAY_UNROLL for (int v = 0; v < kVectors; ++v)
          visit(row[v], start + v * kLanes, v == kVectors - 1);
      if (&row != &sums[kRows - 1]) start += stride;
    }
  }

  /// Adds the outer product of `a(i)` and one row of B.
  template <class Column>
  HWY_INLINE void add_product(const Column& a, const float* b) {
    Vector row[kVectors];
    ASSAY_UNROLL for (int v = 0; v < kVectors; ++v) {
      row[v] = load(b + v / kTileVectors * panel_stride + v % kTileVectors * kLanes);
    }
    ASSAY_UNROLL for (int i = 0; i < kRows; ++i) {
      const Vector element = a(i);
      ASSAY_UNROLL for (int v = 0; v < kVectors; ++v) {
        // The compiler has to see a NEON product, to take its element by lane.
        if (ASSAY_IS_NEON()) {
          sums[i][v] = hn::MulAdd(row[v], element, sums[i][v]);
        } else {
          accumulate(sums[i][v], row[v], element);
        }
      }
    }
  }

  /// Returns the row of B that follows the segment's.
  HWY_INLINE const float* add_segment(const float* const (&a)[kRows], Segment segment,
                                      const float* b, [[maybe_unused]] Prefetcher& prefetcher) {
    std::int64_t k = segment.offset;
    const std::int64_t end = k + segment.length;
    [[maybe_unused]] const std::int64_t end_of_fours = end - (segment.length & 3);
#if ASSAY_IS_NEON()
    // One load brings four elements of a row of A, and fmla picks them by lane.
    for (; k != end_of_fours; k += 4, b += 4 * kRowOfB) {
      Vector four[kRows];
      ASSAY_UNROLL for (int i = 0; i < kRows; ++i) four[i] = load(a[i] + k);
      add_product([&](int i) { return hn::Broadcast<0>(four[i]); }, b);
      add_product([&](int i) { return hn::Broadcast<1>(four[i]); }, b + kRowOfB);
      add_product([&](int i) { return hn::Broadcast<2>(four[i]); }, b + 2 * kRowOfB);
      add_product([&](int i) { return hn::Broadcast<3>(four[i]); }, b + 3 * kRowOfB);
    }
#elif HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
    for (; k != end_of_fours; k += 4, b += 4 * kRowOfB) {
      ASSAY_UNROLL for (int j = 0; j < 4; ++j) {
        // One row reads B in order and only once, which the hardware follows.
        constexpr int kPrefetches = kRows > 1 ? prefetches_for(kVectors) : 0;
        ASSAY_UNROLL for (int i = j % 2; i < kPrefetches; i += 2) prefetcher.step();
        add_product([&](int i) { return splat(a[i][k + j]); }, b + j * kRowOfB);
      }
    }
#endif
    for (; k < end; ++k, b += kRowOfB) {
      add_product([&](int i) { return splat(a[i][k]); }, b);
    }
    return b;
  }

  HWY_INLINE void finish(const Epilogue& epilogue, const TileEdge& edge, std::int64_t column,
                         std::int64_t offset, std::int64_t stride) {
    // The bias comes last: sums that started from a large one would round at its scale.
    if (const float* bias = epilogue.bias) {
      ASSAY_UNROLL for (int v = 0; v < kVectors; ++v) {
        const Vector term = edge.read(bias + column + v * kLanes, v == kVectors - 1);
        ASSAY_UNROLL for (auto& row : sums) row[v] = hn::Add(row[v], term);
      }
    }
    if (const float* residual = epilogue.residual) {
      visit_at(residual + offset, stride, [&](Vector& sum, const float* at, bool is_last) {
        sum = hn::Add(sum, edge.read(at, is_last));
      });
    }
    if (epilogue.min != -kInfinity || epilogue.max != kInfinity) {
      const Vector min = splat(epilogue.min);
      const Vector max = splat(epilogue.max);
      ASSAY_UNROLL for (auto& row : sums) {
        ASSAY_UNROLL for (Vector& sum : row) sum = clamp(sum, min, max);
      }
    }
  }
};

template <int kRows, int kVectors>
HWY_INLINE void prefetch_tile_below(const float* matrix, std::int64_t offset, std::int64_t stride) {
  if (!HWY_ARCH_X86) return;
  matrix = opaque(matrix + offset);
  ASSAY_UNROLL for (int i = kRows; i < 2 * kRows; ++i)
      prefetch(matrix, i * stride, kVectors * kLanes);
}

/// Rows, or columns, of C.
struct GemmRange {
  std::int64_t begin;
  std::int64_t end;
};

/// Computes a block that is a whole number of tiles of kRows rows and kVectors vectors.
template <int kRows, int kVectors>
void gemm_tiles(const GemmArgs& args, GemmRange rows, GemmRange columns,
                Prefetcher& shared_prefetcher) {
  constexpr int kPanels = (kVectors + kTileVectors - 1) / kTileVectors;
  Prefetcher prefetcher = shared_prefetcher;  // A copy, which stays in registers.
  const std::int64_t stride = args.c_stride;
  const TileEdge edge(columns.end - columns.begin - (kVectors - 1) * kLanes);
  const float* first_panel = args.b + columns.begin / kPanelWidth * args.panel_stride;
  for (std::int64_t row = rows.begin; row < rows.end; row += kRows) {
    const float* a[kRows];
    ASSAY_UNROLL for (int i = 0; i < kRows; ++i) a[i] = args.a + args.row_offsets[row + i];
    const float* panel = first_panel;
    for (std::int64_t column = columns.begin; column < columns.end;
         column += kPanels * kPanelWidth, panel += kPanels * args.panel_stride) {
      const std::int64_t offset = row * stride + column;
      float* c = args.c + offset;
      prefetch_tile_below<kRows, kVectors>(args.c, offset, stride);
      if (args.epilogue.residual) {
        prefetch_tile_below<kRows, kVectors>(args.epilogue.residual, offset, stride);
      }
      GemmTile<kRows, kVectors> tile(args.panel_stride);
      if (args.accumulate) {
        tile.visit_at(c, stride,
                      [&](Vector& sum, float* at, bool is_last) { sum = edge.read(at, is_last); });
      }
      const float* b = panel;
      for (const Segment segment : args.segments) b = tile.add_segment(a, segment, b, prefetcher);
      tile.finish(args.epilogue, edge, column, offset, stride);
      tile.visit_at(c, stride,
                    [&](Vector sum, float* at, bool is_last) { edge.write(sum, at, is_last); });
    }
  }
  shared_prefetcher = prefetcher;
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
                             std::int64_t column, Prefetcher& prefetcher) {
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
  gemm_tiles_of(rows, (columns + kLanes - 1) / kLanes)(buffered, {0, rows}, {0, columns},
                                                       prefetcher);
  for (std::int64_t i = 0; i < rows; ++i) {
    const std::int64_t offset = (row + i) * args.c_stride + column;
    for_each_vector(columns, [&](std::int64_t j, std::int64_t count) {
      store(finish(load(buffer[i] + j), args.epilogue, column + j, offset + j, count),
            args.c + offset + j, count);
    });
  }
}

/// All columns from `column` on, of some rows that are a whole number of tiles.
inline void gemm_band(const GemmArgs& args, GemmRange rows, std::int64_t tile_rows,
                      std::int64_t column, Prefetcher& prefetcher) {
  std::int64_t rest = args.columns % kPanelWidth;
  std::int64_t whole = args.columns - rest;
  // On AVX2 a tile of one vector would wait on the FMA's latency, so it joins the panel before it.
  if constexpr (HWY_TARGET == HWY_AVX2) {
    if (rest == kLanes && whole > column && (rows.end - rows.begin) % 4 == 0) {
      whole -= kPanelWidth;
      rest = 0;
      gemm_tiles<4, 3>(args, rows, {whole, args.columns}, prefetcher);
    }
  }
  if (whole > column)
    gemm_tiles_of(tile_rows, kTileVectors)(args, rows, {column, whole}, prefetcher);
  if (!kFitsLastPanel && rest % kLanes != 0) {
    for (std::int64_t row = rows.begin; row < rows.end; row += tile_rows) {
      gemm_ragged_tile(args, row, tile_rows, whole, prefetcher);
    }
  } else if (rest > 0) {
    gemm_tiles_of(tile_rows, (rest + kLanes - 1) / kLanes)(args, rows, {whole, args.columns},
                                                           prefetcher);
  }
}

/// What some rows read of their last segment. The rows before have read the others.
HWY_INLINE std::span<const float> new_part_of_a(const GemmArgs& args, GemmRange rows) {
  const Segment segment = args.segments.back();
  const std::int64_t first = args.row_offsets[rows.begin];
  const std::int64_t last = args.row_offsets[std::min(rows.end, args.rows) - 1];
  return {args.a + first + segment.offset,
          static_cast<std::size_t>(std::max(first, last) - first + segment.length)};
}

inline void gemm_in_bands(const GemmArgs& args) {
  // Below this many steps, a row of tiles is too little work to pay for a call of its own.
  constexpr std::int64_t kFewSteps = 256;
  std::int64_t depth = 0;
  for (const Segment segment : args.segments) depth += segment.length;
  const std::int64_t steps_per_tiles =
      prefetches_for((args.columns + kLanes - 1) / kLanes) * depth / 2;
  const std::int64_t most_band_tiles =
      steps_per_tiles < kFewSteps * prefetches_for(kTileVectors) ? 4 : 1;
  std::int64_t tiles = (args.rows + kTileRows - 1) / kTileRows;
  Prefetcher prefetcher(args.upcoming.empty() ? std::span(args.b, 0) : args.upcoming,
                        tiles * steps_per_tiles);
  const std::int64_t wide =
      args.rows == 1 ? args.columns - args.columns % (kRowVectors * kLanes) : 0;
  if (wide > 0) gemm_tiles<1, kRowVectors>(args, {0, 1}, {0, wide}, prefetcher);

  for (std::int64_t row = 0; tiles > 0;) {
    // The tiles differ by one row at most, since a thin one would wait on the FMA's latency.
    const std::int64_t left = args.rows - row;
    const std::int64_t tile_rows = (left + tiles - 1) / tiles;
    const std::int64_t band_tiles = std::min(most_band_tiles, left - (tile_rows - 1) * tiles);
    const std::int64_t end = row + band_tiles * tile_rows;
    if (HWY_ARCH_X86 && args.upcoming.empty() && end < args.rows) {
      prefetcher = {new_part_of_a(args, {end, 2 * end - row}), band_tiles * steps_per_tiles};
    }
    gemm_band(args, {row, end}, tile_rows, wide, prefetcher);
    row = end;
    tiles -= band_tiles;
  }
}

inline void gemm(const GemmArgs& args) {
  if constexpr (kFitsLastPanel) {
    const std::int64_t rest = args.columns % kPanelWidth;
    if (rest > 0 && rest <= kLanes && args.rows >= kTallRows) {
      GemmArgs wide = args;
      wide.columns -= rest;
      if (wide.columns > 0) gemm_in_bands(wide);
      const GemmRange columns = {wide.columns, args.columns};
      const std::int64_t tall = args.rows - args.rows % kTallRows;
      Prefetcher idle({args.b, 0}, 0);
      gemm_tiles<kTallRows, 1>(args, {0, tall}, columns, idle);
      for (std::int64_t row = tall; row < args.rows; row += kTileRows) {
        const std::int64_t rows = std::min<std::int64_t>(kTileRows, args.rows - row);
        gemm_tiles_of(rows, 1)(args, {row, row + rows}, columns, idle);
      }
      return;
    }
  }
  gemm_in_bands(args);
}

inline std::int64_t fma_peak(std::int64_t rounds) {
  // Volatile, so that the compiler can neither merge the sums nor drop them.
  volatile float hidden = 0;
  Vector sums[kTileRows * kTileVectors];
  ASSAY_UNROLL for (Vector& sum : sums) sum = splat(hidden);
  const Vector factor = splat(hidden);
  for (std::int64_t round = 0; round < rounds; ++round) {
    ASSAY_UNROLL for (Vector& sum : sums) sum = hn::MulAdd(sum, factor, factor);
  }
  ASSAY_UNROLL for (const Vector& sum : sums) hidden = hn::GetLane(sum);
  return rounds * kTileRows * kTileVectors * kLanes * 2;
}

}  // namespace assay::optimized::f32::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
