// On the compiler's own vectors, for any little-endian processor.

#include "optimized_kernels/microkernels/q8/depthwise-inl.h"
#include "optimized_kernels/microkernels/q8/hybrid-inl.h"
#include "optimized_kernels/microkernels/q8/isa/store_part.h"
#include "optimized_kernels/microkernels/q8/lanes.h"
#include "optimized_kernels/microkernels/q8/layer_kernels.h"
#include "optimized_kernels/microkernels/q8/product-inl.h"

namespace assay::optimized::q8 {
namespace {

template <class To, class From>
To bits_as(From from) {
  return __builtin_bit_cast(To, from);
}

struct Portable : UnmaskedStores<Portable> {
  using Simd = Portable;
  using Vector = Lanes<std::uint32_t, 4>;
  using Signed = Lanes<std::int32_t, 4>;
  using Floats = Lanes<float, 4>;
  using Bytes = Lanes<std::uint8_t, 16>;
  static constexpr int kBytes = 16;
  static constexpr bool kIsSigned = false;

  template <class T = Vector>
  static T load(const void* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
  }
  static Vector broadcast(const void* from) { return Vector{} + load<std::uint32_t>(from); }
  static void store(void* to, Vector v) { std::memcpy(to, &v, sizeof v); }
  static Vector subtract(Vector a, Vector b) { return a - b; }
  static Vector in_order(Vector bytes) { return bytes; }

  static Vector zip_low(Vector a, Vector b) {
    return bits_as<Vector>(__builtin_shufflevector(bits_as<Bytes>(a), bits_as<Bytes>(b), 0, 16, 1,
                                                   17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
  }
  static Vector zip_high(Vector a, Vector b) {
    return zip_low(Vector{a[2], a[3]}, Vector{b[2], b[3]});
  }

  template <class V, class T>
  static V clamp(V x, T lowest, T highest) {
    x = x < lowest ? lowest : x;
    return x > highest ? highest : x;
  }

  static Vector round(Vector sums, Vector scales) {
    constexpr float kWhole = 0x1.8p23F;  // Its neighbours are 1 apart.
    const Floats x =
        __builtin_convertvector(bits_as<Signed>(sums), Floats) * bits_as<Floats>(scales);
    return bits_as<Vector>(clamp(x, -256.0F, 256.0F) + kWhole) - bits_as<std::uint32_t>(kWhole);
  }

  struct Narrower {
    Vector operator()(const Vector (&v)[4]) const {
      Lanes<std::uint8_t, 4> quarters[4];
      for (int j = 0; j < 4; ++j) {
        const Signed level = clamp(bits_as<Signed>(v[j]) + to.zero_point, +to.lowest, +to.highest);
        quarters[j] = __builtin_convertvector(level ^ to.flip, Lanes<std::uint8_t, 4>);
      }
      return load(quarters);
    }

    Narrowing to;
  };
};

struct WordDot {
  using Element = std::uint16_t;
  using Vector = Portable::Vector;
  using Words = Lanes<std::int16_t, 8>;

  static Vector load_weights(const void* from) {
    return bits_as<Vector>(
        __builtin_convertvector(Portable::load<Lanes<std::int8_t, 8>>(from), Words));
  }
  static Vector dot(Vector sums, Vector x, Vector weights) {
    const auto signed_weights = bits_as<Portable::Signed>(weights);
    const auto low = bits_as<Portable::Signed>(weights << 16) >> 16;
    return sums + (x & 0xffff) * bits_as<Vector>(low) +
           (x >> 16) * bits_as<Vector>(signed_weights >> 16);
  }
};

struct Tile : BroadcastTile<Portable, WordDot> {
  static constexpr int kVectors = 2;
  static constexpr int kVectorUnit = 2;
  static constexpr int rows_for(int) { return 4; }
};

constexpr DepthwiseKernel kDepthwise[] = {depthwise_kernel<WordTaps<Portable, WordDot>>()};

}  // namespace

constexpr LayerKernels kPortableKernels = {
    .product = kProductKernel<Tile>, .hybrid = kHybridKernels<Tile>, .depthwise = kDepthwise};

}  // namespace assay::optimized::q8
