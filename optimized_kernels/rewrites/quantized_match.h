#pragma once

#include <optional>

#include "optimized_kernels/program/step.h"

// The two ends of a quantized builtin: Dequantize, and an activation followed by Quantize.
namespace assay::optimized {

/// Whether both steps are from one builtin. A float tensor between two builtins may be shown, so
/// no bit of a result may depend on whether a rewrite can see through it.
bool are_of_one_builtin(const Step& a, const Step& b);

struct QuantizedEdge {
  EdgePtr edge;
  Grid grid;
};

/// The integers that `real` is dequantized from, if they have a grid.
std::optional<QuantizedEdge> stored_under(const Edge& real);

/// The floats that `step` quantizes, from before any ReLU or clamp that only it reads. The grid's
/// range does the work of those.
std::optional<QuantizedEdge> real_under(const Step& step);

struct FloatOp {
  const Step* step;
  Grid grid;
};

/// The op whose result a builtin quantizes in `step`, if it is one of `ops` and has work to do.
std::optional<FloatOp> float_op_under(const Step& step,
                                      std::initializer_list<std::string_view> ops);

}  // namespace assay::optimized
