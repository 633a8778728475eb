#include <algorithm>
#include <cmath>

#include "optimized_kernels/microkernels/f32/window.h"
#include "optimized_kernels/microkernels/f32/winograd.h"
#include "optimized_kernels/tests/kernel_tester.h"

namespace assay::optimized::f32 {
namespace {

using std::int64_t;

double depthwise_value(const DepthwiseKernel& kernel, const DepthwiseArgs& args, int lanes,
                       const GuardedFloats& filter, int64_t offset) {
  const int64_t channel = offset % args.output_stride;
  const int64_t pixel = offset / args.output_stride;
  const int taps = kernel.size * kernel.size;
  // Where the last vector overlaps the one before, its weights are the ones that count.
  const bool in_last = channel >= args.channels - lanes;
  const int64_t first_weight = in_last
                                   ? filter.size() - (taps - 1) * lanes + channel - args.channels
                                   : channel / lanes * taps * lanes + channel % lanes;
  double sum = 0;
  for (int tap = 0; tap < taps; ++tap) {
    const float* row = args.rows[pixel / args.output_width * kernel.stride + tap / kernel.size];
    const int64_t column =
        pixel % args.output_width * kernel.stride - args.padding + tap % kernel.size;
    const bool inside = column >= 0 && column < args.input_width;
    sum +=
        (inside ? row[column * args.channels + channel] : 0.0) * filter[first_weight + tap * lanes];
  }
  return apply_epilogue(sum, args.epilogue, channel, offset);
}

/// Rounds to nine binary places, so that a sum of up to 32 products is exact in any order.
void coarsen(const GuardedFloats& values) {
  for (int64_t i = 0; i < values.size(); ++i) values[i] = std::round(values[i] * 0x1p9F) * 0x1p-9F;
}

TEST_P(Microkernel, Depthwise) {
  const int lanes = window_kernels(isa()).lanes;
  int variant = 0;
  for (const DepthwiseKernel& kernel : window_kernels(isa()).depthwise) {
    const int paddings = kernel.size / 2 + 1;
    for (int64_t width = 1; width <= 22 + kernel.least_width; ++width) {
      for (int form = 0; form < paddings * paddings * kernel.rows; ++form, ++variant) {
        const int both = form / kernel.rows;
        DepthwiseArgs args{.input_width = (width - 1) * kernel.stride + kernel.size -
                                          both % paddings - both / paddings,
                           .channels = lanes + variant % (lanes + 3),
                           .padding = both % paddings,
                           .output_rows = 1 + form % kernel.rows,
                           .output_width = width};
        args.output_stride = args.channels + variant % 2;
        const int64_t rows = (args.output_rows - 1) * kernel.stride + kernel.size;
        const int64_t vectors = (args.channels + lanes - 1) / lanes;
        const GuardedFloats input = floats(rows * args.input_width * args.channels);
        const GuardedFloats filter = floats(vectors * lanes * kernel.size * kernel.size);
        const GuardedFloats output =
            floats((args.output_rows * width - 1) * args.output_stride + args.channels);
        const GuardedFloats bias = floats(args.channels);
        const GuardedFloats residual = floats(output.size());
        for (const GuardedFloats& values : {input, filter, bias, residual}) coarsen(values);
        if (variant % 5 == 0) input.add_specials();
        if (variant % 13 == 0) filter.add_specials();
        for (int row = 0; row < rows; ++row) args.rows[row] = &input[row * input.size() / rows];
        args.weights = filter.data();
        args.output = output.data();
        args.epilogue = choose_epilogue(variant / 3, bias, residual);

        const std::vector<float> before = output.copy();
        kernel.run(args);

        for (int64_t offset = 0; offset < output.size(); ++offset) {
          const bool is_between = offset % args.output_stride >= args.channels;
          const double expected =
              is_between ? before[offset] : depthwise_value(kernel, args, lanes, filter, offset);
          ASSERT_TRUE(is_close(output[offset], expected, 0))
              << "size " << kernel.size << ", stride " << kernel.stride << ", " << args.channels
              << " channels, " << width << " outputs, at " << offset;
        }
      }
    }
  }
}

/// The transform of the filter that is 1 at `tap` and 0 elsewhere, along one axis.
double transformed_tap(const WinogradKernel& kernel, int64_t position, int tap) {
  if (position == std::ssize(kernel.points)) return tap == 2 ? 1 : 0;
  const double point = kernel.points[position];
  double value = std::pow(point, tap);
  for (const double other : kernel.points) value /= other == point ? 1 : point - other;
  return value;
}

TEST_P(Microkernel, WinogradWithAFilterOfOneTapShiftsTheTile) {
  for (const WinogradKernel& kernel : winograd_kernels(isa()).by_size) {
    const int side = kernel.size + 2;
    for (int variant = 0; variant < 48; ++variant) {
      const int64_t channels =
          winograd_kernels(isa()).lanes + variant % (winograd_kernels(isa()).lanes + 3);
      const int64_t stride = channels + variant % 2;
      const int64_t rows = 1 + variant % kernel.size;
      const int64_t columns = 1 + variant / 4 % kernel.size;
      const int down = variant % 3;
      const int across = variant / 3 % 3;
      const GuardedFloats tile = floats(kernel.positions() * channels);
      const GuardedFloats transformed = floats((kernel.positions() - 1) * stride + channels);
      const GuardedFloats output = floats(rows * columns * channels);
      const GuardedFloats bias = floats(channels);
      const GuardedFloats residual = floats(output.size());
      const Epilogue epilogue = choose_epilogue(variant / 3, bias, residual);
      std::vector<const float*> pixels(kernel.positions());
      for (int i = 0; i < kernel.positions(); ++i) pixels[i] = &tile[i * channels];
      const auto convolve = [&] {
        kernel.input({pixels.data(), channels, transformed.data(), stride});
        for (int64_t i = 0; i < transformed.size(); ++i) {
          transformed[i] *= static_cast<float>(transformed_tap(kernel, i / stride / side, down) *
                                               transformed_tap(kernel, i / stride % side, across));
        }
        return kernel.output({transformed.data(), stride, channels, rows, columns, output.data(),
                              columns * channels, epilogue});
      };

      ASSERT_TRUE(convolve());
      for (int64_t offset = 0; offset < output.size(); ++offset) {
        const int64_t pixel = offset / channels;
        const float* source = pixels[(pixel / columns + down) * side + pixel % columns + across];
        const double expected =
            apply_epilogue(source[offset % channels], epilogue, offset % channels, offset);
        ASSERT_TRUE(is_close(output[offset], expected, 64 * kEpsilon))
            << "F(" << kernel.size << ",3), variant " << variant << ", at " << offset;
      }
      // Even a clamp, which makes the outputs finite, must not hide this.
      tile[(down * side + across) * channels + variant % channels] = variant % 2 ? kNan : kInfinity;
      ASSERT_FALSE(convolve());
    }
  }
}

}  // namespace
}  // namespace assay::optimized::f32
