#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <unordered_map>

#include "optimized_kernels/operators/operator.h"

namespace assay::optimized {

/// Gives one operator to layers and chains that differ only in where their operands are. So the
/// steps of a loop pack their weights once, and find their operators in the cache. It knows
/// constants by address, so it serves one program.
class SharedOperators {
 public:
  using Runs = std::list<std::function<void(const Buffers&)>>;

  /// The operators that it gives refer to `runs`, which must outlast them.
  explicit SharedOperators(Runs& runs) : runs_(runs) {}

  /// The operator that an equal step has, or null.
  const Operator* find(const Step& step) const;
  /// Keeps the step's operator for others.
  void offer(const Step& step, Operator& op);

 private:
  struct Shared {
    std::optional<QuantizedLayer> layer;
    Operator op;
  };

  Runs& runs_;
  std::unordered_map<std::string, Shared> by_signature_;
};

}  // namespace assay::optimized
