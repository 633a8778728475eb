#include "optimized_kernels/operators/q8/bands.h"

namespace assay::optimized::q8 {

Bands::Bands(int threads, const Work& work) : cost_(work.cost) {
  const std::int64_t most_pieces =
      work.images * divide_up(work.rows, work.row_unit) * work.most_blocks;
  shares_ = std::max(1, count_shares(threads, most_pieces, divide_up(work.cost, most_pieces)));
  blocks_ = shares_ > 1 ? std::min<std::int64_t>(work.most_blocks, shares_ * kPiecesPerThread) : 1;
  std::int64_t bands = divide_up(work.rows, work.best_rows);
  if (work.images * blocks_ < shares_ * kPiecesPerThread && blocks_ % shares_ != 0) {
    bands = round_up(bands, shares_);
  }
  rows_ = std::min(work.rows, round_up(divide_up(work.rows, bands), work.row_unit));
  for_each_index({work.images, divide_up(work.rows, rows_), blocks_}, [&](const Index& i) {
    pieces_.push_back({i[0], i[1] * rows_, std::min(rows_, work.rows - i[1] * rows_), i[2]});
  });
  shares_ = static_cast<int>(std::min<std::int64_t>(shares_, std::ssize(pieces_)));
  for (int share = 1; share <= shares_; ++share) {
    pieces_[part_start(std::ssize(pieces_), shares_, share) - 1].is_last = true;
  }
}

void Bands::reserve(Operator& owner, std::int64_t scratch_bytes) {
  share_bytes_ = round_up(scratch_bytes, kCacheLine) + std::int64_t{kCacheLine};
  offset_ = owner.reserve<std::uint8_t>(shares_ * share_bytes_);
}

}  // namespace assay::optimized::q8
