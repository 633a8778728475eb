// Included once for each instruction set.

#include "optimized_kernels/microkernels/q8/bytes-inl.h"
#include "optimized_kernels/microkernels/q8/resize.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::q8::HWY_NAMESPACE {

inline constexpr int kFineBits = 7;

HWY_INLINE I16 blend(const std::int16_t* lower, const std::int16_t* upper, I16 weight) {
  const I16 start = hn::LoadU(kI16, lower), rise = hn::Sub(hn::LoadU(kI16, upper), start);
#if defined(ASSAY_X86) || ASSAY_IS_NEON()
  return hn::Add(start, hn::MulFixedPoint15(rise, weight));
#else
  const auto rounded = [&](I32 part) {
    return hn::ShiftRight<15>(hn::Add(hn::Mul(part, half<0>(weight)), hn::Set(kI32, 1 << 14)));
  };
  return hn::Add(start, narrow(rounded(half<0>(rise)), rounded(half<1>(rise))));
#endif
}

inline HWY_FLATTEN void refine(const std::uint8_t* x, std::int16_t* y, std::int64_t size,
                               Coding coding) {
  move_in_order<kI16Lanes>(x, y, size, [&](const std::uint8_t* from, std::int16_t* to) HWY_ATTR {
    const I16 stored =
        hn::PromoteTo(kI16, hn::LoadU(hn::Rebind<std::uint8_t, decltype(kI16)>(), from));
    hn::StoreU(hn::ShiftLeft<kFineBits>(hn::Xor(stored, hn::Set(kI16, coding.flip))), kI16, to);
  });
}

inline void blend_pixels(std::span<const PixelBlend> blends, std::int64_t channels,
                         const std::int16_t* x, std::int16_t* y) {
  for (const auto [lower, upper, weight] : blends) {
    for (std::int64_t c = 0; c < channels; c += kI16Lanes) {
      hn::StoreU(blend(x + lower + c, x + upper + c, hn::Set(kI16, weight)), kI16, y + c);
    }
    y += channels;
  }
}

inline HWY_FLATTEN void blend_rows(const std::int16_t* lower, const std::int16_t* upper,
                                   std::int16_t weight, std::uint8_t* y, std::int64_t size,
                                   Coding coding) {
  const Coder coder(coding);
  const auto levels = [&](std::int64_t at) HWY_ATTR {
    const I16 fine = blend(lower + at, upper + at, hn::Set(kI16, weight));
    return hn::ShiftRight<kFineBits>(hn::Add(fine, hn::Set(kI16, 1 << (kFineBits - 1))));
  };
  const auto write = [&](std::int64_t at, std::uint8_t* to) HWY_ATTR {
    store_bytes(coder.from_levels(in_order<8>(narrow(levels(at), levels(at + kI16Lanes)))), to);
  };
  if (size < kU8Lanes) {
    std::uint8_t few[kU8Lanes];
    write(0, few);
    std::copy_n(few, size, y);
    return;
  }
  for (std::int64_t at = 0; at + kU8Lanes < size; at += kU8Lanes) write(at, y + at);
  write(size - kU8Lanes, y + size - kU8Lanes);
}

}  // namespace assay::optimized::q8::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
