#pragma once

#include <list>
#include <unordered_map>

#include "optimized_kernels/program/fate.h"

namespace assay::optimized {

/// Remembers what a loop's statements gave in the last iterations. One that reads the same edges
/// again gives the same edges, so it is folded or run once, and weights stay one constant.
class Invariants {
 public:
  /// Null if the statement has not had these inputs lately.
  const Fates* find(const Statement& statement, const Fates& inputs);
  void add(const Statement& statement, const Fates& inputs, const Fates& outputs);
  void clear() { recent_.clear(); }

 private:
  struct Call {
    Fates inputs;
    Fates outputs;
  };

  /// The latest comes first. A function that several layers call has inputs from each.
  std::unordered_map<const Statement*, std::list<Call>> recent_;
};

}  // namespace assay::optimized
