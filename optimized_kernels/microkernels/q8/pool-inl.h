// Included once for each instruction set.

#include "optimized_kernels/microkernels/q8/bytes-inl.h"
#include "optimized_kernels/microkernels/q8/reduce.h"

HWY_BEFORE_NAMESPACE();
namespace assay::optimized::q8::HWY_NAMESPACE {

HWY_INLINE I32 scaled_steps(I32 sums, float factor) {
  return nearest(bounded_steps(hn::Mul(to_floats(sums), hn::Set(kF32, factor))));
}

/// Calls `visit(count)` so that, once inlined, a whole vector has a loop of its own.
template <class Visit>
HWY_INLINE void with_known_count(std::int64_t count, const Visit& visit) {
  count == kU8Lanes ? visit(kU8Lanes) : visit(count);
}

/// The levels of a window, summed in 16 bits for as long as that is safe.
class WindowSum {
 public:
  HWY_INLINE WindowSum()
      : low_(hn::Zero(kI16)),
        high_(low_),
        totals_{hn::Zero(kI32), hn::Zero(kI32), hn::Zero(kI32), hn::Zero(kI32)} {}

  /// Adds `count` channels of each of `terms` pixels.
  HWY_INLINE void add(const Coder& coder, const std::uint8_t* x, std::int64_t terms,
                      std::int64_t stride, std::int64_t count) {
    for (std::int64_t first = 0; first < terms; first += kRoom) {
      const std::int64_t end = std::min(first + kRoom, terms);
      if (end - first > room_) carry();
      room_ -= end - first;
      with_known_count(count, [&](std::int64_t known) HWY_ATTR {
        _Pragma("GCC unroll 2") for (std::int64_t i = first; i < end; ++i) {
          const U8 levels = coder.levels(load_bytes(x + i * stride, known));
          low_ = hn::Add(low_, half<0>(levels));
          high_ = hn::Add(high_, half<1>(levels));
        }
      });
    }
  }

  HWY_INLINE U8 result(const Averaging& f, const Coder& y, std::int64_t terms) {
    carry();
    const I32 zeros = hn::Set(kI32, static_cast<std::int32_t>(terms) * f.x.zero);
    const auto steps = [&](int i)
                           HWY_ATTR { return scaled_steps(hn::Sub(totals_[i], zeros), f.factor); };
    return y.from_steps(narrow(steps(0), steps(1)), narrow(steps(2), steps(3)));
  }

 private:
  static constexpr std::int64_t kRoom = 128;

  HWY_INLINE void carry() {
    totals_[0] = hn::Add(totals_[0], half<0>(low_));
    totals_[1] = hn::Add(totals_[1], half<1>(low_));
    totals_[2] = hn::Add(totals_[2], half<0>(high_));
    totals_[3] = hn::Add(totals_[3], half<1>(high_));
    low_ = high_ = hn::Zero(kI16);
    room_ = kRoom;
  }

