#include "optimized_kernels/rewrites/quantized_match.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "optimized_kernels/rewrites/match.h"

namespace assay::optimized {
namespace {

struct Bounds {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
};

/// What `step` clamps its first input to, if that is all it does.
std::optional<Bounds> bounds_of(const Step& step) {
  if (step.op == "Relu") return Bounds{.lowest = 0};
  if (step.op == "Relu6") return Bounds{.lowest = 0, .highest = 6};
  if (step.op != "Maximum" && step.op != "Minimum") return std::nullopt;
  const std::optional<float> bound = scalar_of(step.input(1));
  if (!bound || std::isnan(*bound) || step.input(0).shape != step.output().shape) {
    return std::nullopt;
  }
  return step.op == "Maximum" ? Bounds{.lowest = *bound} : Bounds{.highest = *bound};
}

}  // namespace

bool are_of_one_builtin(const Step& a, const Step& b) {
  const auto call = [](std::string_view name) { return name.substr(0, name.rfind('/') + 1); };
  return call(a.name) == call(b.name);
}

std::optional<QuantizedEdge> stored_under(const Edge& real) {
  if (real.producer == nullptr || !real.producer->has(reference::kDequantize)) return std::nullopt;
  const std::optional<Grid> grid = grid_of(*real.producer);
  if (!grid) return std::nullopt;
  return QuantizedEdge{real.producer->inputs[0], *grid};
}

std::optional<QuantizedEdge> real_under(const Step& step) {
  const std::optional<Grid> grid = step.has(reference::kQuantize) ? grid_of(step) : std::nullopt;
  if (!grid) return std::nullopt;
  QuantizedEdge real{step.inputs[0], *grid};
  while (const Step* activation = sole_producer(*real.edge)) {
    const std::optional<Bounds> bounds = bounds_of(*activation);
    if (!bounds) break;
    const Grid outer = real.grid;
    real.grid.lowest = nearest_stored(bounds->lowest, outer);
    real.grid.highest = nearest_stored(bounds->highest, outer);
    real.edge = activation->inputs[0];
  }
  return real;
}

std::optional<FloatOp> float_op_under(const Step& step,
                                      std::initializer_list<std::string_view> ops) {
  const std::optional<QuantizedEdge> real = real_under(step);
  const Step* op = real ? sole_producer(*real->edge) : nullptr;
  if (op == nullptr || std::ranges::count(ops, op->op) == 0 || !are_of_one_builtin(*op, step) ||
      op->input(0).size() == 0 || op->output().size() == 0) {
    return std::nullopt;
  }
  return FloatOp{op, real->grid};
}

}  // namespace assay::optimized
