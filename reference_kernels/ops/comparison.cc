// Ops that compare or classify numbers.

#include <algorithm>
#include <cmath>
#include <functional>

#include "reference_kernels/ops/elementwise.h"
#include "reference_kernels/ops/families.h"

namespace assay::reference {
namespace {

constexpr std::string_view kComparison = "x: T, y: T -> z: bool";
constexpr std::string_view kClassification = "x: T -> y: bool";

/// Whether the node answers with one scalar, because its inputs do not broadcast and need not.
bool differs_in_shape(const Operands& in) {
  if (in.attribute<bool>("incompatible_shape_error")) return false;
  const int rank = std::min(in.shape(0).rank(), in.shape(1).rank());
  const Shape x = in.shape(0).last(rank);
  const Shape y = in.shape(1).last(rank);
  return !std::equal(x.begin(), x.end(), y.begin(),
                     [](std::int64_t a, std::int64_t b) { return a == b || a == 1 || b == 1; });
}

Shapes infer_equality(const Operands& in) {
  return differs_in_shape(in) ? Shapes{Shape()} : broadcast_shapes(in);
}

void eval_equality(Call& call, bool if_equal) {
  if (differs_in_shape(call)) return call.set_output(0, Tensor::scalar(!if_equal));
  map_binary<kAnyType>(call, [&](const auto& x, const auto& y) { return (x == y) == if_equal; });
}

constexpr OpDef equality_row(std::string_view name, void (*eval)(Call&)) {
  return {name,           kComparison, "incompatible_shape_error: bool = true", kAnyType, kExact,
          infer_equality, eval};
}

}  // namespace

Family comparison_ops() {
  static constexpr OpDef kOps[] = {
      equality_row("Equal", [](Call& call) { eval_equality(call, true); }),
      equality_row("NotEqual", [](Call& call) { eval_equality(call, false); }),
      binary<kReals>("Less", kExact, std::less(), kComparison),
      binary<kReals>("LessEqual", kExact, std::less_equal(), kComparison),
      binary<kReals>("Greater", kExact, std::greater(), kComparison),
      binary<kReals>("GreaterEqual", kExact, std::greater_equal(), kComparison),
      unary<kFloats>(
          "IsNan", kExact, [](double x) { return std::isnan(x); }, kClassification),
      unary<kFloats>(
          "IsInf", kExact, [](double x) { return std::isinf(x); }, kClassification),
      unary<kFloats>(
          "IsFinite", kExact, [](double x) { return std::isfinite(x); }, kClassification),
  };
  return kOps;
}

}  // namespace assay::reference
