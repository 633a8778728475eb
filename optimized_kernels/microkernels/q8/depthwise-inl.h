#pragma once

// The depthwise convolution, for any `Taps`: a set of vector operations from isa/, with
//   kGroup, Weight        how many taps one instruction sums, and by what it multiplies them
//   spread(taps)          that many vectors of bytes, as the instruction wants them
//   add(sums, spread, weights)

#include "optimized_kernels/microkernels/q8/depthwise.h"
#include "optimized_kernels/microkernels/q8/stage-inl.h"
#include "optimized_kernels/microkernels/q8/unroll.h"

namespace assay::optimized::q8 {

/// Four taps of a channel in each lane, for a `dot` of bytes.
template <class Simd, class Dot>
struct ByteTaps : Simd {
  using Vector = typename Simd::Vector;
  using Weight = std::int8_t;
  static constexpr int kGroup = 4;
  struct Spread {
    Vector quarters[4];
  };

  ASSAY_INLINE static Spread spread(const Vector (&taps)[4]) {
    const Vector low[] = {Simd::zip_low(taps[0], taps[2]), Simd::zip_low(taps[1], taps[3])};
    const Vector high[] = {Simd::zip_high(taps[0], taps[2]), Simd::zip_high(taps[1], taps[3])};
    return {Simd::zip_low(low[0], low[1]), Simd::zip_high(low[0], low[1]),
            Simd::zip_low(high[0], high[1]), Simd::zip_high(high[0], high[1])};
  }

  ASSAY_INLINE static void add(Vector (&sums)[4], const Spread& taps, const Vector* weights) {
    unroll<4>([&](auto j)
                  ASSAY_INLINE { sums[j] = Dot::dot(sums[j], taps.quarters[j], weights[j]); });
  }
};

/// Two unsigned taps in each lane, for a `dot` of 16-bit words.
template <class Simd, class Dot>
struct WordTaps : ByteTaps<Simd, Dot> {
  using Vector = typename Simd::Vector;
  using Weight = std::int16_t;
  static constexpr int kGroup = 2;

  ASSAY_INLINE static auto spread(const Vector (&taps)[2]) {
    const Vector low = Simd::zip_low(taps[0], taps[1]);
    const Vector high = Simd::zip_high(taps[0], taps[1]);
    return typename WordTaps::Spread{Simd::zip_low(low, Vector{}), Simd::zip_high(low, Vector{}),
                                     Simd::zip_low(high, Vector{}), Simd::zip_high(high, Vector{})};
  }
};

/// One strip's constants, and the two ends of its sums.
template <class Taps>
struct Strip {
  using Vector = typename Taps::Vector;
  static constexpr int kGroupVectors = Taps::kGroup * sizeof(typename Taps::Weight);
  static constexpr int kHeadVectors = 8;

  const Vector* weights() const { return constants + kHeadVectors; }

  ASSAY_INLINE void start(Vector (&sums)[4]) const {
    unroll<4>([&](auto j) ASSAY_INLINE { sums[j] = constants[j]; });
  }

  ASSAY_INLINE void finish(const Vector (&sums)[4], std::uint8_t* y, int width) const {
    Vector rounded[4];
    unroll<4>([&](auto j) ASSAY_INLINE { rounded[j] = Taps::round(sums[j], constants[4 + j]); });
    Taps::template store_part<Taps::kBytes, 0>(y, narrow(rounded), width);
  }

  const Vector* constants;
  typename Taps::Narrower narrow;
};

/// Calls `body(column, width)` for each place in a row of the strip that starts at `first`.
template <class Taps, class Body>
ASSAY_INLINE inline void for_each_repeat(const DepthwiseArgs& args, std::int64_t first,
                                         const Body& body) {
  for (std::int64_t column = first; column < args.columns; column += args.period) {
    const std::int64_t left = args.columns - column;
    body(column, left < Taps::kBytes ? static_cast<int>(left) : Taps::kBytes);
  }
}

template <class Taps>
void any_depthwise(const DepthwiseArgs& given) {
  using Vector = typename Taps::Vector;
  const DepthwiseArgs args = given;
  const std::int64_t groups = (args.tap_count + Taps::kGroup - 1) / Taps::kGroup;
  Strip<Taps> strip{reinterpret_cast<const Vector*>(args.strips), {args.narrowing}};
  for (std::int64_t first = 0; first < args.period; first += Taps::kBytes) {
    for_each_repeat<Taps>(args, first, [&](std::int64_t column, int width) ASSAY_INLINE {
      for (std::int64_t row = 0; row < args.rows; ++row) {
        const std::uint8_t* const x = args.x + row * args.row_step + column;
        Vector sums[4];
        strip.start(sums);
        const Vector* weights = strip.weights();
        for (std::int64_t t = 0; t < args.tap_count; t += Taps::kGroup) {
          Vector taps[Taps::kGroup];
          unroll<Taps::kGroup>([&](auto i) ASSAY_INLINE {
            taps[i] = Taps::load(x + args.taps[t + i < args.tap_count ? t + i : t]);
          });
          Taps::add(sums, Taps::spread(taps), weights);
          weights += strip.kGroupVectors;
        }
        strip.finish(sums, args.y + row * args.columns + column, width);
      }
    });
    strip.constants = strip.weights() + groups * strip.kGroupVectors;
  }
}

/// Walks down the image, so that each input row is spread once for all the outputs that it reaches.
template <class Taps, int kSize, int kStride>
class SquareDepthwise {
 public:
  static void run(const DepthwiseArgs& given) {
    const DepthwiseArgs args = given;
    Strip<Taps> strip{reinterpret_cast<const Vector*>(args.strips), {args.narrowing}};
    std::int64_t taps[kSize];
    unroll<kSize>([&](auto i) ASSAY_INLINE { taps[i] = args.taps[i]; });
    for (std::int64_t first = 0; first < args.period; first += Taps::kBytes) {
      // A copy cannot alias the output, so it can stay in registers.
      Vector held[kHolds ? kFilterVectors : 1];
      if constexpr (kHolds) {
        unroll<kFilterVectors>([&](auto i) ASSAY_INLINE { held[i] = strip.weights()[i]; });
      }
      const Vector* const weights = kHolds ? held : strip.weights();
      for_each_repeat<Taps>(args, first, [&](std::int64_t column, int width) ASSAY_INLINE {
        walk_down(args, strip, weights, taps, column, width);
      });
      strip.constants = strip.weights() + kFilterVectors;
    }
  }

