#include "optimized_kernels/microkernels/q8/depthwise-inl.h"
#include "optimized_kernels/microkernels/q8/hybrid-inl.h"
#include "optimized_kernels/microkernels/q8/isa/avx.h"
#include "optimized_kernels/microkernels/q8/layer_kernels.h"
#include "optimized_kernels/microkernels/q8/product-inl.h"

namespace assay::optimized::q8 {
namespace {

/// `vpmaddubsw` would take bytes, but it saturates. So both sides are widened.
struct WordDot {
  using Element = std::uint16_t;
  static __m256i load_weights(const void* from) {
    return _mm256_cvtepi8_epi16(_mm_loadu_si128(static_cast<const __m128i*>(from)));
  }
  static __m256i dot(__m256i sums, __m256i x, __m256i weights) {
    // With the intrinsic, GCC 12 copies each sum to another register and back.
    asm("vpaddd %1, %0, %0" : "+x"(sums) : "x"(_mm256_madd_epi16(x, weights)));
    return sums;
  }
};

struct Tile : BroadcastTile<Avx<WordDot>, WordDot> {
  static constexpr int kVectors = 2;
  static constexpr int rows_for(int) { return 6; }
};

/// With one row, widening the weights would be most of the work. So the row is cut into nibbles,
/// whose products `vpmaddubsw` can add for eight steps: 8 × 2 × 15 × 128 fits in 16 bits.
class RowProduct {
 public:
  static constexpr int kPanels = 4;
  static constexpr int kWidth = kPanels * Tile::kVectors * Tile::kLanes;

  /// Computes kWidth columns.
  static void run(const ProductArgs& args, std::int64_t column) {
    constexpr std::int64_t kSafeSteps = 8;
    RowProduct row;
    for (std::int64_t step = 0; step < args.step_count; step += kSafeSteps) {
      row.add_steps(args, column, step,
                    args.step_count - step < kSafeSteps ? args.step_count : step + kSafeSteps);
    }
    row.finish(args, column);
  }

 private:
  ASSAY_INLINE void add_steps(const ProductArgs& args, std::int64_t column, std::int64_t step,
                              std::int64_t end) {
    const __m256i both_bytes = _mm256_set1_epi16(0x0200), nibble = _mm256_set1_epi8(0x0f);
    const std::uint8_t* const a = args.a + args.rows[0].a;
    const std::int64_t panel_bytes = args.step_count * Tile::kBytes;
    const std::int8_t* b = args.b + column * args.step_count * Tile::kStep + step * Tile::kBytes;
    __m256i lows[kPanels] = {}, highs[kPanels] = {};
    do {
      const __m256i x = _mm256_shuffle_epi8(Tile::broadcast(a + args.steps[step]), both_bytes);
      const __m256i low = x & nibble, high = _mm256_srli_epi16(x, 4) & nibble;
      unroll<kPanels>([&](auto j) ASSAY_INLINE {
        const __m256i weights = Tile::load(b + j * panel_bytes);
        add_words(lows[j], _mm256_maddubs_epi16(low, weights));
        add_words(highs[j], _mm256_maddubs_epi16(high, weights));
      });
      b += Tile::kBytes;
    } while (++step != end);
    const __m256i worths = _mm256_set1_epi32(1 | 16 << 16);
    unroll<kPanels>([&](auto j) ASSAY_INLINE {
      sums_[j][0] = WordDot::dot(sums_[j][0], _mm256_unpacklo_epi16(lows[j], highs[j]), worths);
      sums_[j][1] = WordDot::dot(sums_[j][1], _mm256_unpackhi_epi16(lows[j], highs[j]), worths);
    });
  }

  ASSAY_INLINE static void add_words(__m256i& sums, __m256i terms) {
    asm("vpaddw %1, %0, %0" : "+x"(sums) : "x"(terms));
  }

  ASSAY_INLINE void finish(const ProductArgs& args, std::int64_t column) const {
    const __m256i term = _mm256_set1_epi32(args.row_terms != nullptr ? args.row_terms[0] : 0);
    const Tile::Narrower narrow{args.narrowing};
    unroll<kPanels / 2>([&](auto half) ASSAY_INLINE {
      const std::int64_t first = column + half * Tile::kBytes;
      __m256i sums[4];
      unroll<4>([&](auto j) ASSAY_INLINE {
        const auto& [even, odd] = sums_[2 * half + j / 2];
        const __m256i start =
            Tile::subtract(Tile::load(args.starts + first + j * Tile::kLanes), term);
        sums[j] = _mm256_add_epi32(start, j % 2 == 0 ? _mm256_permute2x128_si256(even, odd, 0x20)
                                                     : _mm256_permute2x128_si256(even, odd, 0x31));
      });
      if (args.sums != nullptr) return void(std::memcpy(args.sums + first, sums, sizeof sums));
      unroll<4>([&](auto j) ASSAY_INLINE {
        sums[j] = Tile::round(sums[j], Tile::load(args.scales + first + j * Tile::kLanes));
      });
      Tile::store(args.c + args.rows[0].c + first, Tile::in_order(narrow(sums)));
    });
  }

  /// Of each panel's four groups of four columns, the even and the odd ones.
  __m256i sums_[kPanels][2] = {};
};

void run_product(const ProductArgs& args) {
  std::int64_t column = 0;
  for (; args.row_count == 1 && column + RowProduct::kWidth <= args.columns;
       column += RowProduct::kWidth) {
    RowProduct::run(args, column);
  }
  product_from<Tile>(args, column);
}

using Words = WordTaps<Avx<WordDot>, WordDot>;
constexpr DepthwiseKernel kDepthwise[] = {
    depthwise_kernel<Words, 3, 1>(), depthwise_kernel<Words, 5, 1>(), depthwise_kernel<Words>()};

}  // namespace

constexpr LayerKernels kAvx2Kernels = {.product = kProductKernel<Tile, run_product>,
                                       .hybrid = kHybridKernels<Tile>,
                                       .depthwise = kDepthwise};

}  // namespace assay::optimized::q8
