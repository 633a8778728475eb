// Included by winograd.cc, once for each instruction set.

#include <array>

#include "optimized_kernels/microkernels/f32/vector-inl.h"
#include "optimized_kernels/microkernels/f32/winograd.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::f32::HWY_NAMESPACE {

/// The one-dimensional transforms of F(kSize, 3), at `kPoints` and then infinity.
template <int kSize>
struct WinogradLine;

template <>
struct WinogradLine<2> {
  static constexpr float kPoints[] = {0, 1, -1};

  static HWY_INLINE void input(const Vector (&d)[4], Vector (&v)[4]) {
    v[0] = hn::Sub(d[2], d[0]);
    v[1] = hn::Add(d[2], d[1]);
    v[2] = hn::Sub(d[2], d[1]);
    v[3] = hn::Sub(d[3], d[1]);
  }

  static HWY_INLINE void output(const Vector (&m)[4], Vector (&y)[2]) {
    y[0] = hn::Add(hn::Add(m[1], m[2]), m[0]);
    y[1] = hn::Add(hn::Sub(m[1], m[2]), m[3]);
  }
};

template <>
struct WinogradLine<4> {
  // Near reciprocals round less than the usual 1 and 2, and every product of these is exact.
  static constexpr float kA = 0.625f;
  static constexpr float kB = 1.5f;
  static constexpr float kPoints[] = {0, kA, -kA, kB, -kB};

  static HWY_INLINE Vector plus(Vector sum, float factor, Vector x) {
    return hn::MulAdd(splat(factor), x, sum);
  }
  static HWY_INLINE Vector minus(Vector sum, float factor, Vector x) {
    return hn::NegMulAdd(splat(factor), x, sum);
  }

  static HWY_INLINE void input(const Vector (&d)[6], Vector (&v)[6]) {
    const Vector even_a = minus(d[4], kB * kB, d[2]);
    const Vector odd_a = minus(d[3], kB * kB, d[1]);
    const Vector even_b = minus(d[4], kA * kA, d[2]);
    const Vector odd_b = minus(d[3], kA * kA, d[1]);
    v[0] = minus(even_a, kA * kA, minus(d[2], kB * kB, d[0]));
    v[1] = plus(even_a, kA, odd_a);
    v[2] = minus(even_a, kA, odd_a);
    v[3] = plus(even_b, kB, odd_b);
    v[4] = minus(even_b, kB, odd_b);
    v[5] = minus(minus(d[5], kB * kB, d[3]), kA * kA, odd_a);
  }

  static HWY_INLINE void output(const Vector (&m)[6], Vector (&y)[4]) {
    const Vector even_a = hn::Add(m[1], m[2]);
    const Vector odd_a = hn::Mul(splat(kA), hn::Sub(m[1], m[2]));
    const Vector even_b = hn::Add(m[3], m[4]);
    const Vector odd_b = hn::Mul(splat(kB), hn::Sub(m[3], m[4]));
    y[0] = hn::Add(hn::Add(even_a, even_b), m[0]);
    y[1] = hn::Add(odd_a, odd_b);
    y[2] = plus(hn::Mul(splat(kA * kA), even_a), kB * kB, even_b);
    y[3] = plus(plus(m[5], kA * kA, odd_a), kB * kB, odd_b);
  }
};

// In both transforms the last vector steps back to end with the channels. They touch more places at
// once than the hardware follows, so each asks for what the next tile will touch.

template <int kSize>
void winograd_input(const WinogradInputArgs& shared) {
  constexpr int kSide = kSize + 2;
  const WinogradInputArgs args = shared;  // A copy, which no store can alias.
  for (std::int64_t next = 0; next < args.channels; next += kLanes) {
    const std::int64_t channel = std::min(next, args.channels - kLanes);
    Vector half[kSide][kSide];
    Vector line[kSide];
    for (int i = 0; i < kSide; ++i) {
      ASSAY_UNROLL for (int j = 0; j < kSide; ++j) {
        const float* pixel = args.pixels[i * kSide + j] + channel;
        line[j] = load(pixel);
        if (j >= 2) prefetch(pixel, kSize * args.channels, 1);
      }
      WinogradLine<kSize>::input(line, half[i]);
    }
    for (int j = 0; j < kSide; ++j) {
      Vector whole[kSide];
      ASSAY_UNROLL for (int i = 0; i < kSide; ++i) line[i] = half[i][j];
      WinogradLine<kSize>::input(line, whole);
      float* to = opaque(args.transformed + j * args.stride + channel);
      ASSAY_UNROLL for (int i = 0; i < kSide; ++i) {
        store(whole[i], to + i * kSide * args.stride);
        prefetch(to + i * kSide * args.stride, kLineFloats, 1);
      }
    }
  }
}

template <int kSize>
bool winograd_output(const WinogradOutputArgs& shared) {
  constexpr int kSide = kSize + 2;
  const WinogradOutputArgs args = shared;  // A copy, which no store can alias.
  Vector zero_if_finite = zeros();
  for (std::int64_t next = 0; next < args.channels; next += kLanes) {
    const std::int64_t channel = std::min(next, args.channels - kLanes);
    Vector half[kSide][kSize];
    Vector line[kSide];
    for (int j = 0; j < kSide; ++j) {
      const float* from = opaque(args.products + j * args.stride + channel);
      ASSAY_UNROLL for (int i = 0; i < kSide; ++i) line[i] = load(from + i * kSide * args.stride);
      WinogradLine<kSize>::output(line, half[j]);
    }
    for (int i = 0; i < args.rows; ++i) {
      Vector sums[kSize];
      ASSAY_UNROLL for (int j = 0; j < kSide; ++j) line[j] = half[j][i];
      WinogradLine<kSize>::output(line, sums);
      Vector total = zeros();
      ASSAY_UNROLL for (int j = 0; j < kSize; ++j) {
        if (j >= args.columns) break;
        total = hn::Add(total, sums[j]);
        const std::int64_t offset = i * args.row_stride + j * args.channels + channel;
        store(finish(sums[j], args.epilogue, channel, offset, kLanes), args.output + offset);
        prefetch(args.output + offset, kSize * args.channels, 1);
      }
      zero_if_finite = hn::MulAdd(total, zeros(), zero_if_finite);
    }
  }
  return hn::AllFalse(kFloats, hn::IsNaN(zero_if_finite));
}

template <int kSize>
constexpr WinogradKernel winograd_kernel() {
  return {kSize, WinogradLine<kSize>::kPoints, winograd_input<kSize>, winograd_output<kSize>};
}

}  // namespace assay::optimized::f32::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
