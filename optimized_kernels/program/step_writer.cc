#include "optimized_kernels/program/step_writer.h"

#include "graph/convert.h"
#include "optimized_kernels/program/semantics.h"

namespace assay::optimized {

std::optional<Fates> StepWriter::write(const reference::BoundNode& node, const Fates& inputs,
                                       const std::string& prefix) {
  if (node.has(reference::kIdentity)) return inputs;
  std::vector<EdgePtr> edges;
  for (const Fate& input : inputs) {
    if (input.list) return std::nullopt;
    edges.push_back(input.edge);
  }
  if (node.output_dtypes.empty()) return Fates{};
  const auto fix = [&](const EdgePtr& edge) { return fed_values_.fix(edge); };
  std::optional<Step> step = make_step(node, std::move(edges), fix, unpacking_);
  if (!step) return std::nullopt;

  Fates outputs;
  for (const EdgePtr& output : step->outputs) outputs.push_back(planned(output));
  if (node.has(reference::kConstant)) program_.budget.exempt(*step->output().constant);
  if (!step->output().constant) {
    for (const EdgePtr& input : step->inputs) program_.budget.keep(*input);
    step->name.insert(0, prefix);
    Step& added = program_.steps.emplace_back(std::move(*step));
    attach(added);
    if (!node.has(reference::kStateful)) fed_values_.follow(added);
  }
  return outputs;
}

std::optional<std::int64_t> StepWriter::selector(const EdgePtr& edge, bool is_in_loop) {
  if (edge == nullptr || edge->shape.rank() > 0 || !(kIntegers | DType::kBool).has(edge->dtype) ||
      (edge->producer && !is_in_loop)) {
    return std::nullopt;
  }
  const std::optional<Tensor> value = counted_value(edge);
  if (!value) return std::nullopt;
  return to_vector<std::int64_t>(*value)[0];
}

std::optional<Tensor> StepWriter::counted_value(const EdgePtr& edge) {
  return fed_values_.follows_from_integers(*edge) ? fed_values_.fix(edge)->constant
                                                  : edge->constant;
}

}  // namespace assay::optimized
