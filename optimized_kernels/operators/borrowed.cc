#include "optimized_kernels/operators/borrowed.h"

#include "optimized_kernels/program/semantics.h"

namespace assay::optimized {

Operator borrow_from_reference(const Step& step) {
  std::vector<Edge> edges;
  for (const EdgePtr& input : step.inputs) edges.push_back(*input);
  return {.run = [node = bind_step(step), edges](const Buffers& buffers) {
    std::vector<Tensor> inputs;
    for (const Edge& edge : edges) {
      const std::shared_ptr<void> unowned(std::shared_ptr<void>(), buffers.inputs[inputs.size()]);
      inputs.push_back(edge.constant ? *edge.constant
                                     : Tensor::over(edge.dtype, edge.shape, unowned));
    }
    const std::vector<Tensor> outputs = evaluate_node(node, std::move(inputs));
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      std::copy_n(outputs[i].bytes(), outputs[i].byte_size(), buffers.outputs[i]);
    }
  }};
}

}  // namespace assay::optimized
