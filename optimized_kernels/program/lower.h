#pragma once

#include <optional>
#include <span>
#include <vector>

#include "optimized_kernels/program/program.h"
#include "optimized_kernels/program/remainder.h"

namespace assay::optimized {

struct Lowered {
  /// Its results are the fetches or, if there is a remainder, the remainder's feeds.
  Program program;
  std::optional<Remainder> remainder;
  /// For each feed, whether the program holds only for its present value.
  std::vector<bool> fixed_feeds;
};

/// Specializes a graph to `inputs`: prunes it, drops its asserts, folds constants and shapes,
/// inlines calls, and follows the branches and unrolls the loops whose predicates are known.
///
/// An op with one of the `unpacking` traits stays a step even if it reads only constants, so that a
/// rewrite can take those as they are. unpack_constants() folds it later.
Lowered lower(const Graph& graph, std::span<const TensorName> feeds,
              std::span<const TensorName> fetches, std::span<const Tensor> inputs,
              reference::Traits unpacking);

/// Whether lower() leaves no step for the op, once the shapes of its inputs are known.
bool is_lowered_away(std::string_view op);

}  // namespace assay::optimized
