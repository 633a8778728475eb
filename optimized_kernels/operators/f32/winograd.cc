#include "optimized_kernels/operators/f32/winograd.h"

#include <atomic>

#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/operators/f32/matrix_product.h"
#include "optimized_kernels/operators/f32/operands.h"

namespace assay::optimized::f32 {
namespace {

// Costs, in multiply-adds.
constexpr double kCostOfWeight = 8;        // To bring one from memory.
constexpr double kCostOfTransformed = 12;  // To transform one element, and write or read it.
constexpr double kSmallestWinograd = 1e6;

// A block's transformed tiles and products should stay in L2, but each block reads all the filter.
constexpr std::int64_t kMostFloatsInBlock = 64 * 1024;
constexpr std::int64_t kFewestTilesInBlock = 24;
// The part of the filter that one product keeps in L2, beside the next.
constexpr std::int64_t kMostFloatsOfFilter = 32 * 1024;

/// An odd number of cache lines, so that the positions of a tile fall in different sets.
std::int64_t position_stride(std::int64_t floats) {
  constexpr std::int64_t kLine = kCacheLine / sizeof(float);
  return (divide_up(floats, kLine) | 1) * kLine;
}

using FilterRow = std::array<double, 3>;

/// Row i evaluates a filter at point i, over the Lagrange denominator. The last is for infinity.
std::vector<FilterRow> filter_transform(std::span<const float> points) {
  std::vector<FilterRow> rows;
  for (const double point : points) {
    double denominator = 1;
    for (const double other : points) denominator *= other == point ? 1 : point - other;
    rows.push_back({1 / denominator, point / denominator, point * point / denominator});
  }
  rows.push_back({0, 0, 1});
  return rows;
}

}  // namespace

const WinogradKernel* choose_winograd(const Step& step, Isa isa, bool may_quadruple) {
  if (step.op != "Conv2D" || !step.input(1).constant || !has_float_operands(step)) return nullptr;
  const std::optional<ImageWindow> window = image_window(step);
  if (!window) return nullptr;
  for (const SlidingAxis& axis : {window->rows, window->columns}) {
    if (axis.taps != 3 || axis.stride != 1 || axis.dilation != 1) return nullptr;
  }
  const Shape& filter = step.input(1).shape;
  const Shape& output = step.output().shape;
  const WinogradKernels& kernels = winograd_kernels(isa);
  const bool is_grouped = filter[2] != step.input(0).shape[3];
  if (is_grouped || std::min(filter[2], filter[3]) < kernels.lanes) return nullptr;

  const auto weights = static_cast<double>(filter[2] * filter[3]);
  const auto channels = static_cast<double>(filter[2] + filter[3]);
  const auto pixels = static_cast<double>(output.first(3).element_count());
  double least = 9 * weights * (pixels + kCostOfWeight);
  if (9 * weights * pixels < kSmallestWinograd) return nullptr;
  const WinogradKernel* best = nullptr;
  for (const WinogradKernel& kernel : kernels.by_size) {
    if (kernel.size > 2 && !may_quadruple) continue;
    const auto tiles = static_cast<double>(output[0] * divide_up(output[1], kernel.size) *
                                           divide_up(output[2], kernel.size));
    const double cost = kernel.positions() *
                        (weights * (tiles + kCostOfWeight) + tiles * channels * kCostOfTransformed);
    if (cost < least) {
      least = cost;
      best = &kernel;
    }
  }
  return best;
}

WinogradConvolution::WinogradConvolution(const Step& step, const Target& target,
                                         const WinogradKernel& kernel, Operator& owner)
    : threads_(target.threads),
      gemm_(&gemm_kernel(target.isa)),
      kernel_(&kernel),
      window_(image_window(step).value()),
      tail_(step.fusion, target),
      keeps_zeros_(std::get<WinogradAllowed>(step.detail).keeps_zeros),
      inputs_(step.input(1).shape[2]),
      outputs_(step.input(1).shape[3]),
      positions_(kernel.positions()),
      tiles_down_(divide_up(window_.rows.output, kernel.size)),
      tiles_across_(divide_up(window_.columns.output, kernel.size)),
      tiles_(step.output().shape[0] * tiles_down_ * tiles_across_),
      filter_stride_(inputs_ * round_up(outputs_, gemm_->nr)),
      zero_pixel_(allocate_zeros<float>(inputs_)),
      filter_(allocate_array<float>(positions_ * filter_stride_)) {
  const std::int64_t tiles_in_cache = kMostFloatsInBlock / (positions_ * (inputs_ + outputs_));
  blocks_ = std::max<std::int64_t>(
      1, tiles_ / std::max<std::int64_t>(tiles_in_cache, kFewestTilesInBlock));
  workers_ = blocks_ >= target.threads ? target.threads : 1;
  blocks_ = round_up(blocks_, workers_);

  const std::int64_t most_tiles = divide_up(tiles_, blocks_);
  for (std::int64_t tile = 0; tile < most_tiles; ++tile) row_offsets_.push_back(tile * inputs_);
  transformed_stride_ = position_stride(most_tiles * inputs_);
  products_stride_ = position_stride(most_tiles * outputs_);
  scratch_offset_ =
      owner.reserve<float>(workers_ * positions_ * (transformed_stride_ + products_stride_));
  const std::span<const float> filter = step.input(1).constant->data<float>();
  has_zero_weights_ = keeps_zeros_ && std::ranges::count(filter, 0.0F) > 0;
  transform_filter(filter.data());
}

void WinogradConvolution::transform_filter(const float* filter) {
  const std::vector<FilterRow> transform = filter_transform(kernel_->points);
  const std::int64_t tap_stride = inputs_ * outputs_;
  std::vector<float> matrices(transform.size() * tap_stride);
  float* packed = filter_.get();
  for (const FilterRow& down : transform) {
    for (std::int64_t i = 0; i < tap_stride; ++i) {
      const auto column = [&](int x) {
        const float* top = filter + x * tap_stride + i;
        return down[0] * top[0] + down[1] * top[3 * tap_stride] + down[2] * top[6 * tap_stride];
      };
      const FilterRow row = {column(0), column(1), column(2)};
      float* to = &matrices[i];
      for (const FilterRow& across : transform) {
        *to = static_cast<float>(across[0] * row[0] + across[1] * row[1] + across[2] * row[2]);
        to += tap_stride;
      }
    }
    for (std::size_t j = 0; j < transform.size(); ++j, packed += filter_stride_) {
      gemm_->pack({inputs_, outputs_, &matrices[j * tap_stride], outputs_, 1, packed});
    }
  }
}

/// Whether a window holds only zeros. If some weights are zero, they may hide the rest of a window,
/// and so one blank pixel is enough. This seldom reads more than a few channels of a pixel.
bool WinogradConvolution::may_sum_to_zero(const float* images) const {
  const SlidingAxis& y = window_.rows;
  const SlidingAxis& x = window_.columns;
  const std::int64_t count = tiles_ / (tiles_down_ * tiles_across_);
  const auto is_blank = [&](const float* first, std::int64_t pixels) {
    return std::all_of(first, first + pixels * inputs_, [](float value) { return value == 0; });
  };
  if (has_zero_weights_) {
    for (std::int64_t pixel = 0; pixel < count * y.input * x.input; ++pixel) {
      if (is_blank(images + pixel * inputs_, 1)) return true;
    }
  }
  const auto reach = [](const SlidingAxis& axis, std::int64_t position) {
    const std::int64_t first = position - axis.padding;
    return std::pair(std::clamp<std::int64_t>(first, 0, axis.input),
                     std::clamp<std::int64_t>(first + axis.taps, 0, axis.input));
  };
  for (std::int64_t line = 0; line < count * y.output; ++line) {
    const float* image = images + line / y.output * y.input * x.input * inputs_;
    const auto [top, bottom] = reach(y, line % y.output);
    for (std::int64_t column = 0; column < x.output; ++column) {
      const auto [left, right] = reach(x, column);
      std::int64_t row = top;
      while (row < bottom && is_blank(image + (row * x.input + left) * inputs_, right - left))
        ++row;
      if (row == bottom) return true;
    }
  }
  return false;
}

bool WinogradConvolution::operator()(const Buffers& buffers) const {
  if (keeps_zeros_ && may_sum_to_zero(buffers.input<float>(0))) return false;
  std::atomic<bool> finite = true;
  const auto run_item = [&](std::int64_t index, int worker) {
    if (!finite) return;
    float* transformed = buffers.scratch_at<float>(scratch_offset_) +
                         worker * positions_ * (transformed_stride_ + products_stride_);
    const std::int64_t first = part_start(tiles_, blocks_, index);
    const Block block{first, part_start(tiles_, blocks_, index + 1) - first, transformed,
                      transformed + positions_ * transformed_stride_};
    if (!run_block(block, workers_ == 1 ? threads_ : 1, buffers)) finite = false;
  };
  parallel_for_shares(static_cast<int>(workers_), blocks_, tiles_ * positions_ * inputs_, run_item);
  return finite;
}

bool WinogradConvolution::run_block(const Block& block, int threads, const Buffers& buffers) const {
  std::atomic<bool> finite = true;
  parallel_for_each(threads, block.tiles, 2 * positions_ * inputs_, [&](std::int64_t tile) {
    transform_input(block, tile, buffers.input<float>(0));
  });
  parallel_for_each(threads, positions_, block.tiles * filter_stride_ / kProductsPerTouch,
                    [&](std::int64_t position) { multiply(block, position); });
  parallel_for_each(threads, block.tiles, 2 * positions_ * outputs_, [&](std::int64_t tile) {
    if (!transform_output(block, tile, buffers)) finite = false;
  });
  return finite;
}

WinogradConvolution::Corner WinogradConvolution::corner_of(std::int64_t tile) const {
  return {tile / tiles_across_ / tiles_down_, tile / tiles_across_ % tiles_down_ * kernel_->size,
          tile % tiles_across_ * kernel_->size};
}

void WinogradConvolution::transform_input(const Block& block, std::int64_t tile,
                                          const float* images) const {
  const Corner corner = corner_of(block.first_tile + tile);
  const SlidingAxis& y = window_.rows;
  const SlidingAxis& x = window_.columns;
  const std::int64_t top = corner.row - y.padding;
  const std::int64_t left = corner.column - x.padding;
  const int side = kernel_->size + 2;
  std::array<const float*, WinogradKernel::kMostPositions> pixels;
  auto* pixel = pixels.begin();
  for (std::int64_t row = top; row < top + side; ++row) {
    if (row >= 0 && row < y.input && left >= 0 && left + side <= x.input) {
      const float* start = images + ((corner.image * y.input + row) * x.input + left) * inputs_;
      for (int column = 0; column < side; ++column) *pixel++ = start + column * inputs_;
      continue;
    }
    for (std::int64_t column = left; column < left + side; ++column) {
      const bool inside = row >= 0 && row < y.input && column >= 0 && column < x.input;
      *pixel++ = inside ? images + ((corner.image * y.input + row) * x.input + column) * inputs_
                        : zero_pixel_.get();
    }
  }
  kernel_->input({pixels.data(), inputs_, block.transformed + tile * inputs_, transformed_stride_});
}

void WinogradConvolution::multiply(const Block& block, std::int64_t position) const {
  const Segment segment{0, inputs_};
  const std::int64_t width = round_up(divide_up(kMostFloatsOfFilter, inputs_), gemm_->nr);
  const std::span<const float> filter(filter_.get(), positions_ * filter_stride_);
  for (std::int64_t column = 0; column < outputs_; column += width) {
    const std::int64_t columns = std::min(width, outputs_ - column);
    const std::int64_t start = position * filter_stride_ + column * inputs_;
    gemm_->run({.rows = block.tiles,
                .columns = columns,
                .a = block.transformed + position * transformed_stride_,
                .row_offsets = row_offsets_.data(),
                .segments = {&segment, 1},
                .b = &filter[start],
                .panel_stride = inputs_ * gemm_->nr,
                .c = block.products + position * products_stride_ + column,
                .c_stride = outputs_,
                .upcoming = block_after(filter, start, round_up(columns, gemm_->nr) * inputs_)});
  }
}

bool WinogradConvolution::transform_output(const Block& block, std::int64_t tile,
                                           const Buffers& buffers) const {
  const Corner corner = corner_of(block.first_tile + tile);
  const std::int64_t height = window_.rows.output;
  const std::int64_t width = window_.columns.output;
  const std::int64_t offset =
      ((corner.image * height + corner.row) * width + corner.column) * outputs_;
  const WinogradOutputArgs args{
      .products = block.products + tile * outputs_,
      .stride = products_stride_,
      .channels = outputs_,
      .rows = std::min<std::int64_t>(kernel_->size, height - corner.row),
      .columns = std::min<std::int64_t>(kernel_->size, width - corner.column),
      .output = buffers.output<float>() + offset,
      .row_stride = width * outputs_,
      .epilogue = tail_.epilogue(buffers, 0, offset)};
  const bool finite = kernel_->output(args);
  tail_.activate(args.output, args.rows, args.columns * outputs_, args.row_stride);
  return finite;
}

}  // namespace assay::optimized::f32
