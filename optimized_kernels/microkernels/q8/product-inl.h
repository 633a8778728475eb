#pragma once

// The product, for any `Tile`: a set of vector operations from isa/, with
//   kGroup, kStep       how many rows of B are interleaved, and how many a step takes
//   kVectors            a panel's width; the last panel has a multiple of kVectorUnit
//   rows_for(vectors)   the height of a full tile
//   multiply(...)       one step of a tile
//   untangle(sums)      between its own order of the sums and [row][column], either way

#include <cstring>

#include "optimized_kernels/microkernels/q8/pack-inl.h"
#include "optimized_kernels/microkernels/q8/product.h"
#include "optimized_kernels/microkernels/q8/stage-inl.h"
#include "optimized_kernels/microkernels/q8/unroll.h"

namespace assay::optimized::q8 {

/// What a tile need not define.
template <class Simd>
struct PlainTile : Simd {
  using Element = std::uint8_t;
  static constexpr int kLanes = Simd::kBytes / 4;
  static constexpr int kVectorUnit = 1;
  static constexpr bool kGathers = false;
  static constexpr bool kPrefetches = false;

  template <class Sums>
  ASSAY_INLINE static void untangle(Sums&) {}
};

/// A tile that spreads 32 bits of each row over a vector, and has a `dot` for each lane.
template <class Simd, class Dot>
struct BroadcastTile : PlainTile<Simd> {
  using Vector = typename Simd::Vector;
  using Element = typename Dot::Element;
  static constexpr int kGroup = 4 / sizeof(Element);
  static constexpr int kStep = kGroup;
  static constexpr bool kPrefetches = true;

  template <int kRows, int kVectors>
  ASSAY_INLINE static void multiply(Vector (&sums)[kRows][kVectors],
                                    const std::uint8_t* const (&a)[kRows], std::int64_t offset,
                                    const std::int8_t* b) {
    Vector columns[kVectors];
    unroll<kVectors>([&](auto j) ASSAY_INLINE {
      columns[j] = Dot::load_weights(b + j * Simd::kBytes / sizeof(Element));
    });
    unroll<kRows>([&](auto i) ASSAY_INLINE {
      const Vector row = Simd::broadcast(a[i] + offset);
      unroll<kVectors>([&](auto j)
                           ASSAY_INLINE { sums[i][j] = Dot::dot(sums[i][j], row, columns[j]); });
    });
  }
};

/// Copies A to the workspace as [tile][step][row][element]. The last tile repeats the last row.
template <class Tile>
void gather_rows(const ProductArgs& given) {
  const ProductArgs args = given;
  constexpr int kRows = Tile::rows_for(Tile::kVectors);
  std::uint8_t* to = args.workspace;
  for (std::int64_t row = 0; row < args.row_count; row += kRows) {
    const std::uint8_t* a[kRows];
    unroll<kRows>([&](auto i) ASSAY_INLINE {
      a[i] = args.a + args.rows[row + i < args.row_count ? row + i : args.row_count - 1].a;
    });
    for (std::int64_t step = 0; step < args.step_count; ++step, to += kRows * Tile::kStep) {
      const std::int64_t offset = args.steps[step];
      std::uint64_t parts[kRows];
      unroll<kRows>([&](auto i)
                        ASSAY_INLINE { std::memcpy(&parts[i], a[i] + offset, Tile::kStep); });
      unroll<kRows>(
          [&](auto i) ASSAY_INLINE { std::memcpy(to + i * Tile::kStep, &parts[i], Tile::kStep); });
    }
  }
}

/// All the rows, by the `kVectors` vectors of columns from `column` on.
template <class Tile, int kVectors>
class PanelProduct {
 public:
  static void run(const ProductArgs& args, std::int64_t column) {
    const std::int64_t left = args.row_count % kFullRows;
    const std::int64_t whole = args.row_count - left;
    if (whole > 0) tiles<kFullRows>(args, column, args.rows, 0, whole);
    if (left == 0) return;
    constexpr int kFewest = Tile::kGathers ? 2 : 1;
    if (left == kFewest) return tiles<kFewest>(args, column, args.rows + whole, whole, kFewest);
    ProductRow rows[kFullRows];
    for (int i = 0; i < kFullRows; ++i) rows[i] = args.rows[whole + (i < left ? i : left - 1)];
    if (left < kFewest) return tiles<kFewest>(args, column, rows, whole, kFewest);
    if (left <= 4) return tiles<4>(args, column, rows, whole, 4);
    tiles<kFullRows>(args, column, rows, whole, kFullRows);
  }

