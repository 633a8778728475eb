#include "harness/verdict/layer_map.h"

#include <algorithm>

#include "formats/tflite/builtin_node.h"
#include "formats/tflite/file.h"
#include "graph/functions.h"

namespace assay::harness {
namespace {

using reference::BoundGraph;
using reference::Control;

struct SlotFacts {
  /// It follows from constants and shapes. A backend may fold it, and so need not show it.
  bool is_static = false;
  bool is_enclosed = false;
  bool is_read = false;
  bool is_fetched = false;
};

std::vector<SlotFacts> study_slots(const BoundGraph& graph) {
  std::vector<SlotFacts> slots(graph.slot_dtypes.size());
  std::vector<bool> is_enclosed;
  for (const BoundGraph::Statement& statement : graph.statements) {
    const reference::BoundNode& node = statement.bound;
    SlotFacts facts{.is_static = !node.has(reference::kStateful),
                    .is_enclosed = statement.control() == Control::kSwitch ||
                                   statement.control() == Control::kEnter};
    for (const int slot : statement.input_slots) {
      facts.is_static &= slots[slot].is_static;
      facts.is_enclosed |= slots[slot].is_enclosed || graph.slot_dtypes[slot] == DType::kResource;
      slots[slot].is_read = true;
    }
    for (const int source : statement.control_sources) facts.is_enclosed |= is_enclosed[source];
    facts.is_static |= node.has(reference::kShapeOnly);
    is_enclosed.push_back(facts.is_enclosed);
    std::fill_n(slots.begin() + statement.first_output_slot, node.output_dtypes.size(), facts);
  }
  for (const int slot : graph.result_slots) slots[slot].is_fetched = true;
  return slots;
}

/// A builtin calls a body too, but most are one kernel.
bool calls_block(const BoundGraph::Statement& statement) {
  if (!tflite::is_builtin(statement.bound.node)) return !statement.callees.empty();
  return statement.bound.node.op == "WHILE" || statement.bound.node.op == "IF";
}

}  // namespace

LayerMap::LayerMap(const Case& test, const BoundGraph& graph) : case_(test) {
  for (const Node& node : test.graph.nodes) nodes_[node.name] = &node;
  const bool is_tflite = test.job.model.format == Format::kTfLite;
  std::unordered_map<std::string, int> makers;  // Of a .tflite: the operator behind each tensor.
  if (is_tflite) {
    const tflite::File file = tflite::parse_file(test.job.model.bytes);
    const tflite::Subgraph& main = file.subgraphs[0];
    const std::vector<std::string> keys = tflite::tensor_keys(main);
    for (int i = 0; i < std::ssize(keys); ++i) tensor_indices_[keys[i]] = i;
    for (int i = 0; i < std::ssize(main.operators); ++i) {
      for (const int output : main.operators[i].outputs) makers[keys[output]] = i;
    }
  }

  const std::vector<SlotFacts> slots = study_slots(graph);
  std::map<std::pair<bool, int>, Layer> by_position;
  for (int position = 0; position < std::ssize(graph.statements); ++position) {
    const BoundGraph::Statement& statement = graph.statements[position];
    const Node* node = nodes_.at(statement.bound.node.name);
    for (int i = 0; i < std::ssize(statement.bound.output_dtypes); ++i) {
      const SlotFacts& facts = slots[statement.first_output_slot + i];
      if (facts.is_enclosed) enclosed_.insert(node->name);
      const bool can_show = facts.is_read && !facts.is_static && !facts.is_enclosed &&
                            kAnyType.has(statement.bound.output_dtypes[i]);
      const auto maker = makers.find(node->name);
      const bool has_operator = maker != makers.end() && i == 0;
      // A .tflite's state has no tensor. An output that no operator makes must still be judged.
      if (!facts.is_fetched && !(can_show && (has_operator || !is_tflite))) continue;
      // In a .tflite, a later output is a node of its own that names it, and joins its operator.
      const bool is_alias = has_operator && statement.bound.has(reference::kIdentity);
      Layer& layer = by_position[{has_operator, has_operator ? maker->second : position}];
      layer.node = is_alias ? nodes_.at(node->inputs[0].node) : node;
      layer.operator_index = has_operator ? maker->second : -1;
      layer.outputs.push_back({node->name, i});
      has_blocks_ |= facts.is_enclosed || calls_block(statement);
    }
  }
  for (auto& [position, layer] : by_position) layers_.push_back(std::move(layer));
}

bool LayerMap::fetches_show_all() const {
  const std::set<TensorName> fetched(case_.job.fetches.begin(), case_.job.fetches.end());
  return std::all_of(layers_.begin(), layers_.end(), [&](const Layer& layer) {
    return std::all_of(layer.outputs.begin(), layer.outputs.end(),
                       [&](const TensorName& name) { return fetched.contains(name); });
  });
}

backends::Job LayerMap::expose(std::span<const TensorName> tensors) const {
  backends::Job job = case_.job;
  std::set<TensorName> fetched(job.fetches.begin(), job.fetches.end());
  for (const TensorName& name : tensors) {
    if (fetched.insert(name).second) job.fetches.push_back(name);
  }
  if (job.model.format == Format::kTfLite) {
    std::vector<int> outputs;
    for (const TensorName& name : job.fetches) {
      if (fetched.erase(name) > 0) outputs.push_back(tensor_indices_.at(name.node));
    }
    job.model.bytes = tflite::with_outputs(job.model.bytes, outputs);
  }
  return job;
}

void LayerMap::collect(const Layer& layer, const TensorValues& known, Case& piece) const {
  std::set<std::string_view> taken;
  std::set<TensorName> fed;
  std::vector<std::string_view> pending;
  for (const TensorName& output : layer.outputs) pending.push_back(output.node);
  pending.push_back(layer.node->name);
  while (!pending.empty()) {
    const Node& node = *nodes_.at(pending.back());
    pending.pop_back();
    if (!taken.insert(node.name).second) continue;
    Node& copy = piece.graph.nodes.emplace_back(node);
    if (!enclosed_.contains(node.name)) copy.control_inputs.clear();
    // Pruning has dropped the others.
    std::erase_if(copy.control_inputs,
                  [&](const std::string& name) { return !enclosed_.contains(name); });
    for (const std::string& control : copy.control_inputs)
      pending.push_back(nodes_.at(control)->name);
    for (const TensorName& input : node.inputs) {
      if (input.node == layer.node->name || !known.contains(input)) {
        pending.push_back(input.node);
      } else if (fed.insert(input).second) {
        piece.job.feeds.push_back(input);
        piece.job.inputs.push_back(known.at(input));
      }
    }
  }
  for (const TensorName& feed : fed) {
    if (taken.insert(nodes_.at(feed.node)->name).second) {
      piece.graph.nodes.push_back({.name = feed.node, .op = "Placeholder"});
    }
  }
}

TensorValues LayerMap::hide_before(const Layer& layer, TensorValues known, int depth) const {
  for (int level = 0; level < depth; ++level) {
    for (const TensorName& input : cut(layer, known).job.feeds) {
      if (std::ranges::count(case_.job.feeds, input) == 0) known.erase(input);
    }
  }
  return known;
}

Case LayerMap::cut(const Layer& layer, const TensorValues& known) const {
  Case piece;
  collect(layer, known, piece);
  piece.graph.functions = functions_reached(piece.graph.nodes, case_.graph.functions);
  for (const TensorName& output : layer.outputs) {
    piece.job.fetches.push_back(output);
    piece.output_names.push_back(to_string(output));
    piece.expected.push_back(known.at(output));
  }
  return piece;
}

}  // namespace assay::harness
