#pragma once

#include "harness/fuzz/draft.h"

namespace assay::harness::fuzz {

/// Adds after `x`, which is float32, one of the groups of nodes that runtimes fuse or treat
/// specially. Throws if the one that it drew does not fit.
Wire add_pattern(Draft& draft, const Wire& x);

/// The same, for one of the groups that converters simplify, or a look-alike that they must not.
Wire add_simplifiable(Draft& draft, const Wire& x);

/// Adds after `x` any op of the table that is free of state, with operands and attributes guessed
/// from its signature. Throws if no guess fits.
Wire add_table_op(Draft& draft, const Wire& x);

}  // namespace assay::harness::fuzz
