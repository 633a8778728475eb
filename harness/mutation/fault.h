#pragma once

#include <span>
#include <string_view>

#include "harness/mutation/site.h"

namespace assay::mutation {

/// A mistake that a real port could make.
struct Fault {
  std::string_view name;
  /// Separated by spaces. The fault goes into one at a time, and must be caught in each.
  std::string_view ops;
  /// It strikes the nodes whose first input has one of these.
  DTypeSet dtypes;
  void (*inject)(Site&);
  /// If set, it changes only tensors that have a longer axis than this.
  std::int64_t tile = 0;
};

using Faults = std::span<const Fault>;

inline constexpr DType kFloat32 = DType::kFloat32;
using reference::kAnyValue;

Faults sum_faults();
Faults window_faults();
Faults function_faults();
Faults number_faults();
Faults movement_faults();
Faults selection_faults();
/// A stale row, column, channel or term at the edges of tiles of 32, 64, 128 and 256.
Faults tile_faults();

}  // namespace assay::mutation
