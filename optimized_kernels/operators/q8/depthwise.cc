#include "optimized_kernels/operators/q8/depthwise.h"

#include <algorithm>
#include <cstring>

#include "graph/convert.h"

namespace assay::optimized::q8 {
namespace {

std::vector<std::int32_t> centered_weights(const Step& step) {
  std::vector<std::int32_t> weights = to_vector<std::int32_t>(step.input(1).constant.value());
  for (std::int32_t& weight : weights) weight -= layer_of(step).weights.zero_point;
  return weights;
}

const DepthwiseKernel& choose_kernel(const Step& step, Isa isa, const ImageWindow& window) {
  const auto [lowest, highest] = std::ranges::minmax(centered_weights(step));
  const int weight_size = lowest >= INT8_MIN && highest <= INT8_MAX ? 1 : 2;
  return *std::ranges::find_if(layer_kernels(isa).depthwise, [&](const DepthwiseKernel& kernel) {
    const bool is_its_square = window.rows.taps == kernel.size &&
                               window.columns.taps == kernel.size &&
                               window.rows.stride == kernel.stride && window.rows.dilation == 1;
    return kernel.weight_size >= weight_size && (kernel.size == 0 || is_its_square);
  });
}

template <class T>
void put(std::uint8_t* array, std::int64_t index, T value) {
  std::memcpy(array + index * sizeof value, &value, sizeof value);
}

}  // namespace

Depthwise::Depthwise(const Step& step, Isa isa)
    : window_(layer_window(step)),
      channels_(step.output().shape[3]),
      kernel_(choose_kernel(step, isa, window_)),
      staging_(kernel_.form, layer_of(step).input, window_, step.input(0).shape[3],
               Staging::Flat{channels_ / step.input(0).shape[3]}),
      narrowing_(narrowing_to(layer_of(step).output)),
      period_(choose_period()) {
  for_each_index({window_.rows.taps, window_.columns.taps}, [&](const Index& tap) {
    taps_.push_back(
        static_cast<std::int32_t>(tap[0] * window_.rows.dilation * staging_.row_stride() +
                                  staging_.column_offset(tap[1] * window_.columns.dilation)));
  });
  pack(step);
}

/// More pixels in a period leave less of its last strip unused, but need more weights.
std::int64_t Depthwise::choose_period() const {
  constexpr std::int64_t kRowsPerLoad = 3;  // A strip's weights take about as long to fetch.
  const std::int64_t width = window_.columns.output;
  const auto cost = [&](std::int64_t pixels) {
    const std::int64_t strips = divide_up(pixels * channels_, kernel_.strip_width);
    const std::int64_t row =
        width / pixels * strips + divide_up(width % pixels * channels_, kernel_.strip_width);
    return row * std::min(window_.rows.output, best_band_rows()) + kRowsPerLoad * strips;
  };
  std::int64_t best = 1;
  for (std::int64_t pixels = 2; pixels <= std::min<std::int64_t>(width, kernel_.strip_width);
       ++pixels) {
    if (cost(pixels) < cost(best)) best = pixels;
  }
  return best * channels_;
}

void Depthwise::pack(const Step& step) {
  const QuantizedLayer& layer = layer_of(step);
  const std::vector<std::int32_t> weights = centered_weights(step);
  const int width = kernel_.strip_width;
  const int group = kernel_.group;
  const std::int64_t taps = std::ssize(taps_);
  const std::int64_t run = kernel_.size > 0 ? kernel_.size : taps;  // Each run starts a group.
  const std::int64_t slots = taps / run * round_up(run, group);
  const std::int64_t strip_bytes = width * (8 + slots * kernel_.weight_size);
  const std::int64_t zero_point =
      signed_zero_point(layer.input) + (kernel_.form.is_signed ? 0 : 128);

  packed_bytes_ = divide_up(period_, width) * strip_bytes;
  packed_ = allocate_zeros<std::uint8_t>(packed_bytes_);
  for (std::int64_t column = 0; column < round_up(period_, width); ++column) {
    std::uint8_t* strip = packed_.get() + column / width * strip_bytes;
    const int position = strip_position(static_cast<int>(column % width), width);
    const std::int64_t channel = column % channels_;
    std::int64_t start = layer.bias[channel];
    for (std::int64_t t = 0; t < taps; ++t) {
      const std::int32_t weight = weights[t * channels_ + channel];
      const std::int64_t slot = t / run * round_up(run, group) + t % run;
      const std::int64_t index = (slot / group * width + position) * group + slot % group;
      if (kernel_.weight_size == 1) {
        put(strip + 8 * width, index, static_cast<std::int8_t>(weight));
      } else {
        put(strip + 8 * width, index, static_cast<std::int16_t>(weight));
      }
      start -= weight * zero_point;
    }
    put(strip, position, static_cast<std::int32_t>(start));
    put(strip, width + position, layer.multipliers[channel]);
  }
}

std::int64_t Depthwise::best_band_rows() const {
  // A band should stay in L1, but each spreads the rows that it shares with the next again.
  constexpr std::int64_t kBandBytes = 32 << 10;
  return std::max(kBandBytes / (staging_.row_stride() * window_.rows.stride),
                  4 * staging_.rows_read(1) / (window_.rows.stride * window_.rows.stride) + 2);
}

std::span<const std::byte> Depthwise::weights() const {
  return std::as_bytes(std::span(packed_.get(), packed_bytes_));
}

void Depthwise::run(const std::uint8_t* staged, std::int64_t rows, std::uint8_t* y) const {
  kernel_.run({.rows = rows,
               .columns = window_.columns.output * channels_,
               .period = period_,
               .x = staged,
               .row_step = window_.rows.stride * staging_.row_stride(),
               .taps = taps_.data(),
               .tap_count = std::ssize(taps_),
               .strips = packed_.get(),
               .y = y,
               .narrowing = narrowing_});
}

}  // namespace assay::optimized::q8
