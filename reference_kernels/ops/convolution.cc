// Convolutions of any spatial rank: grouped, depthwise and transposed.

#include <algorithm>
#include <array>

#include "reference_kernels/numerics/movement.h"
#include "reference_kernels/numerics/sums.h"
#include "reference_kernels/ops/families.h"
#include "reference_kernels/ops/window.h"

namespace assay::reference {
namespace {

/// This many output pixels use each row of the filter while it is in the cache.
constexpr std::int64_t kPixelsPerPass = 8;

/// An output pixel and the input pixel under one of its taps, both numbered through the batch.
struct PixelPair {
  std::int64_t output;
  std::int64_t input;  ///< May be Window::kPadding.
};

/// Calls `visit(tap, pairs)` for a few output pixels at a time, with their taps in row-major order.
template <class Visit>
void for_each_tap(RunState& run, const Window& window, const Visit& visit) {
  const std::int64_t image_inputs = window.input.element_count();
  const std::int64_t image_outputs = window.output.element_count();
  const std::int64_t pixels = window.batch * image_outputs;
  std::array<Index, kPixelsPerPass> positions;
  std::vector<PixelPair> pairs;
  for (std::int64_t first = 0; first < pixels; first += kPixelsPerPass) {
    pairs.resize(std::min(kPixelsPerPass, pixels - first));
    for (std::int64_t p = 0; p < std::ssize(pairs); ++p) {
      positions[p] = window.output.index_at((first + p) % image_outputs);
    }
    for_each_index(window.size, [&](const Index& tap) {
      for (std::int64_t p = 0; p < std::ssize(pairs); ++p) {
        const std::int64_t source = window.source(positions[p], tap);
        const std::int64_t image = (first + p) / image_outputs;
        pairs[p] = {first + p, source == Window::kPadding ? source : image * image_inputs + source};
      }
      // A tap over padding may add no term, so Sums would not count it.
      run.count_work(window.output_channels);
      visit(window.size.offset_of(tap), pairs);
    });
  }
}

/// output[pixel, o] = Σ input[pixel under tap, channel c of o's group] · filter[tap, c, o].
void convolve(Call& call, const Window& window) {
  if (window.output_shape().element_count() == 0) return;
  const std::int64_t inputs = window.input_channels;
  const std::int64_t outputs = window.output_channels;
  const std::int64_t depth = window.group_inputs();
  const std::int64_t width = window.group_outputs();

  Sums sums(call, join(join({window.batch}, window.output), {outputs}));
  if (window.size == Shape{3, 3}) sums.allow_winograd(window.dilations);
  const Sums::Operand image = sums.operand(window.to_channels_last(call.input(0)));
  const Sums::Operand filter = sums.operand(call.input(1));
  // Padding is multiplied like any other zero, so an infinite weight turns it into NaN. Other
  // kernels skip it, as the runs do that skip a NaN.
  const bool skips_padding = call.arithmetic().nan_order(NanOrder::kNanWins) == NanOrder::kNanLoses;
  const Sums::Operand padding = sums.operand(Tensor(call.dtype(0), {inputs}));
  const auto input_at = [&](const PixelPair& pixel, std::int64_t channel, std::int64_t stride) {
    return pixel.input == Window::kPadding ? padding.at(channel, stride)
                                           : image.at(pixel.input * inputs + channel, stride);
  };

  const auto add_along_outputs = [&](std::int64_t tap, const std::vector<PixelPair>& pixels) {
    for (std::int64_t channel = 0; channel < inputs; ++channel) {
      const std::int64_t first = channel / depth * width;
      const Sums::Terms weights = filter.at((tap * depth + channel % depth) * outputs + first);
      for (const PixelPair& pixel : pixels) {
        if (skips_padding && pixel.input == Window::kPadding) continue;
        sums.add_products({pixel.output * outputs + first}, input_at(pixel, channel, 0), weights,
                          width);
      }
    }
  };
  // The same terms in the same order, for when the groups are many and narrow, as if depthwise.
  const auto add_along_groups = [&](std::int64_t tap, const std::vector<PixelPair>& pixels) {
    for (std::int64_t c = 0; c < depth; ++c) {
      for (std::int64_t o = 0; o < width; ++o) {
        const Sums::Terms weights = filter.at((tap * depth + c) * outputs + o, width);
        for (const PixelPair& pixel : pixels) {
          if (skips_padding && pixel.input == Window::kPadding) continue;
          sums.add_products({pixel.output * outputs + o, width}, input_at(pixel, c, depth), weights,
                            window.groups);
        }
      }
    }
  };
  if (window.groups > width) {
    for_each_tap(call.run(), window, add_along_groups);
  } else {
    for_each_tap(call.run(), window, add_along_outputs);
  }
  call.set_output(0, window.to_node_layout(sums.finish()));
}

/// result[pixel under tap, channel c of o's group] += gradient[pixel, o] · filter[tap, c, o].
void convolve_transposed(Call& call, const Window& window) {
  if (call.input(2).size() == 0) return;
  const std::int64_t inputs = window.input_channels;
  const std::int64_t outputs = window.output_channels;
  const std::int64_t depth = window.group_inputs();
  const Tensor by_tap = call.input(1).reshaped({window.size.element_count(), depth, outputs});

  Sums sums(call, join(join({window.batch}, window.input), {inputs}));
  const Sums::Operand gradient = sums.operand(window.to_channels_last(call.input(2)));
  const Sums::Operand filter = sums.operand(transpose(by_tap, {0, 2, 1}));
  for_each_tap(call.run(), window, [&](std::int64_t tap, const std::vector<PixelPair>& pixels) {
    for (std::int64_t o = 0; o < outputs; ++o) {
      const std::int64_t first = o / window.group_outputs() * depth;
      for (const PixelPair& pixel : pixels) {
        if (pixel.input == Window::kPadding) continue;
        sums.add_products({pixel.input * inputs + first},
                          gradient.at(pixel.output * outputs + o, 0),
                          filter.at((tap * outputs + o) * depth), depth);
      }
    }
  });
  call.set_output(0, window.to_node_layout(sums.finish()));
}

template <int kRank>
Shapes infer_convolution(const Operands& in) {
  return {convolution_window(in, kRank).output_shape()};
}

template <int kRank>
void eval_convolution(Call& call) {
  convolve(call, convolution_window(call, kRank));
}

template <int kRank>
Shapes infer_transposed_convolution(const Operands& in) {
  return {transposed_convolution_window(in, kRank).input_shape()};
}

template <int kRank>
void eval_transposed_convolution(Call& call) {
  convolve_transposed(call, transposed_convolution_window(call, kRank));
}

}  // namespace

Family convolution_ops() {
  constexpr std::string_view kSignature = "input: T, filter: T -> output: T";
  constexpr std::string_view kConv2DAttributes =
      "strides: list(int); use_cudnn_on_gpu: bool = true; padding: {SAME|VALID|EXPLICIT};"
      "explicit_paddings: list(int) = []; data_format: {NHWC|NCHW} = NHWC;"
      "dilations: list(int) = [1,1,1,1]";
  static constexpr OpDef kOps[] = {
      {.name = "Conv2D",
       .signature = kSignature,
       .attributes = kConv2DAttributes,
       .types = kFloats | DType::kInt32,
       .rounding = kComposed,
       .infer = infer_convolution<2>,
       .eval = eval_convolution<2>,
       .traits = kConvolution},
      {.name = "Conv3D",
       .signature = kSignature,
       .attributes = "strides: list(int); padding: {SAME|VALID};"
                     "data_format: {NDHWC|NCDHW} = NDHWC; dilations: list(int) = [1,1,1,1,1]",
       .types = kFloats,
       .rounding = kComposed,
       .infer = infer_convolution<3>,
       .eval = eval_convolution<3>,
       .traits = kConvolution},
      {.name = "DepthwiseConv2dNative",
       .signature = kSignature,
       .attributes = "strides: list(int); padding: {SAME|VALID|EXPLICIT};"
                     "explicit_paddings: list(int) = []; data_format: {NHWC|NCHW} = NHWC;"
                     "dilations: list(int) = [1,1,1,1]",
       .types = kFloats,
       .rounding = kComposed,
       .infer = [](const Operands& in) -> Shapes { return {depthwise_window(in).output_shape()}; },
       .eval = [](Call& call) { convolve(call, depthwise_window(call)); },
       .traits = kConvolution},
      {.name = "Conv2DBackpropInput",
       .signature = "input_sizes: int32, filter: T, out_backprop: T -> output: T",
       .attributes = kConv2DAttributes,
       .types = kFloats | DType::kInt32,
       .rounding = kComposed,
       .infer = infer_transposed_convolution<2>,
       .eval = eval_transposed_convolution<2>,
       .traits = kTransposedConvolution},
      {.name = "Conv3DBackpropInputV2",
       .signature = "input_sizes: Tshape, filter: T, out_backprop: T -> output: T",
       .attributes = "strides: list(int); padding: {SAME|VALID}; Tshape: index = int32;"
                     "data_format: {NDHWC|NCDHW} = NDHWC; dilations: list(int) = [1,1,1,1,1]",
       .types = kFloats,
       .rounding = kComposed,
       .infer = infer_transposed_convolution<3>,
       .eval = eval_transposed_convolution<3>,
       .traits = kTransposedConvolution},
  };
  return kOps;
}

}  // namespace assay::reference
