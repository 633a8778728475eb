#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "optimized_kernels/program/step.h"

namespace assay::optimized {

/// Works out, while a plan is made, values that follow from small feeds: a fed shape, say. A plan
/// that relies on one holds only for the same values of those feeds.
class FedValues {
 public:
  FedValues(std::span<const EdgePtr> feeds, std::span<const Tensor> inputs);

  /// Notes an attached step that is not stateful.
  void follow(const Step& step);

  /// The edge's value as a constant, or null if it depends on more than small feeds.
  EdgePtr fix(const EdgePtr& edge);

  /// Whether fix() would need only feeds that hold integers or booleans.
  bool follows_from_integers(const Edge& edge) const;

  /// Whether fix() has read each feed.
  const std::vector<bool>& fixed_feeds() const { return fixed_feeds_; }

 private:
  struct Known {
    int feed = -1;
    int distance = 0;  ///< In steps, from the farthest feed.
    std::optional<Tensor> value;
    bool needs_fed_reals = false;
  };

  Tensor value_of(const Edge& edge);

  std::unordered_map<const Edge*, Known> known_;
  std::vector<bool> fixed_feeds_;
};

}  // namespace assay::optimized
