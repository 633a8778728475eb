#include "optimized_kernels/operators/q8/staging.h"

#include <algorithm>

namespace assay::optimized::q8 {
namespace {

std::int64_t reach(const SlidingAxis& axis, std::int64_t outputs) {
  return (outputs - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1;
}

}  // namespace

Staging::Staging(const StagedForm& form, const Grid& grid, const ImageWindow& window,
                 std::int64_t channels, std::optional<Flat> flat)
    : form_(form),
      window_(window),
      flip_(flip_for(grid, form.is_signed)),
      channels_(channels),
      multiplier_(flat ? flat->multiplier : 1),
      width_(reach(window.columns, window.columns.output)) {
  phases_ = flat ? std::min(window.columns.stride, width_) : 1;
  pixel_bytes_ = channels * multiplier_ * form.element_size;
  const std::int64_t pixels = round_up(width_, phases_);
  row_stride_ = pixels * pixel_bytes_;
  // Such a kernel walks down the rows, which an odd number of lines spreads over the cache's sets.
  if (flat) row_stride_ = (divide_up(row_stride_, kCacheLine) | 1) * std::int64_t{kCacheLine};

  const auto add_runs = [&](std::vector<Run>& runs, std::int64_t begin, std::int64_t end) {
    for (std::int64_t column = begin; column < std::min(end, begin + phases_); ++column) {
      runs.push_back({column, column_offset(column), divide_up(end - column, phases_)});
    }
  };
  const std::int64_t left = std::min(window.columns.padding, width_);
  add_runs(padding_runs_, 0, left);
  add_runs(image_runs_, left, left + columns_read());
  add_runs(padding_runs_, left + columns_read(), width_);
  zero_points_.assign(pixels * channels * multiplier_, static_cast<std::uint8_t>(grid.zero_point));
}

std::int64_t Staging::column_offset(std::int64_t column) const {
  return (column % phases_ * divide_up(width_, phases_) + column / phases_) * pixel_bytes_;
}

std::int64_t Staging::columns_read() const {
  return std::clamp<std::int64_t>(width_ - window_.columns.padding, 0, window_.columns.input);
}

std::int64_t Staging::rows_read(std::int64_t output_rows) const {
  return reach(window_.rows, output_rows);
}

std::int64_t Staging::bytes(std::int64_t output_rows) const {
  return round_up(rows_read(output_rows) * row_stride_, kCacheLine) + std::int64_t{kCacheLine};
}

Staging::Rows Staging::image_rows(std::int64_t first, std::int64_t count, std::uint8_t* to,
                                  std::int64_t skipped) const {
  const std::int64_t top = first * window_.rows.stride - window_.rows.padding;
  const std::int64_t total = rows_read(count);
  const std::int64_t above = std::min(std::max(-top, skipped), total);
  const std::int64_t inside =
      std::clamp<std::int64_t>(window_.rows.input - top - above, 0, total - above);
  return {inside > 0 ? top + above : 0, inside, to + above * row_stride_};
}

Staging::Rows Staging::pad(std::int64_t first, std::int64_t count, std::uint8_t* to) const {
  const Rows rows = image_rows(first, count, to);
  const std::int64_t total = rows_read(count);
  if (rows.count == total && padding_runs_.empty()) return rows;
  const std::int64_t above = (rows.to - to) / row_stride_;
  const std::int64_t inside = rows.count;
  fill(to, above, std::ssize(zero_points_));
  for (const Run& run : padding_runs_) {
    fill(rows.to + run.offset, inside, run.pixels * channels_ * multiplier_);
  }
  fill(rows.to + inside * row_stride_, total - above - inside, std::ssize(zero_points_));
  return rows;
}

void Staging::fill(std::uint8_t* to, std::int64_t rows, std::int64_t elements) const {
  if (rows > 0) form_.stage({rows, elements, zero_points_.data(), 0, to, row_stride_, flip_});
}

void Staging::copy(const std::uint8_t* image, const Rows& rows) const {
  const std::int64_t stride = window_.columns.input * channels_;
  for (const Run& run : image_runs_) {
    const std::uint8_t* from =
        image + rows.first * stride + (run.column - window_.columns.padding) * channels_;
    std::uint8_t* to = rows.to + run.offset;
    if (phases_ > 1 || multiplier_ > 1) {
      for (std::int64_t row = 0; row < rows.count; ++row) {
        const StageArgs pixels{run.pixels,
                               channels_,
                               from + row * stride,
                               phases_ * channels_,
                               to + row * row_stride_,
                               pixel_bytes_,
                               flip_};
        multiplier_ > 1 ? copy_multiplied(pixels) : form_.stage(pixels);
      }
    } else if (run.pixels == window_.columns.input && run.pixels * pixel_bytes_ == row_stride_) {
      form_.stage({1, rows.count * stride, from, 0, to, 0, flip_});
    } else {
      form_.stage({rows.count, run.pixels * channels_, from, stride, to, row_stride_, flip_});
    }
  }
}

void Staging::copy_multiplied(const StageArgs& pixels) const {
  for (std::int64_t pixel = 0; pixel < pixels.rows; ++pixel) {
    for (std::int64_t channel = 0; channel < pixels.columns; ++channel) {
      std::fill_n(pixels.to + pixel * pixels.to_stride + channel * multiplier_, multiplier_,
                  pixels.from[pixel * pixels.from_stride + channel] ^ flip_);
    }
  }
}

}  // namespace assay::optimized::q8
