#pragma once

#include <optional>

#include "backends/protocol/worker_client.h"
#include "harness/verdict/envelope.h"
#include "reference_kernels/exact/exact.h"

namespace assay::harness {

struct JudgeOptions {
  /// The fixed rule, if the user chose it over the derived allowance.
  std::optional<Tolerance> tolerance;
  backends::Seconds timeout{300};
  /// The runtime whose very bits each quantized layer must give, if any.
  std::optional<reference::ExactRuntime> exact;
  /// Judge a model layer by layer even if its outputs could decide, and list the layers of a pass.
  bool all_layers = false;
};

}  // namespace assay::harness
