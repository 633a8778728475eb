#pragma once

#include <string>

#include "harness/mutation/fault.h"
#include "harness/verdict/judge.h"

namespace assay::mutation {

/// The reference as a backend of float32 graphs that may store less, and may have one wrong layer.
struct ModelBackend {
  /// Throws what the reference throws.
  backends::Outcome operator()(const backends::Job& job) const;

  const Graph* graph;
  /// Of every operand and result.
  DType storage = kFloat32;
  /// Of the tensors that it hands back.
  DType shown = kFloat32;
  /// If set, it strikes the node `layer`.
  const Fault* fault = nullptr;
  std::string layer;
};

}  // namespace assay::mutation
