#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "optimized_kernels/program/step.h"
#include "reference_kernels/interpreter/bound_graph.h"

namespace assay::optimized {

/// The graph that is lowered, or a function that it calls.
using Body = reference::BoundGraph;
using Statement = Body::Statement;

struct PlannedList;

/// What became of a node, or of one of its outputs. By default it is dead.
struct Fate {
  bool is_dead() const { return !is_planned && node < 0; }
  bool is_deferred() const { return node >= 0; }

  bool is_planned = false;
  EdgePtr edge;                       ///< Of a planned output that is a tensor.
  std::shared_ptr<PlannedList> list;  ///< Of one that is not.
  int node = -1;                      ///< In the remainder.
  int output = 0;
  int enclosures = 0;  ///< The remainder's branches and loops around it.
};
using Fates = std::vector<Fate>;

inline Fate planned(EdgePtr edge) { return {.is_planned = true, .edge = std::move(edge)}; }

}  // namespace assay::optimized
