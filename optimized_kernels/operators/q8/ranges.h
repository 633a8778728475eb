#pragma once

#include "optimized_kernels/cpu/memory.h"
#include "optimized_kernels/cpu/parallel.h"

namespace assay::optimized::q8 {

/// Calls `work(begin, count)` on ranges of whole cache lines that cover `size` bytes.
template <class Work>
void parallel_for_lines(int threads, std::int64_t size, const Work& work) {
  constexpr std::int64_t kLine = kCacheLine;
  parallel_for(threads, divide_up(size, kLine), kLine / 2,
               [&](std::int64_t begin, std::int64_t end) {
                 work(begin * kLine, std::min(end * kLine, size) - begin * kLine);
               });
}

/// As parallel_for, with `work(begin, end, share)`. Calls with one `share`, which is below both
/// `threads` and `count`, never overlap.
template <class Work>
void parallel_for_shared_ranges(int threads, std::int64_t count, std::int64_t cost,
                                const Work& work) {
  const int shares = count_shares(threads, count, cost);
  if (shares <= 1) return work(0, count, 0);
  const std::int64_t pieces = std::min<std::int64_t>(count, shares * kPiecesPerThread);
  parallel_for_shares(threads, pieces, count * cost / pieces + 1, [&](std::int64_t i, int share) {
    work(part_start(count, pieces, i), part_start(count, pieces, i + 1), share);
  });
}

}  // namespace assay::optimized::q8
