// Constants, and the ops that pass their input on, perhaps after a check.

#include <algorithm>
#include <cmath>

#include "graph/convert.h"
#include "graph/quantized_dtypes.h"
#include "reference_kernels/ops/families.h"
#include "reference_kernels/table/call.h"

namespace assay::reference {
namespace {

Shapes infer_const(const Operands& in) {
  const auto& value = in.attribute<Tensor>("value");
  if (value.dtype() != in.output_dtype(0)) {
    bad_input("its dtype is {}, but its value is {}", in.output_dtype(0), value.dtype());
  }
  return {value.shape()};
}

Shapes infer_forward(const Operands& in) {
  Shapes shapes(in.input_count());
  for (int i = 0; i < in.input_count(); ++i) {
    if (kStorable.has(in.dtype(i))) shapes[i] = in.shape(i);
  }
  return shapes;
}

void eval_forward(Call& call) {
  for (int i = 0; i < call.input_count(); ++i) call.set_output(i, call.value(i));
}

Shapes infer_ensure_shape(const Operands& in) {
  const Shape& shape = in.shape(0);
  if (const auto& wanted = in.attribute<PartialShape>("shape")) {
    require(
        std::equal(wanted->begin(), wanted->end(), shape.begin(), shape.end(),
                   [](std::int64_t size, std::int64_t given) { return size < 0 || size == given; }),
        "shape {} does not match {}", shape, *wanted);
  }
  return {shape};
}

void eval_check_numerics(Call& call) {
  for (const double x : to_vector<double>(call.input(0))) {
    require(std::isfinite(x), "{}: the tensor holds {}", call.attribute<std::string>("message"), x);
  }
  eval_forward(call);
}

void eval_assert(Call& call) {
  if (call.integer(0) != 0) return;
  // A negative count asks for every element.
  constexpr std::int64_t kMostShown = 1000;
  const std::int64_t asked = call.attribute<std::int64_t>("summarize");
  const std::int64_t shown = asked < 0 ? kMostShown : std::min(asked, kMostShown);
  std::vector<std::string> data;
  for (int i = 1; i < call.input_count(); ++i) {
    data.push_back(summarize(call.input(i), shown));
  }
  fail("assertion failed{}{}", data.empty() ? "" : ": ", fmt::join(data, " "));
}

constexpr OpDef forwarding_row(std::string_view name, std::string_view attributes = "",
                               std::string_view signature = "input: T -> output: T") {
  return {name, signature, attributes, kAnyValue, kExact, infer_forward, eval_forward};
}

}  // namespace

Family identity_ops() {
  static constexpr OpDef kOps[] = {
      {.name = "Const",
       .signature = "-> output: dtype",
       .attributes = "value: tensor",
       .types = kAnyType,
       .rounding = kNative,
       .infer = infer_const,
       .eval = [](Call& call) { call.set_output(0, call.attribute<Tensor>("value")); },
       .traits = kConstant},
      {.name = "Placeholder",
       .signature = "-> output: dtype",
       .attributes = "shape: shape = ?",
       .types = kAnyType,
       .traits = kFeedable,
       .control = Control::kPlaceholder},
      forwarding_row("PlaceholderWithDefault", "shape: shape = ?", "input: dtype -> output: dtype")
          .with(kFeedable | kIdentity),
      forwarding_row("Identity").with(kIdentity),
      forwarding_row("IdentityN", "", "input: *T -> output: *T").with(kIdentity),
      forwarding_row("Snapshot").with(kIdentity),
      forwarding_row("StopGradient").with(kIdentity),
      forwarding_row("PreventGradient", "message: string = ''").with(kIdentity),
      forwarding_row("LoopCond", "", "input: bool -> output: bool").with(kLoopOnly),
      {.name = "EnsureShape",
       .signature = "input: T -> output: T",
       .attributes = "shape: shape",
       .types = kAnyType,
       .infer = infer_ensure_shape,
       .eval = eval_forward},
      {.name = "CheckNumerics",
       .signature = "tensor: T -> output: T",
       .attributes = "message: string",
       .types = kFloats,
       .infer = same_shape,
       .eval = eval_check_numerics,
       .traits = kStateful},
      {.name = "Assert",
       .signature = "condition: bool, data: *T ->",
       .attributes = "summarize: int = 3",
       .types = kAnyType,
       .eval = eval_assert,
       .traits = kAssertion | kStateful},
      {.name = "NoOp", .signature = "->", .eval = eval_forward},
  };
  return kOps;
}

}  // namespace assay::reference
