#pragma once

#include "reference_kernels/table/call.h"

namespace assay::reference {

/// Many kernels start a window's maximum from the lowest finite value, which then stands for NaN
/// and −∞ too. Some perturbed runs do so. `sign` is that of the start: 1 for a minimum.
inline Tensor with_finite_start(const Call& call, Tensor extremes, double sign) {
  const NanOrder order = call.arithmetic().nan_order(NanOrder::kNanWins);
  if (order != NanOrder::kNanLoses || !kFloats.has(call.dtype(0))) return extremes;
  const double start = sign * float_format(call.dtype(0)).largest;
  for (double& y : extremes.data<double>()) {
    if (std::isnan(y) || y == sign * HUGE_VAL) y = start;
  }
  return extremes;
}

}  // namespace assay::reference
