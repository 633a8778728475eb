#pragma once

#include <algorithm>
#include <cstdint>

namespace assay::optimized {

/// Calls `run(context, share)` for each share below `shares` <= `threads`, each on a thread of its
/// own.
void run_shares(int threads, int shares, const void* context,
                void (*run)(const void* context, int share));

/// Calls `work(begin, end)` on ranges that cover [0, count), on up to `threads` threads. An item
/// costs about as much as touching `cost` floats. `work` must not throw, and no result of it may
/// depend on where the ranges end.
template <class Work>
void parallel_for(int threads, std::int64_t count, std::int64_t cost, const Work& work) {
  // Less than this is done sooner than another thread starts.
  constexpr std::int64_t kSmallestShare = 16384;
  const std::int64_t shares =
      std::min<std::int64_t>({threads, count, count * cost / kSmallestShare});
  if (shares <= 1) return work(0, count);
  const auto run_share = [&](int share) {
    work(count * share / shares, count * (share + 1) / shares);
  };
  run_shares(threads, static_cast<int>(shares), &run_share, [](const void* context, int share) {
    (*static_cast<decltype(&run_share)>(context))(share);
  });
}

/// The same, with a call of `work(index)` for each item.
template <class Work>
void parallel_for_each(int threads, std::int64_t count, std::int64_t cost, const Work& work) {
  parallel_for(threads, count, cost, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) work(index);
  });
}

}  // namespace assay::optimized
