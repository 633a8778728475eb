#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "optimized_kernels/cpu/isa.h"
#include "optimized_kernels/program/step.h"

namespace assay::optimized::q8 {

using RangeFunction = std::function<void(const std::uint8_t* a, const std::uint8_t* b,
                                         std::uint8_t* y, std::int64_t count)>;

/// For a q8.Lookup (b is ignored; its one run-time input is input 0), or a q8.Add whose operands
/// both have the output's size; else nothing. y may be a or b.
std::optional<RangeFunction> range_function(const Step& step, Isa isa);

/// The same for every elementwise op on 8-bit tensors, as if none of its operands were broadcast.
std::optional<RangeFunction> element_function(const Step& step, Isa isa);

}  // namespace assay::optimized::q8
