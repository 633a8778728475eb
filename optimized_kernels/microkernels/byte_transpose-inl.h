// Included once for each instruction set.

#include <hwy/highway.h>

#include <algorithm>

#include "optimized_kernels/microkernels/transpose.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET != HWY_SCALAR
/// Calls `visit(start)` on blocks that cover [0, size), of which the last may overlap.
template <class Visit>
HWY_INLINE void for_each_block(std::int64_t size, std::int64_t block, const Visit& visit) {
  for (std::int64_t at = 0; at < size; at += block) visit(std::min(at, size - block));
}

/// Each round of interleaving moves one bit of the row's index into the column's.
template <int kSide>
HWY_INLINE void transpose_square(const std::uint8_t* x, std::int64_t x_stride, std::uint8_t* y,
                                 std::int64_t y_stride) {
  const hn::FixedTag<std::uint8_t, kSide> tag;
  hn::Vec<decltype(tag)> rows[kSide], mixed[kSide];
  _Pragma("GCC unroll 16") for (int i = 0; i < kSide; ++i) rows[i] =
      hn::LoadU(tag, x + i * x_stride);
  _Pragma("GCC unroll 4") for (int round = 0; round < (kSide == 16 ? 4 : 3); ++round) {
    _Pragma("GCC unroll 8") for (int i = 0; i < kSide / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(tag, rows[i], rows[kSide / 2 + i]);
      mixed[2 * i + 1] = hn::InterleaveUpper(tag, rows[i], rows[kSide / 2 + i]);
    }
    _Pragma("GCC unroll 16") for (int i = 0; i < kSide; ++i) rows[i] = mixed[i];
  }
  _Pragma("GCC unroll 16") for (int i = 0; i < kSide; ++i)
      hn::StoreU(rows[i], tag, y + i * y_stride);
}

template <int kSide>
HWY_FLATTEN void transpose_squares(TransposeArgs args) {
  for_each_block(args.rows, kSide, [&](std::int64_t i) HWY_ATTR {
    for_each_block(args.columns, kSide, [&](std::int64_t j) HWY_ATTR {
      transpose_square<kSide>(
          static_cast<const std::uint8_t*>(args.x) + i * args.x_stride + j, args.x_stride,
          static_cast<std::uint8_t*>(args.y) + j * args.y_stride + i, args.y_stride);
    });
  });
}

inline constexpr hn::Full128<std::uint8_t> kSixteenBytes;

/// From two to four planes to dense pixels.
inline HWY_FLATTEN void interleave_planes(TransposeArgs args) {
  for_each_block(args.columns, 16, [&](std::int64_t j) HWY_ATTR {
    const auto plane = [&](int i) HWY_ATTR {
      return hn::LoadU(kSixteenBytes,
                       static_cast<const std::uint8_t*>(args.x) + i * args.x_stride + j);
    };
    std::uint8_t* to = static_cast<std::uint8_t*>(args.y) + j * args.rows;
    if (args.rows == 2) return hn::StoreInterleaved2(plane(0), plane(1), kSixteenBytes, to);
    if (args.rows == 3)
      return hn::StoreInterleaved3(plane(0), plane(1), plane(2), kSixteenBytes, to);
    hn::StoreInterleaved4(plane(0), plane(1), plane(2), plane(3), kSixteenBytes, to);
  });
}

/// From dense pixels to two to four planes.
inline HWY_FLATTEN void separate_planes(TransposeArgs args) {
  for_each_block(args.rows, 16, [&](std::int64_t i) HWY_ATTR {
    const std::uint8_t* from = static_cast<const std::uint8_t*>(args.x) + i * args.columns;
    auto a = hn::Zero(kSixteenBytes), b = a, c = a, d = a;
    if (args.columns == 2) hn::LoadInterleaved2(kSixteenBytes, from, a, b);
    if (args.columns == 3) hn::LoadInterleaved3(kSixteenBytes, from, a, b, c);
    if (args.columns == 4) hn::LoadInterleaved4(kSixteenBytes, from, a, b, c, d);
    std::uint8_t* to = static_cast<std::uint8_t*>(args.y) + i;
    hn::StoreU(a, kSixteenBytes, to);
    hn::StoreU(b, kSixteenBytes, to + args.y_stride);
    if (args.columns > 2) hn::StoreU(c, kSixteenBytes, to + 2 * args.y_stride);
    if (args.columns > 3) hn::StoreU(d, kSixteenBytes, to + 3 * args.y_stride);
  });
}
#endif

inline void transpose_bytes(const TransposeArgs& args) {
  const auto [rows, columns, x, x_stride, y, y_stride] = args;
#if HWY_TARGET != HWY_SCALAR
  const std::int64_t shorter = std::min(rows, columns);
  if (shorter >= 16) return transpose_squares<16>(args);
  if (shorter >= 8) return transpose_squares<8>(args);
  if (shorter >= 2 && shorter <= 4) {
    if (columns >= 16 && y_stride == rows) return interleave_planes(args);
    if (rows >= 16 && x_stride == columns) return separate_planes(args);
  }
#endif
  for (std::int64_t j = 0; j < columns; ++j) {
    for (std::int64_t i = 0; i < rows; ++i) {
      static_cast<std::uint8_t*>(y)[j * y_stride + i] =
          static_cast<const std::uint8_t*>(x)[i * x_stride + j];
    }
  }
}

}  // namespace assay::optimized::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
