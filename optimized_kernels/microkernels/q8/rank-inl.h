// Included once for each instruction set.

#include "optimized_kernels/microkernels/q8/bytes-inl.h"
#include "optimized_kernels/microkernels/q8/reduce.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::q8::HWY_NAMESPACE {

// A *key* has a rank in its upper byte and a position in its lower one, so the least key tells
// where the first of the least ranks is.
inline constexpr hn::CappedTag<std::uint16_t, 8> kKeys;
using Keys = decltype(hn::Zero(kKeys));
inline constexpr std::int64_t kKeyLanes = hn::MaxLanes(kKeys);
inline constexpr std::int64_t kKeyPositions = 256;

/// `marks` has the mask in its upper byte, and the position in its lower one.
HWY_INLINE Keys load_keys(const std::uint8_t* x, Keys marks) {
  const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, decltype(kKeys)>(), x);
  return hn::Xor(hn::ShiftLeft<8>(hn::PromoteTo(kKeys, bytes)), marks);
}

HWY_INLINE int least_lane(Keys keys) {
#ifdef ASSAY_X86
  return _mm_cvtsi128_si32(_mm_minpos_epu16(keys.raw)) & 0xffff;
#elif ASSAY_IS_NEON()
  return vminvq_u16(keys.raw);
#else
  return hn::GetLane(hn::MinOfLanes(kKeys, keys));
#endif
}

/// The best key so far, of stretches that each count their positions from 0.
struct Leader {
  void meet(int key, std::int64_t start) {
    if (key >> 8 < rank) *this = {key >> 8, static_cast<std::int32_t>(start + (key & 255))};
  }

  int rank = 256;
  std::int32_t position = 0;
};

/// Needs kKeyLanes <= size <= kKeyPositions.
HWY_INLINE int least_key(const std::uint8_t* x, std::int64_t size, int mask) {
  Keys marks = hn::Iota(kKeys, mask << 8);
  Keys least = load_keys(x + size - kKeyLanes, hn::Add(marks, hn::Set(kKeys, size - kKeyLanes)));
  for (std::int64_t at = 0; at + kKeyLanes < size; at += kKeyLanes) {
    least = hn::Min(least, load_keys(x + at, marks));
    marks = hn::Add(marks, hn::Set(kKeys, kKeyLanes));
  }
  return least_lane(least);
}

HWY_INLINE std::int32_t first_least_in_long_row(const std::uint8_t* x, std::int64_t length,
                                                int mask) {
  Leader leader;
  for (std::int64_t at = 0; at < length; at += kKeyPositions) {
    const std::int64_t start = std::min(at, length - kKeyPositions);
    leader.meet(least_key(x + start, kKeyPositions, mask), start);
  }
  return leader.position;
}

/// For kKeyLanes columns.
HWY_INLINE void first_least_in_columns(const std::uint8_t* x, std::int64_t length,
                                       std::int64_t stride, int mask, std::int32_t* y) {
  Leader leaders[kKeyLanes];
  for (std::int64_t start = 0; start < length; start += kKeyPositions) {
    Keys least = hn::Set(kKeys, 0xffff), marks = hn::Set(kKeys, mask << 8);
    for (std::int64_t i = start; i < std::min(start + kKeyPositions, length); ++i) {
      least = hn::Min(least, load_keys(x + i * stride, marks));
      marks = hn::Add(marks, hn::Set(kKeys, 1));
    }
    std::uint16_t keys[kKeyLanes];
    hn::StoreU(least, kKeys, keys);
    for (std::int64_t lane = 0; lane < kKeyLanes; ++lane) leaders[lane].meet(keys[lane], start);
  }
  for (std::int64_t lane = 0; lane < kKeyLanes; ++lane) y[lane] = leaders[lane].position;
}

inline void first_least(const RankArgs& args) {
  const auto [count, length, x, stride, term_stride, mask, y] = args;
  if (term_stride == 1 && length >= kKeyLanes && length <= kKeyPositions) {
    for (std::int64_t i = 0; i < count; ++i) y[i] = least_key(x + i * stride, length, mask) & 255;
  } else if (term_stride == 1 && length > kKeyPositions) {
    for (std::int64_t i = 0; i < count; ++i)
      y[i] = first_least_in_long_row(x + i * stride, length, mask);
  } else if (stride == 1 && count >= kKeyLanes) {
    for (std::int64_t i = 0; i < count; i += kKeyLanes) {
      const std::int64_t first = std::min(i, count - kKeyLanes);
      first_least_in_columns(x + first, length, term_stride, mask, y + first);
    }
  } else {
    for (std::int64_t i = 0; i < count; ++i) {
      std::int64_t least = INT64_MAX;
      for (std::int64_t j = 0; j < length; ++j) {
        least = std::min(least, std::int64_t{x[i * stride + j * term_stride] ^ mask} << 32 | j);
      }
      y[i] = static_cast<std::int32_t>(least);
    }
  }
}

}  // namespace assay::optimized::q8::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
