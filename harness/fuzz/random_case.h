#pragma once

#include <cstdint>

#include "harness/run/scope.h"
#include "harness/verdict/options.h"

namespace assay::harness::fuzz {

/// Graph number `index` of a seed, with the reference's outputs. It depends on nothing else but the
/// op table and the scope. Throws if it finds none within the scope.
///
/// It avoids what correct backends disagree on: a cast that overflows, a sum that overflows
/// partway, a shape that rounding decides, and a division by a computed zero. TensorFlow rejects no
/// graph, though its CPU build lacks a kernel for a few, and LiteRT runs every form of .tflite.
Case random_case(std::uint64_t seed, std::int64_t index, Format format = Format::kGraphDef,
                 const JudgeOptions& options = {}, const Scope& scope = {});

/// Whether the scope has room for random graphs of that format.
bool can_draw(Format format, const Scope& scope);

}  // namespace assay::harness::fuzz
