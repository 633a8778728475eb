#include "reference_kernels/evaluate.h"

namespace assay::reference {

std::vector<Value> evaluate(const BoundNode& node, std::vector<Value> inputs, RunState& run) {
  return with_context([&] { return describe(node.node); },
                      [&] { return Call(node, std::move(inputs), run, &node).evaluate(); });
}

const Tensor& StaticOperands::input(int input) const {
  const Tensor* value = value_of_(input);
  if (value == nullptr) throw UnknownValue();
  return *value;
}

Shapes infer_shapes(const StaticOperands& operands) {
  const BoundNode& node = operands.node();
  Shapes shapes;
  try {
    if (const auto infer = node.op->row.infer) {
      shapes = with_context([&] { return describe(node.node); }, [&] { return infer(operands); });
    }
  } catch (const StaticOperands::UnknownValue&) {
    shapes.clear();
  }
  shapes.resize(operands.output_count());
  return shapes;
}

}  // namespace assay::reference
