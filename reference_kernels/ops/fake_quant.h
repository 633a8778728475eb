#pragma once

#include "reference_kernels/table/call.h"

namespace assay::reference {

/// Evenly spaced levels, shifted so that one of them is zero. They are float32 in every run.
struct QuantLevels {
  float lowest = 0;
  float highest = 0;
  float spacing = 1;
  float per_unit = 1;    ///< 1 / spacing, rounded once.
  float below_zero = 0;  ///< How many levels are negative.
};

/// The levels that a FakeQuant op has for the range from `min` to `max`.
QuantLevels nudge_levels(const Operands& in, float min, float max);

}  // namespace assay::reference
