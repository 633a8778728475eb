#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "optimized_kernels/program/fate.h"

namespace assay::optimized {

/// A vector of edges, null where none is set. A copy shares its storage, so filling one element by
/// element takes linear time even if every earlier state is kept.
class EdgeSequence {
 public:
  std::int64_t size() const { return size_; }
  /// Throws unless 0 <= index < size.
  EdgePtr at(std::int64_t index) const;
  /// Returns how many elements it had to copy.
  std::int64_t set(std::int64_t index, EdgePtr edge);
  /// Throws if that is more than a plan should hold.
  void grow_to(std::int64_t size);

 private:
  struct Entry {
    EdgePtr edge;
    std::int64_t write = 0;  ///< Only a sequence that has seen so many writes holds the edge.
  };
  struct Storage {
    std::vector<Entry> entries;
    std::int64_t writes = 0;
  };

  std::shared_ptr<Storage> storage_ = std::make_shared<Storage>();
  std::int64_t writes_ = 0;
  std::int64_t size_ = 0;
};

/// A tensor list or a tensor array that exists only while the plan is made.
struct PlannedList {
  const Statement* origin;
  DType dtype;
  PartialShape element_shape;
  EdgeSequence items;
  /// Of an array, whose elements are written once and may be cleared by a read.
  std::vector<bool> was_read;
};

/// Throws a Refusal if the fate is a list, which neither a step nor the remainder can read.
void refuse_if_list(const Fate& fate);

}  // namespace assay::optimized
