#pragma once

#include <vector>

#include "optimized_kernels/operators/q8/layer.h"

namespace assay::optimized::q8 {

/// A copy of the rows that a band of a layer's output reads: padded, in a kernel's form, and with
/// room after it, so that the kernel has no edges to mind.
class Staging {
 public:
  /// For a kernel that takes a row as a flat array: columns that are a stride apart become
  /// neighbours, and each channel comes `multiplier` times.
  struct Flat {
    std::int64_t multiplier;
  };

  Staging(const StagedForm& form, const Grid& grid, const ImageWindow& window,
          std::int64_t channels, std::optional<Flat> flat = {});

  std::int64_t row_stride() const { return row_stride_; }
  /// Of a column of the padded image.
  std::int64_t column_offset(std::int64_t column) const;
  /// How many columns of the image are read.
  std::int64_t columns_read() const;
  std::int64_t rows_read(std::int64_t output_rows) const;
  std::int64_t bytes(std::int64_t output_rows) const;
  std::uint8_t flip() const { return flip_; }

  /// Some of the image's rows, and where the first is staged.
  struct Rows {
    std::int64_t first;
    std::int64_t count;
    std::uint8_t* to;
  };

  /// Of the band at `to` that `count` output rows from `first` on read, but for its first
  /// `skipped`.
  Rows image_rows(std::int64_t first, std::int64_t count, std::uint8_t* to,
                  std::int64_t skipped = 0) const;
  /// Writes the padding of that band, and returns its image_rows().
  Rows pad(std::int64_t first, std::int64_t count, std::uint8_t* to) const;
  void copy(const std::uint8_t* image, const Rows& rows) const;

 private:
  /// Neighbouring pixels of a staged row.
  struct Run {
    std::int64_t column;  ///< Of the first, in the padded image.
    std::int64_t offset;
    std::int64_t pixels;
  };

  void fill(std::uint8_t* to, std::int64_t rows, std::int64_t elements) const;
  void copy_multiplied(const StageArgs& pixels) const;

  StagedForm form_;
  ImageWindow window_;
  std::uint8_t flip_;
  std::int64_t channels_;
  std::int64_t multiplier_;
  std::int64_t phases_;
  std::int64_t width_;
  std::int64_t pixel_bytes_;
  std::int64_t row_stride_;
  std::vector<Run> image_runs_;
  std::vector<Run> padding_runs_;
  std::vector<std::uint8_t> zero_points_;  ///< A staged row's worth, if anything is padded.
};

}  // namespace assay::optimized::q8
