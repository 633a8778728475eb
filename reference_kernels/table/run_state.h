#pragma once

#include <chrono>
#include <cstdint>
#include <map>

#include "base/error.h"
#include "graph/shape.h"
#include "reference_kernels/numerics/arithmetic.h"

namespace assay::reference {

using Deadline = std::chrono::steady_clock::time_point;

/// What lasts from node to node within one run of a graph.
struct RunState {
  struct NodeState {
    std::uint64_t counter = 0;  ///< The op's own, such as its place in a random stream.
    int sums_made = 0;
    int most_products = 0;  ///< In one total of its latest sums.
  };

  void check_deadline() const {
    if (deadline != Deadline::max() && std::chrono::steady_clock::now() > deadline) {
      throw Error(Error::Kind::kTimeout, "the reference ran out of time");
    }
  }

  /// Looks at the deadline once in a while. An op calls it, with about how many elements it has
  /// handled, from any loop that can take much longer than copying its operands would.
  void count_work(std::int64_t steps) {
    if ((work += steps) < next_check) return;
    next_check = work + kStepsBetweenChecks;
    check_deadline();
  }

  /// The free function, with each index counted as work.
  template <class Visit>
  void for_each_index(const Shape& shape, const Visit& visit) {
    assay::for_each_index(shape, [&](const Index& i) {
      count_work(shape.rank());
      visit(i);
    });
  }

  static constexpr std::int64_t kStepsBetweenChecks = 1 << 16;

  Arithmetic arithmetic;
  Deadline deadline = Deadline::max();
  std::map<const void*, NodeState> nodes;
  std::int64_t work = 0;
  std::int64_t next_check = kStepsBetweenChecks;
};

}  // namespace assay::reference
