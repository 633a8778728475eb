#pragma once

#include <cstdint>
#include <unordered_map>

#include "optimized_kernels/program/fate.h"

namespace assay::optimized {

/// Decides which calls are inlined.
class Inlining {
 public:
  /// Whether one more call of `body` may be. If so, it counts the call.
  bool admit(const Body& body);

  /// Whether the body or one that it calls has state, which every call of it must share.
  bool has_state(const Body& body);

 private:
  std::unordered_map<const Body*, bool> is_stateful_;
  std::int64_t inlined_nodes_ = 0;
};

}  // namespace assay::optimized
