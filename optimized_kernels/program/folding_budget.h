#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_set>

#include "optimized_kernels/program/step.h"

namespace assay::optimized {

/// Holds the folded constants that one plan keeps, all together, to total_size_limit(). The
/// reference frees each after its last use, so a graph that it can run may still be too much for a
/// plan.
class FoldingBudget {
 public:
  /// Notes a constant that the graph itself holds, and that is therefore free to keep.
  void exempt(const Tensor& constant) { seen_.insert(constant.bytes()); }

  /// Counts the edge if it is a constant whose elements are new. Throws past the limit.
  void keep(const Edge& edge);

 private:
  std::unordered_set<const std::byte*> seen_;
  std::int64_t bytes_ = 0;
};

}  // namespace assay::optimized
