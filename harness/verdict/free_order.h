#pragma once

#include <span>
#include <vector>

#include "reference_kernels/interpreter/bound_graph.h"

namespace assay::harness {

/// The outputs that may come in any order along their last axis: those of a TopKV2 that is not
/// `sorted`, and what is computed from them element by element.
class FreeOrder {
 public:
  FreeOrder() = default;
  explicit FreeOrder(const reference::BoundGraph& graph);

  /// All of the graph's outputs, with those in one fixed order. The outputs of one node are
  /// reordered alike, so a value must still lie beside its index.
  std::vector<Tensor> sorted(std::span<const Tensor> outputs) const;

 private:
  /// Outputs that share an order. Integers come first, as rounding cannot reorder them.
  std::vector<std::vector<std::size_t>> groups_;
};

}  // namespace assay::harness
