#pragma once

#include <span>

#include "reference_kernels/op_def.h"

namespace assay::reference {

using Family = std::span<const OpDef>;

Family activation_ops();
Family arithmetic_ops();
Family cast_ops();
Family comparison_ops();
Family complex_ops();
Family control_flow_ops();
Family identity_ops();
Family logic_ops();
Family math_ops();

// Listed by hand, because linkers drop self-registering objects from a static library.
inline constexpr Family (*kFamilies[])() = {
    // clang-format off
    activation_ops,
    arithmetic_ops,
    cast_ops,
    comparison_ops,
    complex_ops,
    control_flow_ops,
    identity_ops,
    logic_ops,
    math_ops,
    // clang-format on
};

}  // namespace assay::reference
