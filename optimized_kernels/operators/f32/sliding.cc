// Depthwise convolutions and pools: windows that treat each channel apart.

#include <cmath>

#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/operators/f32/fused_tail.h"
#include "optimized_kernels/operators/f32/operands.h"
#include "optimized_kernels/operators/f32/tiled_depthwise.h"
#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/geometry.h"
#include "optimized_kernels/operators/movement/strided_copy.h"

namespace assay::optimized::f32 {
namespace {

/// Runs a window micro-kernel on each row of the output.
class SlidingWindow {
 public:
  SlidingWindow(const Step& step, const Target& target, const ImageWindow& window,
                WindowFunction kernel)
      : window_(window),
        batch_(step.output().shape[0]),
        channels_(step.output().shape[3]),
        kernel_(kernel),
        tail_(step.fusion, target),
        threads_(target.threads) {}

  void operator()(const float* images, const float* weights, const Buffers& buffers) const {
    parallel_for(threads_, batch_ * window_.rows.output, window_.columns.output * channels_ * 2,
                 [&](std::int64_t begin, std::int64_t end) {
                   for (std::int64_t row = begin; row < end; ++row) {
                     run_row(row, images, weights, buffers);
                   }
                 });
  }

 private:
  void run_row(std::int64_t row, const float* images, const float* weights,
               const Buffers& buffers) const {
    const SlidingAxis& y = window_.rows;
    const SlidingAxis& x = window_.columns;
    const std::int64_t top = row % y.output * y.stride - y.padding;
    const std::int64_t first =
        std::min(y.taps, divide_up(std::max<std::int64_t>(0, -top), y.dilation));
    const std::int64_t end = std::clamp(divide_up(y.input - top, y.dilation), first, y.taps);
    const std::int64_t input_row = first == end ? 0 : top + first * y.dilation;
    const std::int64_t offset = row * x.output * channels_;
    kernel_({.input = images + (row / y.output * y.input + input_row) * x.input * channels_,
             .rows = end - first,
             .row_stride = y.dilation * x.input * channels_,
             .input_width = x.input,
             .channels = channels_,
             .window_width = x.taps,
             .stride = x.stride,
             .dilation = x.dilation,
             .padding = x.padding,
             .weights = weights ? weights + first * x.taps * channels_ : nullptr,
             .output = buffers.output<float>() + offset,
             .output_width = x.output,
             .epilogue = tail_.epilogue(buffers, 0, offset)});
    tail_.activate(buffers.output<float>() + offset, x.output, channels_, channels_);
  }

  ImageWindow window_;
  std::int64_t batch_;
  std::int64_t channels_;
  WindowFunction kernel_;
  FusedTail tail_;
  int threads_;
};

std::optional<Operator> make_depthwise(const Step& step, const Target& widest) {
  std::optional<ImageWindow> window = image_window(step);
  if (!window) return std::nullopt;
  const Target target = widest.narrowed_to(step.output().shape[3]);
  Operator op;
  Shape image = step.input(0).shape;

  const bool tiled = find_depthwise_kernel(target.isa, *window, step.output().shape[3]) != nullptr;

  // The general micro-kernel skips the padding, but an infinite weight must turn its zeros into
  // NaN.
  std::optional<PaddingCopy> pad;
  std::size_t padded_at = 0;
  if (const Shape padded = window->padded(image);
      !tiled && padded != image && !is_finite_constant(step.input(1))) {
    pad.emplace(target, DType::kFloat32, image, window->corner(), padded);
    padded_at = op.reserve<float>(padded.element_count());
    image = padded;
    window->rows.input = padded[1];
    window->columns.input = padded[2];
    window->rows.padding = window->columns.padding = 0;
  }

  // With each channel of the image repeated, the filter as it lies is one of multiplier 1.
  std::optional<StridedCopy> repeat;
  std::size_t repeated_at = 0;
  if (const Shape repeated = {image.element_count(), step.input(1).shape[3]}; repeated[1] > 1) {
    repeat.emplace(target, DType::kFloat32, repeated, View{{1, 0}}, View{repeated.strides()});
    repeated_at = op.reserve<float>(repeated.element_count());
  }

  std::function<void(const float*, const Buffers&)> convolve;
  if (tiled) {
    convolve = TiledDepthwise(step, target, *window, op);
  } else {
    convolve =
        [slide = SlidingWindow(step, target, *window, window_kernels(target.isa).any_depthwise)](
            const float* x, const Buffers& buffers) { slide(x, buffers.input<float>(1), buffers); };
  }
  op.run = [=](const Buffers& buffers) {
    const float* x = buffers.input<float>(0);
    if (pad) {
      (*pad)(x, nullptr, buffers.scratch_at<float>(padded_at));
      x = buffers.scratch_at<float>(padded_at);
    }
    if (repeat) {
      (*repeat)(x, buffers.scratch_at<float>(repeated_at));
      x = buffers.scratch_at<float>(repeated_at);
    }
    convolve(x, buffers);
  };
  return op;
}

template <WindowFunction WindowKernels::*kKernel>
std::optional<Operator> make_pool(const Step& step, const Target& target) {
  const std::optional<ImageWindow> window = image_window(step);
  if (!window) return std::nullopt;
  return Operator{
      .run = [slide = SlidingWindow(step, target, *window, window_kernels(target.isa).*kKernel)](
                 const Buffers& buffers) { slide(buffers.input<float>(0), nullptr, buffers); }};
}

/// A window of 2×2 inside the image takes the larger of two whole rows, and then of two pixels.
std::optional<Operator> make_max_pool(const Step& step, const Target& target) {
  const std::optional<ImageWindow> window = image_window(step);
  const Shape& image = step.input(0).shape;
  if (!window || window->rows.taps != 2 || window->columns.taps != 2 ||
      window->padded(image) != image) {
    return make_pool<&WindowKernels::max_pool>(step, target);
  }
  const SlidingAxis y = window->rows, x = window->columns;
  const std::int64_t channels = image[3], row_size = x.input * channels;
  const std::int64_t rows = image[0] * y.output;
  const auto shares = static_cast<int>(std::min<std::int64_t>(target.threads, rows));
  const BinaryFunction down = elementwise_kernels(target.isa).binary[Binary::kMax];
  const BinaryFunction across =
      elementwise_kernels(target.narrowed_to(channels).isa).binary[Binary::kMax];
  Operator op;
  op.run = [=, room = op.reserve<float>(shares * row_size)](const Buffers& buffers) {
    parallel_for_shares(shares, rows, 2 * row_size, [&](std::int64_t row, int share) {
      const float* top = buffers.input<float>(0) +
                         (row / y.output * y.input + row % y.output * y.stride) * row_size;
      float* larger = buffers.scratch_at<float>(room) + share * row_size;
      down({1, row_size, {top}, {top + row_size}, larger});
      across({x.output,
              channels,
              {larger, x.stride * channels},
              {larger + channels, x.stride * channels},
              buffers.output<float>() + row * x.output * channels});
    });
  };
  return op;
}

constexpr OperatorDef kSlidingOperators[] = {
    {.op = "AvgPool",
     .types = DType::kFloat32,
     .make = make_pool<&WindowKernels::average_pool>,
     .needs_channels_last = true},
    {.op = "DepthwiseConv2dNative",
     .types = DType::kFloat32,
     .make = make_depthwise,
     .needs_channels_last = true,
     .has_epilogue = true},
    {.op = "MaxPool", .types = DType::kFloat32, .make = make_max_pool, .needs_channels_last = true},
};

}  // namespace

OperatorFamily sliding_operators() { return kSlidingOperators; }

}  // namespace assay::optimized::f32
