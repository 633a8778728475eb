#include <algorithm>
#include <cmath>
#include <cstring>

#include "optimized_kernels/cpu/memory.h"
#include "optimized_kernels/microkernels/q8/layer_kernels.h"
#include "optimized_kernels/tests/kernel_tester.h"

namespace assay::optimized::q8 {
namespace {

constexpr Narrowing kNarrowings[] = {{}, {-100, -100, 90, 0}, {7, -20, 127, kSignBit}};

int narrowed(std::int32_t sum, float scale, Narrowing to) {
  const double level = std::nearbyint(static_cast<float>(sum) * scale) + to.zero_point;
  return (static_cast<int>(std::clamp<double>(level, to.lowest, to.highest)) & 0xff) ^ to.flip;
}

int staged_value(const StagedForm& form, std::uint8_t byte) {
  return form.is_signed ? static_cast<std::int8_t>(byte) : byte;
}

/// Some give ties, and some saturate 8 bits and 16.
float some_scale(std::int64_t index) {
  constexpr float kScales[] = {0.0013F, 0x1p-9F, 0.0004F, 0.5F, 0.0071F, 0.002F, 3};
  return kScales[index % std::size(kScales)];
}

struct ProductCase {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  int variant = 0;
  bool is_extreme = false;  ///< Every product has the largest magnitude.
  bool is_paired = false;
};

void check_product(const KernelVariant& variant, const ProductCase& test) {
  SCOPED_TRACE(testing::Message() << test.rows << "x" << test.columns << "x" << test.depth
                                  << ", variant " << test.variant);
  const LayerKernels& kernels = layer_kernels(variant.isa);
  const ProductKernel& kernel = kernels.product;
  const bool guard = variant.guard_end;
  const std::int64_t depth = round_up(test.depth, kernel.step_depth);
  const std::int64_t width = round_up(test.columns, kernel.column_unit);
  const std::int64_t padded_rows = test.rows + kMostTileRows;
  const int size = kernel.form.element_size;

  const GuardedArray<std::uint8_t> x(test.rows * depth, guard);
  const GuardedArray<std::uint8_t> b(test.depth * test.columns, guard);
  const bool is_turned = test.variant % 2 == 1;
  const auto b_at = [&](std::int64_t k, std::int64_t j) -> std::uint8_t& {
    return b[is_turned ? j * test.depth + k : k * test.columns + j];
  };
  for (std::int64_t n = 0; n < b.size(); ++n) {
    std::uint8_t& weight = b_at(n / test.columns, n % test.columns);
    if (test.is_extreme) weight = 0x80;
    if (test.is_paired && weight == 0x80 && n / test.columns % 4 >= 2) weight = 0x81;
  }
  if (test.is_extreme) std::fill_n(x.data(), x.size(), kernel.form.is_signed ? 0x80 : 0xff);

  const GuardedArray<std::uint8_t> a(x.size() * size, guard);
  kernel.form.stage({test.rows, depth, x.data(), depth, a.data(), depth * size, 0});
  const GuardedArray<std::int8_t> packed(depth * width, guard);
  std::fill_n(packed.data(), packed.size(), 0);
  kernel.pack({test.depth, test.columns, b.data(), is_turned ? 1 : test.columns,
               is_turned ? test.depth : 1, 0, packed.data(), 0, depth});

  const GuardedArray<ProductRow> rows(test.rows, guard);
  const GuardedArray<std::int32_t> steps(depth / kernel.step_depth, guard);
  const GuardedArray<std::int32_t> starts(width, guard);
  const GuardedArray<float> scales(width, guard);
  const GuardedArray<std::int32_t> terms(padded_rows * kernel.column_unit, guard);
  const GuardedArray<std::int32_t> sums(padded_rows * width, guard);
  const GuardedArray<std::uint8_t> workspace(padded_rows * depth, guard);
  const GuardedArray<std::uint8_t> c(test.rows * test.columns, guard);
  for (std::int64_t i = 0; i < test.rows; ++i) {
    rows[i] = {static_cast<int>(i * depth * size),
               static_cast<int>((test.rows - 1 - i) * test.columns)};
  }
  for (int step = 0; step < steps.size(); ++step) steps[step] = step * kernel.step_depth * size;
  for (std::int64_t i = 0; i < terms.size(); ++i) terms[i] %= 10000;
  for (std::int64_t j = 0; j < width; ++j) starts[j] %= 10000, scales[j] = some_scale(j);

  const bool has_terms = test.variant % 4 >= 2;
  const bool gives_sums = test.is_extreme || test.variant % 5 == 4;
  const Narrowing narrowing = kNarrowings[test.variant % 3];
  (test.is_paired ? kernels.paired_product : kernel.run)(
      {rows.data(), test.rows, steps.data(), steps.size(), test.columns, a.data(), packed.data(),
       starts.data(), scales.data(), has_terms ? terms.data() : nullptr, c.data(), narrowing,
       gives_sums ? sums.data() : nullptr, workspace.data()});

  std::int64_t wrong = 0;
  for (std::int64_t i = 0; i < test.rows; ++i) {
    for (std::int64_t j = 0; j < test.columns; ++j) {
      std::int32_t sum = starts[j] - (has_terms ? terms[i * kernel.column_unit] : 0);
      for (std::int64_t k = 0; k < test.depth; ++k) {
        sum += staged_value(kernel.form, x[i * depth + k]) * static_cast<std::int8_t>(b_at(k, j));
      }
      wrong += gives_sums ? sums[i * width + j] != sum
                          : c[rows[i].c + j] != narrowed(sum, scales[j], narrowing);
    }
  }
  EXPECT_EQ(wrong, 0);
}

TEST_P(Microkernel, QuantizedProductTakesEveryTile) {
  const LayerKernels& kernels = layer_kernels(isa());
  const int panel = kernels.product.panel_width;
  int variant = 0;
  const auto check = [&](std::int64_t rows, std::int64_t columns, std::int64_t depth) {
    check_product(GetParam(), {rows, columns, depth, variant});
    if (kernels.paired_product != nullptr) {
      check_product(GetParam(), {rows, columns, depth, variant, false, true});
    }
    ++variant;
  };
  for (int columns = 1; columns <= 2 * panel + 1; ++columns) check(1 + columns % 11, columns, 5);
  for (int rows = 1; rows <= 2 * kMostTileRows + 1; ++rows) {
    for (int columns = panel; columns > 0; columns -= kernels.product.column_unit)
      check(rows, columns, 4);
  }
  for (int depth = 1; depth <= 18; ++depth) check(3, 17, depth);
}

TEST_P(Microkernel, QuantizedProductOfOneLongRow) {
  int variant = 0;
  for (const int columns : {63, 64, 65, 128, 151}) {
    for (int depth = 1; depth <= 35; ++depth) {
      check_product(GetParam(), {1, columns, depth, variant++});
    }
  }
}

TEST_P(Microkernel, QuantizedProductIsExactAtTheExtremes) {
  const LayerKernels& kernels = layer_kernels(isa());
  check_product(GetParam(), {1, 129, 264, 0, true});
  check_product(GetParam(), {7, 17, 264, 0, true});
  if (kernels.paired_product != nullptr) check_product(GetParam(), {7, 17, 264, 0, true, true});
}

void check_depthwise(const KernelVariant& variant, const DepthwiseKernel& kernel, std::int64_t rows,
                     std::int64_t pixels, std::int64_t channels, int size,
                     bool is_extreme = false) {
  const int stride = std::max(kernel.stride, 1);
  const int width = kernel.strip_width;
  const std::int64_t taps = std::int64_t{size} * size;
  const std::int64_t columns = pixels * channels;
  const std::int64_t x_stride = (pixels + size - 1) * channels;
  const std::int64_t period = channels * std::min<std::int64_t>(pixels, 2);
  const std::int64_t run = kernel.size > 0 ? size : taps;
  const std::int64_t strip_bytes =
      width * (8 + taps / run * round_up(run, kernel.group) * kernel.weight_size);
  const bool guard = variant.guard_end;
  const GuardedArray<std::uint8_t> x(((rows - 1) * stride + size) * x_stride + width - 1, guard);
  const GuardedArray<std::int16_t> weights(taps * channels, guard);
  const GuardedArray<std::int32_t> offsets(taps, guard);
  const GuardedArray<std::uint8_t> strips(divide_up(period, width) * strip_bytes, guard);
  const GuardedArray<std::uint8_t> y(rows * columns, guard);
  const int limit = kernel.weight_size == 1 ? 128 : 255;
  for (std::int64_t i = 0; i < weights.size(); ++i) {
    weights[i] = static_cast<std::int16_t>(is_extreme ? -limit : weights[i] % limit);
  }
  if (is_extreme) std::fill_n(x.data(), x.size(), kernel.form.is_signed ? 0x80 : 0xff);
  for (int t = 0; t < taps; ++t)
    offsets[t] = static_cast<int>(t / size * x_stride + t % size * channels);
  // At the extremes, the start cancels all but a few units of the sum.
  const auto start_of = [&](std::int64_t channel) {
    return static_cast<int>(channel +
                            (is_extreme ? taps * limit * staged_value(kernel.form, x[0]) : -900));
  };
  const auto scale_of = [&](std::int64_t channel) { return is_extreme ? 1 : some_scale(channel); };

  std::fill_n(strips.data(), strips.size(), 0);
  for (std::int64_t j = 0; j < round_up(period, width); ++j) {
    std::uint8_t* strip = strips.data() + j / width * strip_bytes;
    const int position = strip_position(static_cast<int>(j % width), width);
    reinterpret_cast<std::int32_t*>(strip)[position] = start_of(j % channels);
    reinterpret_cast<float*>(strip)[width + position] = scale_of(j % channels);
    for (std::int64_t t = 0; t < taps; ++t) {
      const std::int64_t slot = t / run * round_up(run, kernel.group) + t % run;
      const std::int64_t index =
          (slot / kernel.group * width + position) * kernel.group + slot % kernel.group;
      std::memcpy(strip + 8 * width + index * kernel.weight_size,
                  &weights[t * channels + j % channels], kernel.weight_size);
    }
  }
  const Narrowing narrowing = kNarrowings[is_extreme ? 0 : channels % 3];
  kernel.run({rows, columns, period, x.data(), stride * x_stride, offsets.data(), taps,
              strips.data(), y.data(), narrowing});

  std::int64_t wrong = 0;
  for (std::int64_t n = 0; n < y.size(); ++n) {
    const std::int64_t channel = n % channels;
    const std::uint8_t* corner = x.data() + n / columns * stride * x_stride + n % columns;
    std::int32_t sum = start_of(channel);
    for (std::int64_t t = 0; t < taps; ++t) {
      sum += staged_value(kernel.form, corner[offsets[t]]) * weights[t * channels + channel];
    }
    wrong += y[n] != narrowed(sum, scale_of(channel), narrowing);
  }
  EXPECT_EQ(wrong, 0) << rows << " rows of " << pixels << "x" << channels << ", filter " << size
                      << ", stride " << stride;
}

TEST_P(Microkernel, QuantizedDepthwiseTakesEveryStrip) {
  for (const DepthwiseKernel& kernel : layer_kernels(isa()).depthwise) {
    for (int channels = 1; channels <= kernel.strip_width + 1; ++channels) {
      const int size = kernel.size > 0 ? kernel.size : 1 + channels % 4;
      check_depthwise(GetParam(), kernel, channels < 8 ? channels : 1, 1 + channels % 3, channels,
                      size);
    }
    check_depthwise(GetParam(), kernel, 2, 3, 24, kernel.size > 0 ? kernel.size : 7, true);
  }
}

TEST_P(Microkernel, StagingFlipsAndWidens) {
  const StagedForm& form = layer_kernels(isa()).product.form;
  for (int columns = 1; columns <= 200; columns += columns < 66 ? 1 : 31) {
    const auto from = guarded<std::uint8_t>(2 * columns);
    const auto to = guarded<std::uint8_t>((2 * columns + 1) * form.element_size);
    std::vector<std::uint8_t> expected = to.copy();
    for (int n = 0; n < from.size(); ++n) {
      std::uint8_t* element = &expected[(n + n / columns) * form.element_size];
      std::fill_n(element, form.element_size, 0);
      *element = from[n] ^ kSignBit;
    }
    form.stage(
        {2, columns, from.data(), columns, to.data(), (columns + 1) * form.element_size, kSignBit});
    EXPECT_EQ(to.copy(), expected) << columns;
  }
}

TEST_P(Microkernel, HybridRoundsToNearestAndScalesBack) {
  const HybridKernels& kernels = layer_kernels(isa()).hybrid;
  for (const std::int64_t size : sizes()) {
    const GuardedFloats x = floats(size);
    const GuardedFloats y = floats(size);
    const auto bytes = guarded<std::uint8_t>(size);
    const auto sums = guarded<std::int32_t>(size);
    const float step = kernels.quantize(x.data(), size, bytes.data());
    kernels.rescale(sums.data(), x.data(), step, size, y.data());
    float largest = 0;
    for (std::int64_t i = 0; i < size; ++i) {
      largest = std::max(largest, std::abs(x[i]));
      ASSERT_NEAR(static_cast<std::int8_t>(bytes[i]), x[i] / step, 0.5001);
      ASSERT_EQ(y[i], static_cast<float>(sums[i]) * (x[i] * step));
    }
    EXPECT_EQ(step, largest / 127);
    x[size / 2] = size % 2 == 0 ? kNan : -INFINITY;
    EXPECT_TRUE(std::isnan(kernels.quantize(x.data(), size, bytes.data())));
  }
}

}  // namespace
}  // namespace assay::optimized::q8
