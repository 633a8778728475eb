#pragma once

#include <array>
#include <cstdint>

namespace assay::reference {

/// Philox-4x32-10 (Salmon et al., 2011), keyed as TensorFlow keys it by a node's two seeds.
class Philox {
 public:
  using Block = std::array<std::uint32_t, 4>;

  Philox(std::int64_t seed, std::int64_t seed2)
      : key_(seed == 0 && seed2 == 0 ? kSeedOfUnseededNodes : seed), stream_(seed2) {}

  Block operator()(std::uint64_t counter) const {
    Block x = {low(counter), high(counter), low(stream_), high(stream_)};
    for (std::uint32_t round = 0; round < 10; ++round) {
      const std::uint64_t first = std::uint64_t{0xD2511F53} * x[0];
      const std::uint64_t second = std::uint64_t{0xCD9E8D57} * x[2];
      x = {high(second) ^ x[1] ^ (low(key_) + round * 0x9E3779B9), low(second),
           high(first) ^ x[3] ^ (high(key_) + round * 0xBB67AE85), low(first)};
    }
    return x;
  }

 private:
  static constexpr std::int64_t kSeedOfUnseededNodes = 87654321;

  static std::uint32_t low(std::uint64_t bits) { return static_cast<std::uint32_t>(bits); }
  static std::uint32_t high(std::uint64_t bits) { return low(bits >> 32); }

  std::uint64_t key_;
  std::uint64_t stream_;
};

}  // namespace assay::reference
