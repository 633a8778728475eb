#pragma once

#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/operators/operator.h"

namespace assay::optimized::q8 {

/// Cuts the rows of each image into bands, and those into blocks, and shares them between threads.
class Bands {
 public:
  struct Work {
    std::int64_t images;
    std::int64_t rows;
    std::int64_t best_rows;  ///< For a band.
    std::int64_t cost;       ///< Of it all.
    /// If above 1, threads share the blocks of a band, which then need not be cut smaller for them.
    std::int64_t most_blocks = 1;
    std::int64_t row_unit = 1;  ///< A band's rows are a multiple of this, but for the last.
  };

  struct Piece {
    std::int64_t image;
    std::int64_t first_row;
    std::int64_t rows;
    std::int64_t block;
    bool is_last;                     ///< Of a thread's stretch.
    std::uint8_t* scratch = nullptr;  ///< The thread's own. These say what it last served:
    bool is_new_image = true;
    bool is_new_band = true;
    bool follows = false;  ///< The band just above.
  };

  Bands(int threads, const Work& work);

  std::int64_t rows() const { return rows_; }
  std::int64_t blocks() const { return blocks_; }
  void reserve(Operator& owner, std::int64_t scratch_bytes);

  template <class Body>
  void for_each(const Buffers& buffers, const Body& body) const {
    // The first line of a thread's memory says which piece it had last.
    const auto head = [&](int share) {
      return buffers.scratch_at<std::uint8_t>(offset_) + share * share_bytes_;
    };
    const auto last = [&](int share) -> const Piece*& {
      return *reinterpret_cast<const Piece**>(head(share));
    };
    for (int share = 0; share < shares_; ++share) last(share) = nullptr;
    parallel_for_shares(shares_, std::ssize(pieces_), cost_, [&](std::int64_t index, int share) {
      Piece piece = pieces_[index];
      piece.scratch = head(share) + kCacheLine;
      if (const Piece* before = std::exchange(last(share), &pieces_[index]);
          before && before->image == piece.image) {
        piece.is_new_image = false;
        piece.is_new_band = before->first_row != piece.first_row;
        piece.follows = before->first_row + rows_ == piece.first_row;
      }
      body(piece);
    });
  }

 private:
  std::int64_t cost_;
  int shares_;
  std::int64_t blocks_;
  std::int64_t rows_;
  std::vector<Piece> pieces_;
  std::size_t offset_ = 0;
  std::int64_t share_bytes_ = 0;
};

}  // namespace assay::optimized::q8
