#include "harness/mutation/model_backend.h"

#include "harness/mutation/edits.h"

namespace assay::mutation {
namespace {

void store_as(DType storage, Tensor& tensor) {
  if (tensor.dtype() == kFloat32) tensor = through(storage, tensor);
}

std::vector<reference::Value> stored_as(DType storage, std::vector<reference::Value> values) {
  for (reference::Value& value : values) {
    if (auto* tensor = std::get_if<Tensor>(&value)) store_as(storage, *tensor);
  }
  return values;
}

}  // namespace

backends::Outcome ModelBackend::operator()(const backends::Job& job) const {
  const auto evaluate = [&](const reference::BoundNode& node, std::vector<reference::Value> inputs,
                            reference::RunState& run) {
    inputs = stored_as(storage, std::move(inputs));
    if (fault == nullptr || node.node.name != layer) {
      return stored_as(storage, reference::evaluate(node, std::move(inputs), run));
    }
    reference::BoundNode copy = node;
    Site site(copy, node, std::move(inputs), run);
    fault->inject(site);
    return stored_as(storage, std::move(site.outputs()));
  };
  const reference::Interpreter interpreter(*graph, reference::make_feeds(job.feeds, job.inputs),
                                           job.fetches);
  backends::Outcome outcome{.outputs = interpreter.run(job.inputs, {.evaluate = evaluate})};
  for (Tensor& output : outcome.outputs) store_as(shown, output);
  return outcome;
}

}  // namespace assay::mutation