  I16 low_, high_;
  I32 totals_[4];
  std::int64_t room_ = kRoom;
};

/// Fills each output pixel with `reduce(corner of its window, count of channels)`.
template <class Reduce>
HWY_INLINE void for_each_window(const PoolArgs& args, const Reduce& reduce) {
  for (std::int64_t pixel = 0; pixel < args.pixels; ++pixel) {
    fill_bytes(args.y + pixel * args.y_stride, args.channels,
               [&](std::int64_t channel, std::int64_t count) HWY_ATTR {
                 return reduce(args.x + pixel * args.pixel_stride + channel, count);
               });
  }
}

inline HWY_FLATTEN void average_windows(const PoolArgs& given, const Averaging& averaging) {
  // A store of bytes could change the originals, for all that the compiler knows.
  const PoolArgs args = given;
  const Averaging f = averaging;
  const Coder x(f.x), y(f.y);
  for_each_window(args, [&](const std::uint8_t* corner, std::int64_t count) HWY_ATTR {
    WindowSum sum;
    for (std::int64_t i = 0; i < args.rows; ++i) {
      sum.add(x, corner + i * args.row_stride, args.columns, args.column_stride, count);
    }
    return sum.result(f, y, args.rows * args.columns);
  });
}

/// For a square window of that side, or with 0 for any window.
template <int kSide>
HWY_FLATTEN void largest_in_squares(const PoolArgs args, Coding coding) {
  const Coder coder(coding);
  for_each_window(args, [&](const std::uint8_t* corner, std::int64_t count) HWY_ATTR {
    U8 largest = hn::Zero(kU8);
    const auto meet = [&](std::int64_t i, std::int64_t j) HWY_ATTR {
      const std::uint8_t* from = corner + i * args.row_stride + j * args.column_stride;
      largest = hn::Max(largest, coder.levels(load_bytes(from, count)));
    };
    if constexpr (kSide > 0) {
      _Pragma("GCC unroll 9") for (int i = 0; i < kSide * kSide; ++i) meet(i / kSide, i % kSide);
    } else {
      for (std::int64_t i = 0; i < args.rows; ++i) {
        for (std::int64_t j = 0; j < args.columns; ++j) meet(i, j);
      }
    }
    return coder.levels(largest);
  });
}

inline void largest_in_windows(const PoolArgs& args, const Averaging& f) {
  if (args.rows == 2 && args.columns == 2) return largest_in_squares<2>(args, f.x);
  if (args.rows == 3 && args.columns == 3) return largest_in_squares<3>(args, f.x);
  largest_in_squares<0>(args, f.x);
}

HWY_INLINE std::int32_t sum_of_levels(const std::uint8_t* x, std::int64_t size, Coding coding) {
#if HWY_TARGET != HWY_SCALAR
  if (HWY_TARGET == HWY_AVX3 || size >= kU8Lanes) {
    const Coder coder(coding);
    const hn::ScalableTag<std::uint64_t> wide;
    auto sums = hn::Zero(wide);
    std::int64_t at = 0;
    for (; at + kU8Lanes <= size; at += kU8Lanes) {
      sums = hn::Add(sums, hn::SumsOf8(coder.levels(load_bytes(x + at))));
    }
    if (const std::int64_t rest = size - at; rest > 0) {
      const U8 last =
          HWY_TARGET == HWY_AVX3
              ? hn::IfThenElseZero(hn::FirstN(kU8, rest), coder.levels(load_few(x + at, rest)))
              : hn::IfThenZeroElse(hn::FirstN(kU8, kU8Lanes - rest),
                                   coder.levels(load_bytes(x + size - kU8Lanes)));
      sums = hn::Add(sums, hn::SumsOf8(last));
    }
    return static_cast<std::int32_t>(hn::GetLane(hn::SumOfLanes(wide, sums)));
  }
#endif
  std::int32_t sum = 0;
  for (std::int64_t i = 0; i < size; ++i) sum += x[i] ^ coding.flip;
  return sum;
}

inline HWY_FLATTEN void average_rows(const std::uint8_t* x, std::uint8_t* y, std::int64_t rows,
                                     std::int64_t columns, const Averaging& averaging) {
  const Averaging f = averaging;
  const std::int32_t zeros = static_cast<std::int32_t>(columns) * f.x.zero;
  constexpr std::int64_t kBatch = 64;
  float steps[kBatch];
  for (std::int64_t first = 0; first < rows; first += kBatch) {
    const std::int64_t count = std::min(kBatch, rows - first);
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int32_t sum = sum_of_levels(x + (first + i) * columns, columns, f.x) - zeros;
      steps[i] = static_cast<float>(sum) * f.factor;
    }
    narrow_floats(steps, y + first, count, f.y,
                  [](F32 some) HWY_ATTR { return nearest(bounded_steps(some)); });
  }
}

}  // namespace assay::optimized::q8::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
