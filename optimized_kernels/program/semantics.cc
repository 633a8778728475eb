#include "optimized_kernels/program/semantics.h"

#include <algorithm>

#include "graph/quantized_dtypes.h"

namespace assay::optimized {
namespace {

std::string output_name(const Step& step) {
  return to_string(TensorName{step.name, static_cast<int>(step.outputs.size())});
}

/// Gives the step constant outputs, if it can and may.
bool try_fold(const reference::BoundNode& node, Step& step, reference::Traits unpacking) {
  if (!is_foldable(step) || step.has(unpacking)) return false;
  for (Tensor& result : fold(node, step)) {
    step.outputs.push_back(make_constant(output_name(step), std::move(result)));
  }
  return true;
}

reference::Shapes infer_step(const reference::BoundNode& node, Step& step,
                             const FixValue& fix_value) {
  std::vector<Shape> shapes;
  for (const EdgePtr& input : step.inputs) shapes.push_back(input->shape);
  return infer_shapes(
      reference::StaticOperands(node, std::move(shapes), [&](int index) -> const Tensor* {
        EdgePtr& input = step.inputs.at(index);
        if (!input->constant) {
          EdgePtr fixed = fix_value(input);
          if (fixed == nullptr) return nullptr;
          input = std::move(fixed);
        }
        return &*input->constant;
      }));
}

}  // namespace

std::optional<Step> make_step(const reference::BoundNode& node, std::vector<EdgePtr> inputs,
                              const FixValue& fix_value, reference::Traits unpacking) {
  const std::vector<DType>& dtypes = node.output_dtypes;
  const auto is_tensor = [](DType dtype) { return kStorable.has(dtype); };
  if (!std::all_of(dtypes.begin(), dtypes.end(), is_tensor)) return std::nullopt;

  Step step{.name = node.node.name,
            .op = node.node.op,
            .inputs = std::move(inputs),
            .traits = node.op->row.traits};
  for (const auto& declared : node.op->signature.attributes) {
    step.attributes.set(declared.name, node.node.attributes.at(declared.name));
  }
  if (try_fold(node, step, unpacking)) return step;
  const reference::Shapes shapes = infer_step(node, step, fix_value);
  if (try_fold(node, step, unpacking)) return step;

  for (const EdgePtr& input : step.inputs) {
    if (input->dtype == DType::kString && !input->constant) return std::nullopt;
  }
  for (std::size_t i = 0; i < dtypes.size(); ++i) {
    if (!shapes[i] || (kQuantized | DType::kString).has(dtypes[i])) return std::nullopt;
    with_context([&] { return describe(step); }, [&] { checked_byte_size(dtypes[i], *shapes[i]); });
    step.outputs.push_back(std::make_shared<Edge>(Edge{output_name(step), dtypes[i], *shapes[i]}));
  }
  return step;
}

Step make_step(std::string name, std::string op, Attributes attributes,
               std::vector<EdgePtr> inputs) {
  const Step draft{std::move(name), std::move(op), std::move(attributes), std::move(inputs)};
  return make_step(bind_step(draft), draft.inputs, [](const EdgePtr&) { return nullptr; }).value();
}

bool is_foldable(const Step& step) {
  const auto is_constant = [](const EdgePtr& input) { return input->constant.has_value(); };
  return !step.has(reference::kStateful) &&
         (step.has(reference::kShapeOnly) || std::ranges::all_of(step.inputs, is_constant));
}

std::vector<Tensor> fold(const reference::BoundNode& node, const Step& step) {
  std::vector<Tensor> values;
  for (const EdgePtr& input : step.inputs) {
    values.push_back(input->constant ? *input->constant : Tensor(input->dtype, input->shape));
  }
  return evaluate_node(node, std::move(values));
}

reference::BoundNode bind_step(const Step& step) {
  std::vector<DType> dtypes;
  for (const EdgePtr& input : step.inputs) dtypes.push_back(input->dtype);
  dtypes.resize(dtypes.size() - step.fusion.bias.has_value() - step.fusion.residual.has_value());
  return reference::bind_node({.name = step.name, .op = step.op, .attributes = step.attributes},
                              std::move(dtypes));
}

const Tensor& constant_input(const Step& step, int index) {
  const std::optional<Tensor>& value = step.input(index).constant;
  require(value.has_value(), "the plan needs the value of input {}, which is not constant", index);
  return *value;
}

std::vector<Tensor> evaluate_node(const reference::BoundNode& node, std::vector<Tensor> inputs) {
  reference::RunState state;
  std::vector<reference::Value> values(std::make_move_iterator(inputs.begin()),
                                       std::make_move_iterator(inputs.end()));
  std::vector<Tensor> outputs;
  for (const reference::Value& result : evaluate(node, std::move(values), state)) {
    outputs.push_back(reference::as_tensor(result));
  }
  return outputs;
}

}  // namespace assay::optimized
