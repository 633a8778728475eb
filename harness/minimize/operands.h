#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "harness/suites/case.h"
#include "harness/verdict/options.h"

namespace assay::harness {

/// The tensors that a case starts from: its inputs, then its constants and state.
struct Operands {
  std::vector<Tensor> values;
  /// For each: whether it is a short integer constant, which may spell sizes, as a Reshape's does.
  std::vector<bool> is_setting;
  /// The same graph over values of other shapes, with the reference's outputs. Throws Error if that
  /// is no valid case.
  std::function<Case(std::vector<Tensor>)> rebuild;
};

/// Nothing, if other subgraphs of a .tflite would have to change with them. `test` must outlive it.
std::optional<Operands> list_operands(const Case& test, const JudgeOptions& options);

}  // namespace assay::harness
