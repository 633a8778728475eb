// Included once for each instruction set.

#include "optimized_kernels/microkernels/q8/bytes-inl.h"
#include "optimized_kernels/microkernels/q8/reduce.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::q8::HWY_NAMESPACE {

/// A row is summed in this many strands whatever the vectors' width, so that it rounds alike.
inline constexpr std::int64_t kStrands = 16;

/// Where a stored byte is in the tables of a Decay.
struct ByStoredByte {
  HWY_INLINE int operator()(int stored) const { return stored; }
  HWY_INLINE I32 operator()(I32 stored) const { return stored; }
};
struct ByDistance {
  HWY_INLINE int operator()(int stored) const { return top - (stored ^ flip); }
  HWY_INLINE I32 operator()(I32 stored) const {
    return hn::Sub(hn::Set(kI32, top), hn::Xor(stored, hn::Set(kI32, flip)));
  }

  int flip;
  int top;
};

#ifdef ASSAY_X86
/// table[index % 16]
HWY_INLINE F32 pick(const std::array<float, 16>& table, I32 index) {
#if HWY_TARGET == HWY_AVX3
  return {_mm512_maskz_permutexvar_ps(0xffff, index.raw, _mm512_loadu_ps(table.data()))};
#else
  return {_mm256_blendv_ps(_mm256_permutevar8x32_ps(_mm256_loadu_ps(&table[0]), index.raw),
                           _mm256_permutevar8x32_ps(_mm256_loadu_ps(&table[8]), index.raw),
                           hn::BitCast(kF32, hn::ShiftLeft<28>(index)).raw)};
#endif
}

template <class Place>
HWY_INLINE F32 decayed(const Decay& decay, const std::uint8_t* x, Place place) {
  const I32 index = place(load_widened(x));
  return hn::Mul(pick(decay.coarse, hn::ShiftRight<4>(index)), pick(decay.fine, index));
}
#else
template <class Place>
HWY_INLINE F32 decayed(const Decay& decay, const std::uint8_t* x, Place place) {
  F32 found = hn::Zero(kF32);
  _Pragma("GCC unroll 4") for (int lane = 0; lane < kF32Lanes; ++lane) {
    found = hn::InsertLane(found, lane, decay.products[place(x[lane])]);
  }
  return found;
}
#endif

/// Adds the upper half of the lanes to the lower half, until one is left.
template <class Tag>
HWY_INLINE float folded_sum(Tag tag, hn::Vec<Tag> x) {
  if constexpr (hn::MaxLanes(tag) == 1) {
    return hn::GetLane(x);
  } else {
#if HWY_TARGET != HWY_SCALAR
    const hn::Half<Tag> part;
    return folded_sum(part, hn::Add(hn::LowerHalf(part, x), hn::UpperHalf(part, x)));
#endif
  }
}

HWY_INLINE int top_level(const std::uint8_t* x, std::int64_t size, int flip) {
  if (size < kStrands) {
    int top = 0;
    for (std::int64_t i = 0; i < size; ++i) top = std::max(top, x[i] ^ flip);
    return top;
  }
  const hn::CappedTag<std::uint8_t, kStrands> block;
  const auto lanes = static_cast<std::int64_t>(hn::MaxLanes(block));
  const auto levels = [&](std::int64_t at) HWY_ATTR {
    return hn::Xor(hn::LoadU(block, x + at), hn::Set(block, flip));
  };
  auto top = levels(size - lanes);
  for (std::int64_t at = 0; at + lanes < size; at += lanes) top = hn::Max(top, levels(at));
#ifdef ASSAY_X86
  const __m128i lack = hn::Not(top).raw;
  return 255 -
         _mm_cvtsi128_si32(_mm_minpos_epu16(_mm_min_epu8(lack, _mm_srli_epi16(lack, 8)))) % 256;
#elif ASSAY_IS_NEON()
  return vmaxvq_u8(top.raw);
#else
  std::uint8_t all[kStrands] = {};
  hn::StoreU(top, block, all);
  return *std::max_element(all, all + lanes);
#endif
}

/// Writes the exponentials of x[begin, end), and sums them. Needs end >= kStrands.
template <class Place>
HWY_INLINE float sum_of_decayed(const Decay& decay, const std::uint8_t* x, float* y,
                                std::int64_t begin, std::int64_t end, Place place) {
  constexpr int kVectors = kStrands / kF32Lanes;
  F32 sums[kVectors];
  _Pragma("GCC unroll 16") for (F32& sum : sums) sum = hn::Zero(kF32);
  const auto add = [&](std::int64_t at, std::int64_t seen) HWY_ATTR {
    _Pragma("GCC unroll 16") for (int i = 0; i < kVectors; ++i) {
      F32 terms = decayed(decay, x + at + i * kF32Lanes, place);
      hn::StoreU(terms, kF32, y + at + i * kF32Lanes);
      if (const std::int64_t skipped = seen - i * kF32Lanes; skipped > 0) {
        terms = hn::IfThenZeroElse(hn::FirstN(kF32, skipped), terms);
      }
      sums[i] = hn::Add(sums[i], terms);
    }
  };
  for (; begin + kStrands <= end; begin += kStrands) add(begin, 0);
  if (begin < end) add(end - kStrands, kStrands - (end - begin));
  _Pragma("GCC unroll 4") for (int count = kVectors / 2; count > 0; count /= 2) {
    _Pragma("GCC unroll 8") for (int i = 0; i < count; ++i) {
      sums[i] = hn::Add(sums[i], sums[count + i]);
    }
  }
  return folded_sum(kF32, sums[0]);
}

/// Writes the exponentials of a row, and sums them.
template <class Place>
HWY_INLINE double decay_row(const Decay& decay, const std::uint8_t* x, float* y, std::int64_t size,
                            Place place) {
  double sum = 0;
  if (size < kStrands) {
    for (std::int64_t i = 0; i < size; ++i) sum += y[i] = decay.products[place(x[i])];
    return sum;
  }
  // The error of a sum in float32 grows with its length.
  constexpr std::int64_t kStretch = 2048;
  for (std::int64_t at = 0; at < size; at += kStretch) {
    sum += sum_of_decayed(decay, x, y, at, std::min(at + kStretch, size), place);
  }
  return sum;
}

inline HWY_FLATTEN void softmax(const SoftmaxArgs& args, const Decay& decay,
                                const Averaging& averaging) {
  const auto [rows, columns, x, y, scratch] = args;
  const Averaging f = averaging;
  // Each row is finished after the next one's sum, so that nothing waits for its division.
  float share = 0;
  for (std::int64_t row = 0; row <= rows; ++row) {
    const F32 earlier_share = hn::Set(kF32, share);
    if (row < rows) {
      const std::uint8_t* from = x + row * columns;
      float* terms = scratch + row % 2 * columns;
      const double sum = decay.is_gentle
                             ? decay_row(decay, from, terms, columns, ByStoredByte())
                             : decay_row(decay, from, terms, columns,
                                         ByDistance{f.x.flip, top_level(from, columns, f.x.flip)});
      share = f.factor / static_cast<float>(sum);
    }
    if (row == 0) continue;
    narrow_floats(scratch + (row - 1) % 2 * columns, y + (row - 1) * columns, columns, f.y,
                  [&](F32 terms) HWY_ATTR { return nearest(hn::Mul(terms, earlier_share)); });
  }
}

}  // namespace assay::optimized::q8::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
