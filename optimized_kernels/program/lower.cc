#include "optimized_kernels/program/lower.h"

#include <algorithm>

#include "optimized_kernels/program/body_lowering.h"
#include "optimized_kernels/program/deferral.h"
#include "optimized_kernels/program/planned_list.h"
#include "reference_kernels/interpreter/interpreter.h"

namespace assay::optimized {

bool is_lowered_away(std::string_view op) {
  using enum reference::Traits;
  const reference::Op* found = reference::find_op(op);
  if (found == nullptr) return false;
  const bool does_nothing = found->signature.inputs.empty() && found->signature.outputs.empty();
  return does_nothing || found->row.control == reference::Control::kCall ||
         found->row.has(kIdentity | kShapeOnly | kConstant | kFeedable | kAssertion);
}

namespace {

Lowered try_lowering(const Body& body, const FunctionLibrary& functions,
                     std::span<const TensorName> feeds, std::span<const Tensor> inputs,
                     reference::Traits unpacking, Unrolling& unrolling) {
  Lowered lowered;
  Program& program = lowered.program;
  Fates arguments;
  for (std::size_t i = 0; i < feeds.size(); ++i) {
    arguments.push_back(planned(program.feeds.emplace_back(
        std::make_shared<Edge>(Edge{to_string(feeds[i]), inputs[i].dtype(), inputs[i].shape()}))));
  }
  Destination destination{StepWriter(program, inputs, unpacking), program.budget, unrolling};
  const Fates results = lower_body(destination, body, "", std::move(arguments));
  std::ranges::for_each(results, refuse_if_list);

  if (std::ranges::all_of(results, &Fate::is_planned)) {
    for (const Fate& result : results) program.results.push_back(result.edge);
  } else {
    std::vector<TensorName> names;
    for (std::size_t i = 0; i < results.size(); ++i) {
      names.push_back(
          name_in(destination.remainder, results[i], body.slot_dtypes[body.result_slots[i]]));
    }
    lowered.remainder = destination.remainder.finish(std::move(names), functions, program.results);
  }
  lowered.fixed_feeds = destination.steps.fixed_feeds();

  for (const EdgePtr& result : program.results) ++result->uses;
  for (Step& step : program.steps) discard_if_unused(step);
  sweep(program);
  return lowered;
}

}  // namespace

Lowered lower(const Graph& graph, std::span<const TensorName> feeds,
              std::span<const TensorName> fetches, std::span<const Tensor> inputs,
              reference::Traits unpacking) {
  const Body body = reference::bind_graph(graph, reference::make_feeds(feeds, inputs), fetches);
  for (Unrolling unrolling;;) {
    try {
      return try_lowering(body, graph.functions, feeds, inputs, unpacking, unrolling);
    } catch (const Refusal& refusal) {
      unrolling.refuse(refusal);
    }
  }
}

}  // namespace assay::optimized
