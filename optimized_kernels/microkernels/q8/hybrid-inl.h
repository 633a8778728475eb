#pragma once

#include <cfloat>
#include <cstring>

#include "optimized_kernels/microkernels/q8/hybrid.h"
#include "optimized_kernels/microkernels/q8/lanes.h"
#include "optimized_kernels/microkernels/q8/narrowing.h"

namespace assay::optimized::q8 {

template <class Simd, int kBytes = Simd::kBytes>
class Hybrid {
 public:
  static float quantize(const float* x, std::int64_t count, std::uint8_t* y) {
    const float largest = largest_magnitude(x, count);
    const float step = largest > 127 * FLT_MIN ? largest / 127 : FLT_MIN;
    const float inverse = 1 / step;
    const typename Simd::Narrower narrow{Narrowing{}};
    const auto convert = [&](const float* from, std::uint8_t* to, int width) {
      constexpr float kWhole = 0x1.8p23F;  // Its neighbours are 1 apart.
      typename Simd::Vector rounded[4];
#pragma GCC unroll 4
      for (int j = 0; j < 4; ++j) {
        const Bits bits =
            __builtin_bit_cast(Bits, load<Floats>(from + j * kLanes) * inverse + kWhole);
        rounded[j] = __builtin_bit_cast(typename Simd::Vector,
                                        bits - __builtin_bit_cast(std::uint32_t, kWhole));
      }
      Simd::template store_part<kBytes, 0>(to, Simd::in_order(narrow(rounded)), width);
    };
    std::int64_t i = 0;
    for (; i + kBytes <= count; i += kBytes) convert(x + i, y + i, kBytes);
    if (i < count) {
      float rest[kBytes] = {};
      std::memcpy(rest, x + i, (count - i) * sizeof(float));
      convert(rest, y + i, static_cast<int>(count - i));
    }
    return largest <= FLT_MAX ? step : __builtin_nanf("");
  }

  static void rescale(const std::int32_t* sums, const float* scales, float step, std::int64_t count,
                      float* y) {
    std::int64_t j = 0;
    for (; j + kLanes <= count; j += kLanes) {
      const Floats reals = __builtin_convertvector(load<Integers>(sums + j), Floats) *
                           (load<Floats>(scales + j) * step);
      std::memcpy(y + j, &reals, sizeof reals);
    }
    for (; j < count; ++j) y[j] = static_cast<float>(sums[j]) * (scales[j] * step);
  }

 private:
  static constexpr int kLanes = kBytes / 4;
  using Floats = Lanes<float, kLanes>;
  using Integers = Lanes<std::int32_t, kLanes>;
  using Bits = Lanes<std::uint32_t, kLanes>;

  template <class T>
  static T load(const void* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
  }

  /// Magnitudes have the order of their bits, in which NaN is largest.
  static float largest_magnitude(const float* x, std::int64_t count) {
    Integers most = {};
    std::int64_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
      const Integers bits = load<Integers>(x + i) & INT32_MAX;
      most = bits > most ? bits : most;
    }
    std::int32_t largest = 0;
    const auto take = [&](std::int32_t bits) { largest = bits > largest ? bits : largest; };
    for (int lane = 0; lane < kLanes; ++lane) take(most[lane]);
    for (; i < count; ++i) take(load<std::int32_t>(x + i) & INT32_MAX);
    return __builtin_bit_cast(float, largest);
  }
};

template <class Simd>
constexpr HybridKernels kHybridKernels = {Hybrid<Simd>::quantize, Hybrid<Simd>::rescale};

}  // namespace assay::optimized::q8
