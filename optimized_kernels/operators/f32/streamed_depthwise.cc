#include "optimized_kernels/operators/f32/streamed_depthwise.h"

#include <utility>

#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/operators/f32/operands.h"

namespace assay::optimized::f32 {
namespace {

const Step& part_of(const Step& step, int index) {
  return std::get<Parts>(step.detail).steps[index];
}

/// The buffers of a part whose input 0 is not among the step's, and which would be at `position`.
Buffers buffers_from(const Buffers& buffers, std::size_t position) {
  return {buffers.inputs.subspan(position), buffers.outputs, buffers.scratch};
}

}  // namespace

bool can_project(const Step& step) {
  if (step.op != "Conv2D" || !has_float_operands(step) || !step.input(1).constant ||
      step.input(1).shape.first(2) != Shape{1, 1}) {
    return false;
  }
  const std::optional<ImageWindow> window = image_window(step);
  return window && is_pointwise(*window);
}

bool can_stream(const Step& convolution, const Step& depthwise, Isa isa) {
  if (convolution.op != "Conv2D" || depthwise.op != "DepthwiseConv2dNative" ||
      !has_float_operands(convolution) ||
      std::holds_alternative<WinogradAllowed>(convolution.detail) || convolution.fusion.residual ||
      !convolution.input(1).constant || !depthwise.input(1).constant ||
      depthwise.input(1).shape[3] != 1) {
    return false;
  }
  const std::optional<ImageWindow> window = image_window(depthwise);
  return window && image_window(convolution) &&
         find_depthwise_kernel(isa, *window, depthwise.output().shape[3]) != nullptr;
}

StreamedDepthwise::StreamedDepthwise(const Step& step, const Target& target, Operator& owner)
    : window_(image_window(part_of(step, 1)).value()),
      convolution_(part_of(step, 0), target, owner),
      depthwise_(part_of(step, 1), target, window_, owner),
      convolution_inputs_(part_of(step, 0).inputs.size()),
      depthwise_inputs_(part_of(step, 1).inputs.size()),
      channels_(part_of(step, 1).output().shape[3]),
      output_channels_(step.output().shape[3]),
      row_size_(window_.columns.input * channels_),
      image_bands_(divide_up(window_.rows.output, depthwise_.band_rows())),
      bands_(step.output().shape[0] * image_bands_),
      threads_(target.threads),
      rings_offset_(owner.reserve<float>(threads_ * depthwise_.rows_read() * row_size_)),
      states_offset_(owner.reserve<std::uint8_t>(threads_ * std::int64_t{sizeof(Ring)})) {
  std::vector<int> filters = {1, static_cast<int>(convolution_inputs_)};
  if (std::get<Parts>(step.detail).steps.size() > 2) {
    const std::span<const std::byte> first_weights = owner.first_weights;
    projection_.emplace(part_of(step, 2), target, owner);
    owner.first_weights = first_weights;
    filters.push_back(static_cast<int>(convolution_inputs_ + depthwise_inputs_ - 1));
    bands_offset_ = owner.reserve<float>(threads_ * depthwise_.band_rows() *
                                         window_.columns.output * channels_);
  }
  owner.packed_inputs = filters;
  owner.in_place = {};
}

void StreamedDepthwise::operator()(const Buffers& buffers) const {
  const float* source = convolution_.padded_image(buffers);
  const auto ring_of = [&](int share) -> Ring& {
    return buffers.scratch_at<Ring>(states_offset_)[share];
  };
  for (int share = 0; share < threads_; ++share) {
    ring_of(share) = {
        buffers.scratch_at<float>(rings_offset_) + share * depthwise_.rows_read() * row_size_,
        projection_ ? buffers.scratch_at<float>(bands_offset_) +
                          share * depthwise_.band_rows() * window_.columns.output * channels_
                    : nullptr};
  }
  const std::int64_t pieces = std::min<std::int64_t>(bands_, threads_ * kPiecesPerThread);
  parallel_for_shares(threads_, pieces, bands_ * row_size_, [&](std::int64_t piece, int share) {
    run_bands(part_start(bands_, pieces, piece), part_start(bands_, pieces, piece + 1), source,
              ring_of(share), buffers);
  });
}

void StreamedDepthwise::run_bands(std::int64_t begin, std::int64_t end, const float* source,
                                  Ring& ring, const Buffers& buffers) const {
  const SlidingAxis& y = window_.rows;
  const std::int64_t width = window_.columns.input;
  const int ring_rows = depthwise_.rows_read();
  const Buffers second = buffers_from(buffers, convolution_inputs_ - 1);
  const Buffers third = buffers_from(second, depthwise_inputs_ - 1);
  std::int64_t& next = ring.next_row;
  if (std::exchange(ring.next_band, end) != begin) next = 0;
  for (std::int64_t band = begin; band < end; ++band) {
    const std::int64_t image = band / image_bands_;
    const std::int64_t row = band % image_bands_ * depthwise_.band_rows();
    const std::int64_t top = row * y.stride - y.padding;
    next = std::max(row == 0 ? 0 : next, top);
    for (; next < std::min(top + ring_rows, y.input); ++next) {
      const std::int64_t pixel = (image * y.input + next) * width;
      convolution_.product().run_rows(
          {source, pixel, pixel, width, ring.start + next % ring_rows * row_size_}, buffers);
    }
    depthwise_.run_band(image, row, {ring.start, ring_rows, channels_}, second, ring.band);
    if (!projection_) continue;
    const std::int64_t pixel = (image * y.output + row) * window_.columns.output;
    const std::int64_t pixels =
        std::min<std::int64_t>(depthwise_.band_rows(), y.output - row) * window_.columns.output;
    projection_->product().run_rows(
        {ring.band, 0, pixel, pixels, buffers.output<float>() + pixel * output_channels_}, third);
  }
}

SlicedDepthwise::SlicedDepthwise(const Step& step, const Target& target, Operator& owner)
    : window_(image_window(part_of(step, 1)).value()),
      convolution_(part_of(step, 0), target, owner, false, kSliceChannels),
      depthwise_(part_of(step, 1), target, window_, owner),
      convolution_inputs_(part_of(step, 0).inputs.size()),
      images_(step.output().shape[0]),
      threads_(target.threads) {
  const MatrixProduct& product = convolution_.product();
  for (std::int64_t slice = 0; slice < product.column_blocks(); ++slice) {
    const std::int64_t channels = product.first_column(slice + 1) - product.first_column(slice);
    slice_size_ =
        std::max(slice_size_, window_.rows.input * window_.columns.input * round_up(channels, 16));
  }
  slices_offset_ = owner.reserve<float>(threads_ * slice_size_);
  owner.packed_inputs = {1, static_cast<int>(convolution_inputs_)};
}

void SlicedDepthwise::operator()(const Buffers& buffers) const {
  const float* source = convolution_.padded_image(buffers);
  const MatrixProduct& product = convolution_.product();
  const Buffers second = buffers_from(buffers, convolution_inputs_ - 1);
  const std::int64_t pixels = window_.rows.input * window_.columns.input;
  const auto run_slice = [&](std::int64_t index, int share) {
    const std::int64_t image = index % images_;
    const std::int64_t slice = index / images_;
    const std::int64_t first = product.first_column(slice);
    float* between = buffers.scratch_at<float>(slices_offset_) + share * slice_size_;
    product.run_slice({source, image * pixels, image * pixels, pixels, between}, slice, buffers);
    for (std::int64_t row = 0; row < window_.rows.output; row += depthwise_.band_rows()) {
      depthwise_.run_band(
          image, row, {between, window_.rows.input, product.first_column(slice + 1) - first, first},
          second);
    }
  };
  parallel_for_shares(threads_, images_ * product.column_blocks(), slice_size_ * 4, run_slice);
}

}  // namespace assay::optimized::f32
