#include "optimized_kernels/cpu/parallel.h"

#include <array>

#include "optimized_kernels/cpu/team.h"

namespace assay::optimized {
namespace {

constexpr int kMostShares = 64;

/// The items that a share has yet to begin. Whoever lowers `left` may take one from either end.
struct alignas(kCacheLine) Hand {
  std::int64_t left;
  std::int64_t front;
  std::int64_t back;

  // Before version 19, libc++ has no std::atomic_ref.
  bool claim() {
    return __atomic_load_n(&left, __ATOMIC_RELAXED) > 0 &&
           __atomic_fetch_sub(&left, 1, __ATOMIC_RELAXED) > 0;
  }
  std::int64_t take_back() { return __atomic_sub_fetch(&back, 1, __ATOMIC_RELAXED); }
};

}  // namespace

void deal_items(int threads, int shares, std::int64_t count, const void* context,
                void (*run)(const void*, std::int64_t, int)) {
  shares = std::min(shares, kMostShares);
  std::array<Hand, kMostShares> hands;
  for (int share = 0; share < shares; ++share) {
    const std::int64_t begin = part_start(count, shares, share);
    const std::int64_t end = part_start(count, shares, share + 1);
    hands[share] = {.left = end - begin, .front = begin, .back = end};
  }
  const auto play = [&](int share) {
    for (Hand& own = hands[share]; own.claim();) run(context, own.front++, share);
    for (int i = 1; i < shares; ++i) {
      for (Hand& other = hands[(share + i) % shares]; other.claim();) {
        run(context, other.take_back(), share);
      }
    }
  };
  run_shares(threads, shares, &play,
             [](const void* player, int share) { (*static_cast<decltype(&play)>(player))(share); });
}

}  // namespace assay::optimized
