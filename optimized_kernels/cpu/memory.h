#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace assay::optimized {

inline constexpr std::size_t kCacheLine = 64;
inline constexpr std::size_t kHugePage = 2 << 20;

constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }
constexpr std::int64_t round_up(std::int64_t a, std::int64_t b) { return divide_up(a, b) * b; }

/// Uninitialized memory that starts on a cache line.
std::shared_ptr<std::byte> allocate_aligned(std::size_t bytes);

template <class T>
std::shared_ptr<T> allocate_array(std::int64_t count) {
  return std::reinterpret_pointer_cast<T>(allocate_aligned(count * sizeof(T)));
}

template <class T>
std::shared_ptr<T> allocate_zeros(std::int64_t count) {
  std::shared_ptr<T> array = allocate_array<T>(count);
  std::fill_n(array.get(), count, T{});
  return array;
}

}  // namespace assay::optimized
