#include "harness/suites/op_test_names.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "graph/prune.h"
#include "reference_kernels/interpreter/bound_graph.h"
#include "reference_kernels/table/op_table.h"

namespace assay::harness {
namespace {

using NamedTensors = decltype(Example::inputs);

/// A tensor of the model that a stored one may be, with what the model says of it.
struct Candidate {
  std::string name;
  PartialShape shape;
  /// Given only for a graph's outputs: an input's stored dtype often differs from the model's.
  std::optional<DType> dtype;

  bool fits(const Tensor& stored) const {
    const auto agree = [](std::int64_t size, std::int64_t given) {
      return size < 0 || size == given;
    };
    return (!dtype || dtype == stored.dtype()) &&
           (!shape || std::ranges::equal(*shape, stored.shape(), agree));
  }
};
using Candidates = std::vector<Candidate>;

/// Each tensor takes the first name left that fits it, or else the first one left.
void assign_names(Candidates left, std::string_view role, NamedTensors& tensors) {
  if (left.size() != tensors.size()) {
    std::vector<std::string_view> names;
    for (const Candidate& candidate : left) names.push_back(candidate.name);
    bad_input("its {} {} have no names, and the model has {} that they could be: {}",
              tensors.size(), role, names.size(), fmt::join(names, ", "));
  }
  for (auto& entry : tensors) {
    auto taken =
        std::ranges::find_if(left, [&](const auto& one) { return one.fits(entry.second); });
    if (taken == left.end()) taken = left.begin();
    entry.first = taken->name;
    left.erase(taken);
  }
}

Candidates tensors_at(const tflite::Subgraph& model, const std::vector<int>& indices) {
  const std::vector<std::string> keys = tflite::tensor_keys(model);
  Candidates picked;
  for (const int index : indices) {
    const tflite::TensorDef& tensor = model.tensors[index];
    picked.push_back(
        {keys[index], tensor.shape_signature.rank() > 0 ? tensor.shape_signature : tensor.shape});
  }
  return picked;
}

/// If they are more than `count`, those go that need no feed: the unread, then those with defaults.
Candidates fed_nodes(const Graph& graph, std::size_t count) {
  std::vector<const Node*> fed;
  for (const Node& node : graph.nodes) {
    if (reference::has_trait(node.op, reference::kFeedable)) fed.push_back(&node);
  }
  const std::set<std::string_view> read = nodes_read(graph.nodes);
  if (fed.size() > count) std::erase_if(fed, [&](auto node) { return !read.contains(node->name); });
  if (fed.size() > count) std::erase_if(fed, [](auto node) { return !is_placeholder(*node); });
  Candidates candidates;
  for (const Node* node : fed) {
    const auto* shape = std::get_if<PartialShape>(node->attributes.find("shape"));
    candidates.push_back({node->name, shape != nullptr ? *shape : std::nullopt});
  }
  return candidates;
}

/// The nodes that compute a tensor which nothing reads. Constants count only if nothing else does.
std::vector<TensorName> final_nodes(const Graph& graph) {
  const std::set<std::string_view> read = nodes_read(graph.nodes);
  std::vector<TensorName> computed;
  std::vector<TensorName> given;
  for (const Node& node : graph.nodes) {
    const reference::Op* op = reference::find_op(node.op);
    if (read.contains(node.name) || (op != nullptr && op->signature.outputs.empty())) continue;
    (node.inputs.empty() ? given : computed).push_back({node.name});
  }
  return computed.empty() ? given : computed;
}

/// Every output of those nodes.
Candidates outputs_of(const Graph& graph, const std::vector<TensorName>& nodes,
                      const NamedTensors& inputs) {
  std::vector<reference::Feed> feeds;
  for (const auto& [name, tensor] : inputs) {
    const DType* dtype = std::get_if<DType>(graph.find(name)->attributes.find("dtype"));
    feeds.push_back({{name}, dtype != nullptr ? *dtype : tensor.dtype()});
  }
  const reference::BoundGraph bound = reference::bind_graph(graph, feeds, nodes);
  Candidates outputs;
  for (const TensorName& node : nodes) {
    for (const auto& statement : bound.statements) {
      if (statement.bound.node.name != node.node) continue;
      int index = 0;
      for (const DType dtype : statement.bound.output_dtypes) {
        outputs.push_back({.name = to_string(TensorName{node.node, index++}), .dtype = dtype});
      }
    }
  }
  return outputs;
}

Candidates fetched_tensors(const Graph& graph, const Example& example) {
  const std::vector<TensorName> nodes = final_nodes(graph);
  Candidates candidates;
  try {
    candidates = outputs_of(graph, nodes, example.inputs);
  } catch (const Error&) {
    // Another backend may have the op that the reference lacks.
    for (const TensorName& node : nodes) candidates.push_back({node.node});
  }
  const NamedTensors& stored = example.outputs;
  if (candidates.size() > stored.size()) {
    std::erase_if(candidates, [&](const Candidate& one) {
      return std::ranges::none_of(stored,
                                  [&](const auto& entry) { return one.fits(entry.second); });
    });
  }
  // A test of one op may fetch only its first outputs.
  if (nodes.size() == 1 && candidates.size() > stored.size()) candidates.resize(stored.size());
  return candidates;
}

}  // namespace

bool lacks_names(const Example& example) { return example.outputs.at(0).first.empty(); }

void name_by_model(const tflite::Subgraph& model, Example& example) {
  assign_names(tensors_at(model, model.inputs), "inputs", example.inputs);
  assign_names(tensors_at(model, model.outputs), "outputs", example.outputs);
}

bool name_by_kept_names(const tflite::Subgraph& model, const Graph& graph, Example& example) {
  const auto is_kept = [&](const Candidate& tensor) {
    return graph.find(tensor.name.substr(0, tensor.name.find(':'))) != nullptr;
  };
  const auto are_kept = [&](const std::vector<int>& indices, const NamedTensors& tensors) {
    return indices.size() == tensors.size() &&
           std::ranges::all_of(tensors_at(model, indices), is_kept);
  };
  const bool kept =
      are_kept(model.inputs, example.inputs) && are_kept(model.outputs, example.outputs);
  if (kept) name_by_model(model, example);
  return kept;
}

void name_by_graph(const Graph& graph, Example& example) {
  assign_names(fed_nodes(graph, example.inputs.size()), "inputs", example.inputs);
  assign_names(fetched_tensors(graph, example), "outputs", example.outputs);
}

}  // namespace assay::harness
