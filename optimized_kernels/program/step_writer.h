#pragma once

#include <optional>
#include <span>
#include <string>

#include "optimized_kernels/program/fate.h"
#include "optimized_kernels/program/fed_values.h"
#include "optimized_kernels/program/program.h"

namespace assay::optimized {

/// Decides what becomes of an op whose inputs are planned: nothing, a constant, or a step.
class StepWriter {
 public:
  /// `inputs` are the values of the program's feeds. For `unpacking`, see lower().
  StepWriter(Program& program, std::span<const Tensor> inputs, reference::Traits unpacking)
      : program_(program), fed_values_(program.feeds, inputs), unpacking_(unpacking) {}

  /// The fates of the node's outputs, or nothing if no step can hold it.
  std::optional<Fates> write(const reference::BoundNode& node, const Fates& inputs,
                             const std::string& prefix);

  /// A branch's selector, if it is a constant or a feed. One that is computed from feeds is more
  /// often an assert's condition, which is not worth a plan for each value.
  /// In a loop, it may also be computed from fed integers, such as the lengths of sequences.
  std::optional<std::int64_t> selector(const EdgePtr& edge, bool is_in_loop);

  /// The value of a constant, or of an edge that follows from small feeds of integers.
  std::optional<Tensor> counted_value(const EdgePtr& edge);

  const std::vector<bool>& fixed_feeds() const { return fed_values_.fixed_feeds(); }

 private:
  Program& program_;
  FedValues fed_values_;
  reference::Traits unpacking_;
};

}  // namespace assay::optimized