 private:
  using Vector = typename Tile::Vector;
  static constexpr int kFullRows = Tile::rows_for(kVectors);
  static constexpr int kWidth = kVectors * Tile::kLanes;
  static constexpr int kStepBytes = kWidth * Tile::kStep;
  static constexpr int kUnit = Tile::kVectorUnit * Tile::kLanes;
  static constexpr int kLine = 64;

  /// The arguments are copied, since the compiler must assume that each store of bytes changes
  /// them.
  ASSAY_INLINE PanelProduct(const ProductArgs& args, std::int64_t column)
      : a_(Tile::kGathers ? args.workspace : args.a),
        steps_(args.steps),
        step_count_(args.step_count),
        b_(args.b + column * args.step_count * Tile::kStep),
        b_end_(b_ + args.step_count * kStepBytes),
        starts_(args.starts + column) {}

  template <int kRows>
  [[gnu::noinline]] static void tiles(const ProductArgs& args, std::int64_t column,
                                      const ProductRow* rows, std::int64_t first,
                                      std::int64_t count) {
    const PanelProduct panel(args, column);
    const std::int32_t* const row_terms = args.row_terms;
    const bool narrows = args.sums == nullptr;
    const int width =
        args.columns - column < kWidth ? static_cast<int>(args.columns - column) : kWidth;
    const float* const scales = narrows ? args.scales + column : nullptr;
    std::uint8_t* const c = narrows ? args.c + column : nullptr;

    // Each step prefetches a line, until the tiles have covered the next panel.
    constexpr int kPrefetchingRows = (kStepBytes + kLine - 1) / kLine * kRows;
    const auto* ahead = column + kWidth < args.columns
                            ? panel.b_end_
                            : static_cast<const std::int8_t*>(args.upcoming);
    const std::int64_t prefetching_rows = ahead != nullptr ? kPrefetchingRows : 0;
    for (std::int64_t row = first; row < first + count; row += kRows, rows += kRows) {
      Vector sums[kRows][kVectors];
      if (row >= prefetching_rows) ahead = panel.b_;
      panel.accumulate(sums, rows, row, ahead);
      if (row_terms != nullptr) subtract_row_terms(sums, opaque(row_terms + row * kUnit));
      if (!narrows) {
        store_sums(sums, args, row, column);
      } else if (Tile::kMasksStores || width < kWidth) {
        store_bytes(sums, scales, args.narrowing, c, rows, width);
      } else {
        store_bytes(sums, scales, args.narrowing, c, rows, kWidth);
      }
    }
  }

  template <int kRows>
  ASSAY_INLINE void accumulate(Vector (&sums)[kRows][kVectors], const ProductRow* rows,
                               std::int64_t row, const std::int8_t*& ahead) const {
    unroll<kVectors>([&](auto j) ASSAY_INLINE {
      const Vector start = Tile::load(starts_ + j * Tile::kLanes);
      unroll<kRows>([&](auto i) ASSAY_INLINE { sums[i][j] = start; });
    });
    Tile::untangle(sums);
    const std::int8_t* b = b_;
    if constexpr (Tile::kGathers) {
      const std::uint8_t* a = a_ + row * step_count_ * Tile::kStep;
      do {
        Tile::multiply(sums, a, b);
        a += kFullRows * Tile::kStep;
      } while ((b += kStepBytes) != b_end_);
    } else {
      const std::uint8_t* a[kRows];
      unroll<kRows>([&](auto i) ASSAY_INLINE { a[i] = opaque(a_ + rows[i].a); });
      const std::int32_t* step = steps_;
      do {
        Tile::multiply(sums, a, *step++, b);
        // A thin tile has no load to spare.
        if constexpr (Tile::kPrefetches && kRows > 1 && kVectors > 1) {
          __builtin_prefetch(ahead, 0, 2);
          ahead += kLine;
        }
      } while ((b += kStepBytes) != b_end_);
    }
    Tile::untangle(sums);
  }

