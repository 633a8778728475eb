#include "optimized_kernels/operators/q8/convolution.h"

#include <algorithm>

namespace assay::optimized::q8 {
namespace {

std::vector<Segment> filter_segments(const ImageWindow& window, const Staging& staging,
                                     std::int64_t depth, int element_size) {
  std::vector<Segment> segments;
  for_each_index({window.rows.taps, window.columns.taps}, [&](const Index& tap) {
    const std::int64_t offset = tap[0] * window.rows.dilation * staging.row_stride() +
                                staging.column_offset(tap[1] * window.columns.dilation);
    if (!segments.empty() &&
        segments.back().offset + segments.back().length * element_size == offset) {
      segments.back().length += depth;
    } else {
      segments.push_back({offset, depth});
    }
  });
  return segments;
}

}  // namespace

ImageWindow running_window(const Step& step) {
  const ImageWindow window = layer_window(step);
  if (!is_pointwise(window)) return window;
  const std::int64_t pixels = step.input(0).shape.first(3).element_count();
  return {{pixels, pixels, 1, 1, 1, 0}, {1, 1, 1, 1, 1, 0}};
}

Convolution::Convolution(const Step& step, Isa isa, const ImageWindow& window)
    : window_(window),
      depth_(step.input(1).shape[3]),
      groups_(step.input(0).shape[3] / depth_),
      columns_(step.input(1).shape[0] / groups_),
      staging_(layer_kernels(isa).product.form, layer_of(step).input, window,
               step.input(0).shape[3]),
      product_(
          isa, layer_of(step),
          filter_segments(window, staging_, depth_, layer_kernels(isa).product.form.element_size),
          columns_),
      packed_(allocate_array<std::uint8_t>(groups_ * product_.packed_bytes())) {
  const Tensor& filter = step.input(1).constant.value();
  const std::int64_t terms = filter.size() / filter.shape()[0];
  const auto scratch = allocate_array<std::uint8_t>(product_.scratch_bytes(1));
  for (std::int64_t group = 0; group < groups_; ++group) {
    const std::int64_t first = group * columns_;
    product_.pack(
        {reinterpret_cast<const std::uint8_t*>(filter.bytes()) + first * terms, 1, terms, first},
        packed_.get() + group * product_.packed_bytes(), scratch.get());
  }
  product_.specialize(filter);
}

std::int64_t Convolution::best_band_rows() const {
  // Each band reads all the weights. While they are few, it can be small enough for L1.
  constexpr std::int64_t kSmallestBand = 16 << 10;
  constexpr std::int64_t kLargestBand = 256 << 10;
  constexpr std::int64_t kFewestPixels = 192;
  constexpr std::int64_t kWholeTiles = 24;
  const std::int64_t width = window_.columns.output;
  const std::int64_t row_bytes = window_.rows.stride * staging_.row_stride() +
                                 (product_.kernel().gathers ? width * product_.depth() : 0);
  const std::int64_t rows =
      std::clamp(product_.packed_bytes(), kSmallestBand, kLargestBand) / row_bytes;
  if (width == 1) return round_up(rows + 1, kWholeTiles);
  // Each band also stages the rows that it shares with the next.
  return std::max(
      {rows, divide_up(kFewestPixels, width), staging_.rows_read(1) / window_.rows.stride});
}

void Convolution::lay_out(std::int64_t rows, std::int64_t columns, const Placement& placement) {
  band_rows_ = rows;
  band_columns_ = columns;
  for (std::int64_t y = 0; y < rows; ++y) {
    for (std::int64_t x = 0; x < columns; ++x) {
      const std::int64_t a = y * window_.rows.stride * staging_.row_stride() +
                             staging_.column_offset(x * window_.columns.stride);
      pixels_.push_back({static_cast<std::int32_t>(a), static_cast<std::int32_t>(placement(y, x))});
    }
  }
}

std::int64_t Convolution::scratch_bytes() const {
  return staging_.bytes(band_rows_) + product_.scratch_bytes(std::ssize(pixels_));
}

std::span<const std::byte> Convolution::weights() const {
  return std::as_bytes(std::span(packed_.get(), groups_ * product_.packed_bytes()));
}

void Convolution::stage(const std::uint8_t* image, std::int64_t first_row, std::int64_t rows,
                        std::uint8_t* scratch) const {
  staging_.copy(image, staging_.pad(first_row, rows, scratch));
}

void Convolution::multiply(std::int64_t rows, Product::Block block, std::uint8_t* scratch) const {
  std::uint8_t* const c = block.c;
  block.rows = std::span(pixels_).first(rows * band_columns_);
  if (block.rows.empty()) return;
  for (std::int64_t group = 0; group < groups_; ++group) {
    block.a = scratch + group * depth_ * product_.kernel().form.element_size;
    block.packed = packed_.get() + group * product_.packed_bytes();
    block.c = c + group * columns_;
    product_.run(block, scratch + staging_.bytes(band_rows_));
  }
}

}  // namespace assay::optimized::q8
