// The 8-bit micro-kernels that have no weights, against their formulas.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "optimized_kernels/microkernels/q8/elementwise.h"
#include "optimized_kernels/microkernels/q8/reduce.h"
#include "optimized_kernels/microkernels/q8/resize.h"
#include "optimized_kernels/microkernels/transpose.h"
#include "optimized_kernels/tests/kernel_tester.h"

namespace assay::optimized::q8 {
namespace {

using std::int64_t;
using std::uint8_t;

/// Each size of a partial vector's pieces, and those around whole vectors of every width.
constexpr int64_t kByteCounts[] = {1,  2,  3,  4,  7,  8,  9,  15,  16,
                                   17, 31, 32, 33, 63, 64, 65, 128, 150};

constexpr Coding kSignedCoding{128, 100}, kUnsignedCoding{0, 200}, kClampedCoding{128, 90, 20, 230};

int steps_of(uint8_t stored, Coding coding) { return (stored ^ coding.flip) - coding.zero; }

uint8_t stored_at(double steps, Coding coding) {
  const double level = std::clamp<double>(steps + coding.zero, coding.lowest, coding.highest);
  return static_cast<uint8_t>(level) ^ coding.flip;
}

double pairwise_steps(Pairwise key, const PairwiseParameters& f, int a, int b) {
  const auto p = static_cast<float>(f.p), q = static_cast<float>(f.q);
  const float sum = static_cast<float>(a) * p + static_cast<float>(b) * q;
  const double exact = a * f.p + b * f.q;
  switch (key) {
    case Pairwise::kFixedSum:
      return std::floor(std::ldexp(exact, -f.shift) + 0.5);
    case Pairwise::kSum:
      return std::nearbyint(sum);
    case Pairwise::kSquaredSum:
      return std::nearbyint(sum * sum);
    case Pairwise::kProduct:
      return std::nearbyint(static_cast<float>(a * b) * p);
    case Pairwise::kSlowSum:
      return std::round(exact);
    case Pairwise::kSlowSquaredSum:
      return std::round(exact * exact);
    default:
      return key == Pairwise::kMaximum ? std::max(a, b) : std::min(a, b);
  }
}

TEST_P(Microkernel, BytePairs) {
  const auto with = [](double p, double q, int shift = 0) {
    return PairwiseParameters{kSignedCoding, kUnsignedCoding, kClampedCoding, p, q, shift};
  };
  const std::pair<Pairwise, PairwiseParameters> cases[] = {
      {Pairwise::kFixedSum, with(9001, 5003, 14)},
      {Pairwise::kFixedSum, with(32767, -32767, 1)},
      {Pairwise::kFixedSum, with(32767, 32767, 22)},
      {Pairwise::kSum, with(0.5, -0.37)},
      {Pairwise::kSum, with(1e6, 1e6)},
      {Pairwise::kSquaredSum, with(0.05, -0.04)},
      {Pairwise::kSquaredSum, with(63, 63)},
      {Pairwise::kProduct, with(0x1p-7, 0)},
      {Pairwise::kProduct, with(0x1p14, 0)},
      {Pairwise::kSlowSum, with(0.5, -0.37)},
      {Pairwise::kSlowSquaredSum, with(0.05, -0.04)},
      {Pairwise::kMaximum, {kSignedCoding, kSignedCoding, kSignedCoding}},
      {Pairwise::kMinimum, {kUnsignedCoding, kUnsignedCoding, kUnsignedCoding}},
  };
  for (const auto& [key, f] : cases) {
    for (const int64_t columns : kByteCounts) {
      for (const bool repeats : {false, true}) {
        const auto a = guarded<uint8_t>(2 * columns), y = guarded<uint8_t>(2 * columns);
        const auto b = guarded<uint8_t>(repeats ? 2 : columns);
        std::vector<uint8_t> expected;
        for (int64_t i = 0; i < a.size(); ++i) {
          const int second = steps_of(b[repeats ? i / columns : i % columns], f.b);
          expected.push_back(stored_at(pairwise_steps(key, f, steps_of(a[i], f.a), second), f.y));
        }
        for (const auto* to : {&y, &a}) {
          elementwise_kernels(isa()).pairwise[key](
              {2, columns, a.data(), b.data(), to->data(), columns, repeats ? 1 : 0, repeats}, f);
          ASSERT_EQ(to->copy(), expected) << int(key) << " on " << columns << " with " << f.p;
        }
      }
    }
  }
}

TEST_P(Microkernel, ByteLookup) {
  const auto table = guarded<ByteTable>(1);
  const auto check = [&](const GuardedArray<uint8_t>& x) {
    std::vector<uint8_t> expected = x.copy();
    for (uint8_t& entry : expected) entry = table[0][entry];
    const auto y = guarded<uint8_t>(x.size());
    for (const auto* to : {&y, &x}) {
      elementwise_kernels(isa()).lookup(table[0], x.data(), to->data(), x.size());
      EXPECT_EQ(to->copy(), expected) << x.size();
    }
  };
  for (const int64_t size : kByteCounts) check(guarded<uint8_t>(size));
  const auto every = guarded<uint8_t>(256);
  std::iota(every.data(), every.data() + 256, 0);
  check(every);
}

TEST_P(Microkernel, QuantizeAndDequantize) {
  for (const int64_t size : kByteCounts) {
    const GuardedFloats reals = floats(size);
    const auto stored = guarded<uint8_t>(size);
    if (size == 64) std::ranges::copy(special_floats(), reals.data());
    for (const float factor : {1.0f, 150.0f}) {
      elementwise_kernels(isa()).quantize(reals.data(), stored.data(), size, factor,
                                          kClampedCoding);
      for (int64_t i = 0; i < size; ++i) {
        const float steps = std::isnan(reals[i]) ? 0 : std::round(reals[i] * factor);
        ASSERT_EQ(stored[i], stored_at(steps, kClampedCoding)) << reals[i];
      }
    }
    elementwise_kernels(isa()).dequantize(stored.data(), reals.data(), size, 0.3f, kSignedCoding);
    for (int64_t i = 0; i < size; ++i) {
      ASSERT_EQ(reals[i], static_cast<float>(steps_of(stored[i], kSignedCoding)) * 0.3f);
    }
  }
}

uint8_t averaged(int sum, const Averaging& f) {
  return stored_at(std::nearbyint(static_cast<float>(sum) * f.factor), f.y);
}

TEST_P(Microkernel, BytePools) {
  for (const auto& [rows, columns] : {std::pair(1, 1), {2, 2}, {3, 3}, {3, 50}, {1, 300}}) {
    const Averaging f{kSignedCoding, kClampedCoding, 1.5f / static_cast<float>(rows * columns)};
    for (const int64_t channels : kByteCounts) {
      if (columns > 3 && channels != 7 && channels != 65) continue;
      const int64_t row_stride = (columns + 1) * channels;
      const auto x = guarded<uint8_t>(rows * row_stride), y = guarded<uint8_t>(2 * channels);
      // One channel has the largest sum that there can be.
      for (int64_t i = 0; i < x.size(); i += channels) x[i] = 127;
      std::vector<uint8_t> means, largest;
      for (int64_t at = 0; at < y.size(); ++at) {
        int sum = 0, most = -255;
        for (int64_t tap = 0; tap < int64_t{rows} * columns; ++tap) {
          const int steps =
              steps_of(x[at + tap / columns * row_stride + tap % columns * channels], f.x);
          sum += steps;
          most = std::max(most, steps);
        }
        means.push_back(averaged(sum, f));
        largest.push_back(stored_at(most, f.x));
      }
      const PoolArgs args{2,        rows,       columns,  channels, x.data(),
                          channels, row_stride, channels, y.data(), channels};
      reduction_kernels(isa()).average(args, f);
      ASSERT_EQ(y.copy(), means) << rows << "x" << columns << "x" << channels;
      reduction_kernels(isa()).largest(args, f);
      ASSERT_EQ(y.copy(), largest) << rows << "x" << columns << "x" << channels;
    }
  }
}

TEST_P(Microkernel, ByteRowMeans) {
  for (const int64_t columns : kByteCounts) {
    const int64_t rows = columns < 4 ? 70 : 3;
    const Averaging f{kSignedCoding, kClampedCoding, 2 / static_cast<float>(columns)};
    const auto x = guarded<uint8_t>(rows * columns), y = guarded<uint8_t>(rows);
    reduction_kernels(isa()).average_rows(x.data(), y.data(), rows, columns, f);
    for (int64_t i = 0; i < rows; ++i) {
      int sum = 0;
      for (int64_t j = 0; j < columns; ++j) sum += steps_of(x[i * columns + j], f.x);
      ASSERT_EQ(y[i], averaged(sum, f)) << columns;
    }
  }
}

TEST_P(Microkernel, ByteSoftmax) {
  for (const double rate : {0.0, 0.02, 0.22, 0.23, 1e9}) {
    for (const int64_t columns : {1, 2, 15, 16, 17, 40, 64, 150, 2050}) {
      // Its scale is fine enough to tell the long rows' elements apart.
      const Averaging f{rate == 0.02 ? kUnsignedCoding : kSignedCoding,
                        {128, 0},
                        columns > 64 ? 4096.0f : 256.0f};
      const int64_t rows = columns > 150 ? 1 : 3;
      const auto x = guarded<uint8_t>(rows * columns), y = guarded<uint8_t>(x.size());
      const GuardedFloats scratch = floats(2 * columns);
      const Decay decay(rate, f.x);
      reduction_kernels(isa()).softmax({rows, columns, x.data(), y.data(), scratch.data()}, decay,
                                       f);
      for (int64_t at = 0; at < x.size(); at += columns) {
        std::vector<double> terms;
        for (int64_t j = 0; j < columns; ++j) terms.push_back(rate * steps_of(x[at + j], f.x));
        const double top = *std::ranges::max_element(terms);
        double sum = 0;
        for (double& term : terms) sum += term = std::exp(term - top);
        for (int64_t j = 0; j < columns; ++j) {
          ASSERT_NEAR(steps_of(y[at + j], f.y), std::min(terms[j] / sum * f.factor, 255.0), 0.501);
        }
      }
      reduction_kernels(available_isas().back())
          .softmax({rows, columns, x.data(), x.data(), scratch.data()}, decay, f);
      ASSERT_EQ(y.copy(), x.copy()) << columns << " at " << rate;
    }
  }
}

TEST_P(Microkernel, FirstLeastByte) {
  for (const int64_t length : {1, 7, 8, 21, 256, 257, 600}) {
    for (const int64_t count : {1, 8, 11}) {
      for (const auto& [stride, term_stride] : {std::pair(length, int64_t{1}), {1, count}}) {
        const auto x = guarded<uint8_t>(count * length);
        const auto y = guarded<std::int32_t>(count);
        const uint8_t mask = count == 8 ? 0 : 127;
        reduction_kernels(isa()).first_least(
            {count, length, x.data(), stride, term_stride, mask, y.data()});
        for (int64_t i = 0; i < count; ++i) {
          std::vector<int> ranks;
          for (int64_t j = 0; j < length; ++j)
            ranks.push_back(x[i * stride + j * term_stride] ^ mask);
          ASSERT_EQ(y[i], std::ranges::min_element(ranks) - ranks.begin()) << length;
        }
      }
    }
  }
}

TEST_P(Microkernel, ByteBlends) {
  const ResizeKernels& kernels = resize_kernels(isa());
  const auto blended = [](int u, int v, int weight) {
    return u + (((v - u) * weight + 16384) >> 15);
  };
  for (const int64_t size : kByteCounts) {
    const auto x = guarded<uint8_t>(2 * size), y = guarded<uint8_t>(size);
    const auto fine = guarded<std::int16_t>(2 * size + kFineSlack);
    const auto pixels = guarded<std::int16_t>(2 * size + kFineSlack);
    const PixelBlend blends[] = {{0, size, 32767}, {size, 0, 21000}};
    kernels.refine(x.data(), fine.data(), 2 * size, kSignedCoding);
    kernels.blend_pixels(std::span(blends), size, fine.data(), pixels.data());
    kernels.blend_rows(pixels.data(), pixels.data() + size, 9000, y.data(), size, kSignedCoding);
    for (int64_t i = 0; i < size; ++i) {
      const int u = (x[i] ^ 128) * 128, v = (x[size + i] ^ 128) * 128;
      const int expected = blended(blended(u, v, 32767), blended(v, u, 21000), 9000);
      ASSERT_EQ(y[i] ^ 128, (expected + 64) / 128) << size;
    }
  }
}

TEST_P(Microkernel, ByteTranspose) {
  for (const int64_t rows : {1, 2, 3, 4, 5, 8, 13, 16, 35}) {
    for (const int64_t columns : {1, 2, 3, 4, 7, 8, 16, 35}) {
      for (const int64_t gap : {0, 2}) {
        const auto x = guarded<uint8_t>(rows * (columns + gap) - gap);
        const auto y = guarded<uint8_t>(columns * (rows + gap) - gap);
        std::vector<uint8_t> expected = y.copy();
        for (int64_t i = 0; i < rows * columns; ++i) {
          expected[i % columns * (rows + gap) + i / columns] = x[i + i / columns * gap];
        }
        byte_transpose_kernel(isa())(
            {rows, columns, x.data(), columns + gap, y.data(), rows + gap});
        ASSERT_EQ(y.copy(), expected) << rows << "x" << columns;
      }
    }
  }
}

}  // namespace
}  // namespace assay::optimized::q8
