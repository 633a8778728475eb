#include "optimized_kernels/operators/product_blocks.h"

#include <algorithm>

#include "optimized_kernels/cpu/memory.h"

namespace assay::optimized {
namespace {

// A tile's rows of A stay in L1 while a block of B streams past them from L2.
constexpr std::int64_t kMostPassDepth = 1024;
constexpr std::int64_t kMostElementsOfB = 64 * 1024;
constexpr std::int64_t kManyRows = 256;
// A block of C stays in L2 between passes, and until its activation.
constexpr std::int64_t kMostElementsOfC = 32 * 1024;
constexpr std::int64_t kMostBlockColumns = 512;
// A thread that keeps its rows from layer to layer finds them in its own cache. With fewer rows
// than this, it matters more that each thread reads only part of B.
constexpr std::int64_t kFewestRowsPerThread = 48;

}  // namespace

ProductBlocks::ProductBlocks(const ProductLayout& layout, Tile tile, int threads)
    : tile_(tile),
      rows_(std::ssize(layout.row_offsets)),
      panels_(divide_up(layout.columns, tile.columns)) {
  split_depth(layout.segments);
  cut_for_caches();
  if (layout.block_columns > 0) {
    column_blocks_ =
        std::max<std::int64_t>(1, layout.columns / round_up(layout.block_columns, tile.columns));
  } else if (threads > 1) {
    cut_for_threads(layout, threads);
  }
}

void ProductBlocks::split_depth(std::span<const Segment> segments) {
  for (const Segment& segment : segments) depth_ += segment.length;
  const std::int64_t pass_depth = round_up(divide_up(depth_, divide_up(depth_, kMostPassDepth)), 4);
  std::int64_t k = 0;
  for (Segment rest : segments) {
    while (rest.length > 0) {
      if (k % pass_depth == 0) passes_.push_back({.first_k = k});
      const std::int64_t length = std::min(rest.length, pass_depth - k % pass_depth);
      passes_.back().segments.push_back({rest.offset, length});
      passes_.back().depth += length;
      rest = {rest.offset + length, rest.length - length};
      k += length;
    }
  }
}

void ProductBlocks::cut_for_caches() {
  const std::int64_t pass_depth = divide_up(depth_, std::ssize(passes_));
  // With few rows, the next block of B soon joins this one in the cache.
  const std::int64_t most_of_b = rows_ < kManyRows ? kMostElementsOfB / 2 : kMostElementsOfB;
  // One row reads B once, so it has no use for the cache.
  const std::int64_t most_columns =
      rows_ == 1 ? kMostBlockColumns : std::min(most_of_b / pass_depth, kMostBlockColumns);
  column_blocks_ = divide_up(panels_, std::max<std::int64_t>(1, most_columns / tile_.columns));
  const std::int64_t width = divide_up(panels_, column_blocks_) * tile_.columns;
  row_blocks_ = divide_up(rows_, kMostElementsOfC / width);
}

void ProductBlocks::cut_for_threads(const ProductLayout& layout, int threads) {
  const std::int64_t members = std::ssize(layout.members);
  const std::int64_t tiles = divide_up(rows_, tile_.rows);
  const bool cut_rows = rows_ >= std::min(layout.columns, kFewestRowsPerThread * threads);
  if (cut_rows && members < threads) {
    row_groups_ = std::min<std::int64_t>(threads, tiles);
    row_blocks_ = round_up(row_blocks_, row_groups_);
  }
  std::int64_t& blocks = cut_rows ? row_blocks_ : column_blocks_;
  while (blocks + row_groups_ <= (cut_rows ? tiles : panels_) &&
         members * blocks_per_member() < std::int64_t{kPiecesPerThread} * threads) {
    blocks += row_groups_;
  }
}

std::int64_t ProductBlocks::first_row(std::int64_t row_block) const {
  const std::int64_t tiles = divide_up(rows_, tile_.rows);
  return std::min(rows_, part_start(tiles, row_blocks_, row_block) * tile_.rows);
}

ProductBlocks::Block ProductBlocks::block(std::int64_t index) const {
  const std::int64_t group_size = row_blocks_ / row_groups_;
  const std::int64_t group = index % blocks_per_member() / (group_size * column_blocks_);
  const std::int64_t in_group = index % group_size;
  const std::int64_t row_block = group * group_size + in_group;
  const std::int64_t row = first_row(row_block);
  return {.member = index / blocks_per_member(),
          .column_block = index / group_size % column_blocks_,
          .row = row,
          .rows = first_row(row_block + 1) - row,
          .is_top = in_group == 0,
          .is_bottom = in_group == group_size - 1};
}

}  // namespace assay::optimized
