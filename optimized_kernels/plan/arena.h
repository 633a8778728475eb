#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <utility>

namespace assay::optimized {

/// Lays out blocks that come and go in one stretch of memory. It deals in offsets alone, so the
/// memory can be allocated once its size is known.
class ArenaLayout {
 public:
  /// Returns the offset, on a cache line, of the smallest gap that has room.
  std::size_t allocate(std::size_t bytes);
  void release(std::size_t offset, std::size_t bytes);

  std::size_t size() const { return size_; }

 private:
  void add_gap(std::size_t offset, std::size_t bytes);
  std::size_t remove_gap(std::size_t offset);

  std::size_t size_ = 0;
  std::map<std::size_t, std::size_t> gap_at_;
  std::set<std::pair<std::size_t, std::size_t>> gaps_by_size_;
};

}  // namespace assay::optimized
