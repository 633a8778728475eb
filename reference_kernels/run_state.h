#pragma once

#include <chrono>
#include <cstdint>
#include <map>

#include "graph/error.h"
#include "reference_kernels/arithmetic.h"

namespace assay::reference {

using Deadline = std::chrono::steady_clock::time_point;

/// What lasts from node to node within one run of a graph.
struct RunState {
  struct NodeState {
    std::uint64_t counter = 0;  ///< The op's own, such as its place in a random stream.
    int sums_made = 0;
  };

  void check_deadline() const {
    if (deadline != Deadline::max() && std::chrono::steady_clock::now() > deadline) {
      throw Error(Error::Kind::kTimeout, "the reference ran out of time");
    }
  }

  Arithmetic arithmetic;
  Deadline deadline = Deadline::max();
  std::map<const void*, NodeState> nodes;
};

}  // namespace assay::reference