  template <int kRows>
  ASSAY_INLINE static void subtract_row_terms(Vector (&sums)[kRows][kVectors],
                                              const std::int32_t* terms) {
    unroll<kRows>([&](auto i) ASSAY_INLINE {
      const Vector term = Tile::broadcast(terms + i * kUnit);
      unroll<kVectors>([&](auto j) ASSAY_INLINE { sums[i][j] = Tile::subtract(sums[i][j], term); });
    });
  }

  template <int kRows>
  ASSAY_INLINE static void store_sums(const Vector (&sums)[kRows][kVectors],
                                      const ProductArgs& args, std::int64_t row,
                                      std::int64_t column) {
    const std::int64_t stride = (args.columns + kUnit - 1) & -kUnit;
    std::int32_t* to = args.sums + row * stride + column;
    unroll<kRows>([&](auto i) ASSAY_INLINE {
      unroll<kVectors>([&](auto j)
                           ASSAY_INLINE { Tile::store(to + j * Tile::kLanes, sums[i][j]); });
      to = opaque(to + stride);
    });
  }

  /// Four vectors of sums make one of bytes, so a narrow tile fills it from several rows. The last
  /// row goes first: those that only fill the tile have no row terms, and a real one overwrites
  /// them.
  template <int kRows>
  ASSAY_INLINE static void store_bytes(const Vector (&sums)[kRows][kVectors],
                                       const float* column_scales, const Narrowing& narrowing,
                                       std::uint8_t* c, const ProductRow* rows, int width) {
    constexpr int kShare = kVectors == 3 ? 4 : kVectors;
    constexpr int kTogether = 4 / kShare;
    constexpr int kGroups = (kRows + kTogether - 1) / kTogether;
    const typename Tile::Narrower narrow{narrowing};
    Vector scales[kVectors];
    unroll<kVectors>(
        [&](auto j) ASSAY_INLINE { scales[j] = Tile::load(column_scales + j * Tile::kLanes); });
    unroll<kGroups>([&](auto group) ASSAY_INLINE {
      constexpr int kFirst = (kGroups - 1 - group) * kTogether;
      Vector rounded[4];
      unroll<4>([&](auto n) ASSAY_INLINE {
        constexpr int i = kFirst + n / kShare < kRows ? kFirst + n / kShare : kFirst;
        constexpr int j = n % kShare < kVectors ? n % kShare : 0;
        rounded[n] = Tile::round(sums[i][j], scales[j]);
      });
      const Vector bytes = Tile::in_order(narrow(rounded));
      unroll<kTogether>([&](auto n) ASSAY_INLINE {
        constexpr int i = kTogether - 1 - n;
        if constexpr (kFirst + i < kRows) {
          Tile::template store_part<kShare * Tile::kLanes, i>(c + rows[kFirst + i].c, bytes, width);
        }
      });
    });
  }

  const std::uint8_t* a_;
  const std::int32_t* steps_;
  std::int64_t step_count_;
  const std::int8_t* b_;
  const std::int8_t* b_end_;
  const std::int32_t* starts_;
};

/// The columns from `column` on, which starts a panel.
template <class Tile>
void product_from(const ProductArgs& args, std::int64_t column) {
  constexpr int kUnits = Tile::kVectors / Tile::kVectorUnit;
  constexpr int kUnit = Tile::kVectorUnit * Tile::kLanes;
  for (; column < args.columns; column += kUnits * kUnit) {
    const std::int64_t left = (args.columns - column + kUnit - 1) / kUnit;
    unroll<kUnits>([&](auto n) ASSAY_INLINE {
      if (left == n + 1 || (left > kUnits && n + 1 == kUnits)) {
        PanelProduct<Tile, (n + 1) * Tile::kVectorUnit>::run(args, column);
      }
    });
  }
}

template <class Tile>
void product(const ProductArgs& args) {
  if constexpr (Tile::kGathers) gather_rows<Tile>(args);
  product_from<Tile>(args, 0);
}

template <class Tile, auto kRun = product<Tile>>
constexpr ProductKernel kProductKernel = {.form = kStagedForm<Tile, typename Tile::Element>,
                                          .step_depth = Tile::kStep,
                                          .panel_width = Tile::kVectors* Tile::kLanes,
                                          .column_unit = Tile::kVectorUnit* Tile::kLanes,
                                          .gathers = Tile::kGathers,
                                          .pack = pack<Tile>,
                                          .run = kRun};

}  // namespace assay::optimized::q8
