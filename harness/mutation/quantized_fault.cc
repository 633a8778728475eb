#include "harness/mutation/quantized_fault.h"

#include "graph/convert.h"
#include "reference_kernels/quantized/builtin_calls.h"
#include "reference_kernels/quantized/recipe.h"

namespace assay::mutation {

using reference::as_tensor;
using reference::Value;

void Kernel::edit_input(int position, const Edit& edit) {
  const int index = tflite::input_index(node(), position);
  if (index != tflite::kAbsent) inputs_[index] = edit(as_tensor(inputs_[index]));
}

std::vector<Value> Kernel::run(reference::RunState& state) && {
  const Tensor activations = as_tensor(inputs_[tflite::input_index(node(), data())]);
  const auto evaluate = [&](const reference::BoundNode& row, std::vector<Value> operands,
                            reference::RunState& run) -> std::vector<Value> {
    const auto result_with = [&](int input, const Tensor& operand) {
      std::vector<Value> changed = operands;
      changed[input] = operand;
      return as_tensor(reference::evaluate(row, std::move(changed), run)[0]);
    };
    if (before_rounding && row.has(reference::kQuantize)) {
      return {result_with(0, before_rounding(as_tensor(operands[0])))};
    }
    if (on_dequantized_data && row.has(reference::kDequantize) &&
        as_tensor(operands[0]).bytes() == activations.bytes()) {
      return {on_dequantized_data(result_with(0, activations))};
    }
    if (multiply && reference::is_product(row)) {
      const int input = row.has(reference::kTransposedConvolution) ? 2 : 0;
      return {multiply([&](const Tensor& x) { return result_with(input, x); },
                       as_tensor(operands[input]), as_tensor(operands[1]))};
    }
    return reference::evaluate(row, std::move(operands), run);
  };
  std::vector<Value> outputs =
      reference::call_within_band(builtin_, std::move(inputs_), {.evaluate = evaluate}, state);
  if (on_output) outputs[0] = on_output(as_tensor(outputs[0]));
  return outputs;
}

harness::JobRunner faulty_backend(
    const Graph& graph, const std::function<bool(const reference::BoundGraph::Statement&)>& strikes,
    const std::function<void(Kernel&)>& inject) {
  const auto call = [strikes, inject](
                        const reference::BoundGraph::Statement& builtin, std::vector<Value> inputs,
                        const reference::RunOptions& options, reference::RunState& state) {
    if (!strikes(builtin)) return call_within_band(builtin, std::move(inputs), options, state);
    Kernel kernel(builtin, std::move(inputs));
    inject(kernel);
    return std::move(kernel).run(state);
  };
  return [&graph, call](const backends::Job& job) {
    const reference::Interpreter interpreter(graph, reference::make_feeds(job.feeds, job.inputs),
                                             job.fetches);
    return backends::Outcome{.outputs = interpreter.run(job.inputs, {.call_builtin = call})};
  };
}

}  // namespace assay::mutation