 private:
  using Vector = typename Taps::Vector;
  static constexpr int kOpen = (kSize + kStride - 1) / kStride;  ///< Outputs that a row can reach.
  static constexpr int kRowGroups = (kSize + Taps::kGroup - 1) / Taps::kGroup;
  static constexpr int kFilterVectors = kSize * kRowGroups * Strip<Taps>::kGroupVectors;
  static constexpr bool kHolds = kFilterVectors + 4 * kOpen + 8 <= Taps::kRegisters;

  /// Where the sums fit the registers, they take turns at being the first, and need not be moved.
  static constexpr int kTurns = kSize == 3 && Taps::kRegisters == 32 ? kOpen : 1;

  ASSAY_INLINE static void walk_down(const DepthwiseArgs& args, const Strip<Taps>& strip,
                                     const Vector* weights, const std::int64_t (&taps)[kSize],
                                     std::int64_t column, int width) {
    const std::uint8_t* x = args.x + column;
    std::uint8_t* y = args.y + column;
    std::int64_t left = args.rows;
    Vector sums[kOpen][4];
    unroll<kSize - kStride>([&](auto row) ASSAY_INLINE {
      add_row<row, 0>(sums, strip, x, taps, weights);
      x = opaque(x + args.row_step / kStride);
    });
    const auto give_row = [&](auto first) ASSAY_INLINE {
      unroll<kStride>([&](auto i) ASSAY_INLINE {
        add_row<kSize - kStride + i, first>(sums, strip, x, taps, weights);
        x = opaque(x + args.row_step / kStride);
      });
      strip.finish(sums[first], y, width);
      y += args.columns;
      if constexpr (kTurns == 1) {
        unroll<(kOpen - 1) * 4>([&](auto n)
                                    ASSAY_INLINE { sums[n / 4][n % 4] = sums[n / 4 + 1][n % 4]; });
      }
      return --left > 0;
    };
    while (unroll_while<kTurns>(give_row)) {
    }
  }

  /// Takes the input row that is row `kRow` of the filter for the output whose sums are `kFirst`.
  template <int kRow, int kFirst>
  ASSAY_INLINE static void add_row(Vector (&sums)[kOpen][4], const Strip<Taps>& strip,
                                   const std::uint8_t* x, const std::int64_t (&offsets)[kSize],
                                   const Vector* weights) {
    if constexpr (kRow % kStride == 0) strip.start(sums[(kFirst + kRow / kStride) % kOpen]);
    unroll<kRowGroups>([&](auto group) ASSAY_INLINE {
      Vector taps[Taps::kGroup];
      unroll<Taps::kGroup>([&](auto i) ASSAY_INLINE {
        constexpr int kTap = group * Taps::kGroup + i;
        taps[i] = Taps::load(x + offsets[kTap < kSize ? kTap : kSize - 1]);
      });
      const auto spread = Taps::spread(taps);
      unroll<kRow / kStride + 1>([&](auto output) ASSAY_INLINE {
        constexpr int kIndex = (kRow - output * kStride) * kRowGroups + group;
        Taps::add(sums[(kFirst + output) % kOpen], spread,
                  weights + kIndex * Strip<Taps>::kGroupVectors);
      });
    });
  }
};

template <class Taps, int kSize = 0, int kStride = 0>
constexpr DepthwiseKernel depthwise_kernel() {
  DepthwiseKernel kernel = {.size = kSize,
                            .stride = kStride,
                            .form = kStagedForm<typename Taps::Simd, std::uint8_t>,
                            .strip_width = Taps::kBytes,
                            .group = Taps::kGroup,
                            .weight_size = sizeof(typename Taps::Weight),
                            .run = any_depthwise<Taps>};
  if constexpr (kSize > 0) kernel.run = SquareDepthwise<Taps, kSize, kStride>::run;
  return kernel;
}

}  // namespace assay::optimized::q8
