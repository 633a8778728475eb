#include "harness/minimize/graph_dissection.h"

#include <set>
#include <unordered_map>

#include "graph/functions.h"
#include "harness/minimize/trial.h"

namespace assay::harness {
namespace {

/// By position: whether the statement's outputs are visible outside every loop.
std::vector<bool> find_outermost_statements(const reference::BoundGraph& graph) {
  std::vector<bool> is_outermost(graph.statements.size());
  for (const reference::BoundGraph::Unit& unit : graph.frames[0].units) {
    if (unit.statement >= 0) {
      is_outermost[unit.statement] = true;
      continue;
    }
    for (const reference::BoundGraph::Unit& inner : graph.frames[unit.loop].units) {
      if (inner.statement < 0) continue;
      is_outermost[inner.statement] =
          graph.statements[inner.statement].control() == reference::Control::kExit;
    }
  }
  return is_outermost;
}

}  // namespace

GraphDissection::GraphDissection(const Case& test, backends::Seconds timeout)
    : case_(test),
      timeout_(timeout),
      interpreter_(test.graph, reference::make_feeds(test.job.feeds, test.job.inputs),
                   test.job.fetches),
      runs_once_(statements().size()) {
  for (const Node& node : test.graph.nodes) originals_[node.name] = &node;
  const std::vector<bool> is_outermost = find_outermost_statements(interpreter_.graph());
  find_edges(is_outermost);
  record_values(is_outermost);
}

void GraphDissection::find_edges(const std::vector<bool>& is_outermost) {
  for (const TensorName& feed : case_.job.feeds) {
    edges_.push_back({.name = feed, .value = case_.job.inputs[edges_.size()]});
  }
  edges_.resize(interpreter_.graph().slot_dtypes.size());
  for (int position = 0; position < std::ssize(statements()); ++position) {
    const Statement& statement = statements()[position];
    const bool is_static = statement.bound.has(reference::kShapeOnly) ||
                           (!statement.bound.has(reference::kStateful) &&
                            std::all_of(statement.input_slots.begin(), statement.input_slots.end(),
                                        [&](int slot) { return edges_[slot].is_static; }));
    for (int i = 0; i < std::ssize(statement.bound.output_dtypes); ++i) {
      edges_[statement.first_output_slot + i] = {.name = {statement.bound.node.name, i},
                                                 .producer = position,
                                                 .is_static = is_static,
                                                 .is_inside_loop = !is_outermost[position]};
    }
    if (is_outermost[position] && !is_constant(position)) choices_.push_back(position);
  }
}

void GraphDissection::record_values(const std::vector<bool>& is_outermost) {
  std::unordered_map<const Statement*, int> positions;
  for (int position = 0; position < std::ssize(statements()); ++position) {
    if (is_outermost[position]) positions[&statements()[position]] = position;
  }
  const auto watch = [&](const Statement& statement, std::span<const reference::Value> outputs) {
    const auto position = positions.find(&statement);
    if (position == positions.end()) return;
    runs_once_[position->second] = true;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const auto* tensor = std::get_if<Tensor>(&outputs[i]);
      if (tensor != nullptr && kAnyType.has(tensor->dtype())) {
        edges_[statement.first_output_slot + i].value = *tensor;
      }
    }
  };
  try {
    interpreter_.run(case_.job.inputs,
                     {.deadline = backends::deadline_after(timeout_), .watch = watch});
  } catch (const Error&) {
    if (!case_.expect_error) throw;
  }
}

std::optional<int> GraphDissection::find(std::string_view name) const {
  for (const int position : choices_) {
    if (node(position).name == name) return position;
  }
  return std::nullopt;
}

void GraphDissection::prefer(const TensorValues& values) {
  for (Edge& edge : edges_) replace_if_alike(edge.value, edge.name, values);
}

std::vector<bool> GraphDissection::enclose(const Selection& selection) const {
  std::vector<bool> members(statements().size());
  Selection pending = selection;
  while (!pending.empty()) {
    const int position = pending.back();
    pending.pop_back();
    if (members[position]) continue;
    members[position] = true;
    const Statement& statement = statements()[position];
    for (const int slot : statement.input_slots) {
      const Edge& edge = edges_[slot];
      if (edge.producer < 0) continue;
      if (!edge.value || is_constant(edge.producer)) pending.push_back(edge.producer);
    }
    // Control inputs are what places such a node in its loop or branch.
    if (!runs_once_[position]) {
      pending.insert(pending.end(), statement.control_sources.begin(),
                     statement.control_sources.end());
    }
  }
  return members;
}

std::vector<TensorName> GraphDissection::fetches_of(const std::vector<bool>& members) const {
  const reference::BoundGraph& graph = interpreter_.graph();
  std::set<int> wanted(graph.result_slots.begin(), graph.result_slots.end());
  for (std::size_t position = 0; position < members.size(); ++position) {
    const std::vector<int>& inputs = statements()[position].input_slots;
    if (!members[position]) wanted.insert(inputs.begin(), inputs.end());
  }
  std::vector<TensorName> fetches;
  for (const int slot : wanted) {
    const Edge& edge = edges_[slot];
    if (edge.producer < 0 || !members[edge.producer] || is_constant(edge.producer)) continue;
    const bool lies_past_error =
        case_.expect_error && !edge.is_inside_loop && kAnyType.has(graph.slot_dtypes[slot]);
    if (edge.value || lies_past_error) fetches.push_back(edge.name);
  }
  return fetches;
}

Node GraphDissection::copy_of(int position) const {
  Node copy = node(position);
  const Node& original = *originals_.at(copy.name);
  // Pruning may have changed its inputs.
  if (reference::has_trait(original.op, reference::kAssertion)) return copy;
  // As the file had them, since a backend may get a default wrong; but colocation names other
  // nodes.
  copy.op = original.op;
  copy.attributes = {};
  for (const auto& [name, value] : original.attributes) {
    if (name != "_class" && !std::holds_alternative<Error>(value)) copy.attributes.set(name, value);
  }
  return copy;
}

TensorName GraphDissection::add_source(const Edge& edge, Graph& graph, backends::Job& job) const {
  const Node& original = *originals_.at(edge.name.node);
  const Tensor& value = edge.value.value();
  Node source{.name = edge.name.node, .attributes = {{"dtype", value.dtype()}}};
  const bool name_may_be_taken =
      edge.name.index > 0 || (edge.producer < 0 && !is_placeholder(original));
  if (name_may_be_taken) {
    source.name += fmt::format("_{}", edge.name.index);
    while (originals_.contains(source.name)) source.name += '_';
  }
  if (edge.is_static) {
    source.op = "Const";
    source.attributes.set("value", value);
  } else {
    source.op = "Placeholder";
    // A shape that the graph leaves open stays open.
    const Attribute* declared = original.attributes.find("shape");
    if (!is_placeholder(original)) source.attributes.set("shape", PartialShape(value.shape()));
    if (is_placeholder(original) && declared != nullptr) source.attributes.set("shape", *declared);
    job.feeds.push_back({source.name});
    job.inputs.push_back(value);
  }
  return {graph.nodes.emplace_back(std::move(source)).name};
}

std::optional<Case> GraphDissection::cut(const Selection& selection) const {
  const std::vector<bool> members = enclose(selection);
  Graph graph{.producer = case_.graph.producer};
  backends::Job job{.fetches = fetches_of(members)};
  if (job.fetches.empty()) return std::nullopt;

  std::map<int, TensorName> sources;  // By slot.
  for (int position = 0; position < std::ssize(members); ++position) {
    if (!members[position]) continue;
    const Statement& statement = statements()[position];
    Node copy = copy_of(position);
    copy.inputs.clear();
    copy.control_inputs.clear();
    for (const int slot : statement.input_slots) {
      const Edge& edge = edges_[slot];
      const bool is_cut = edge.producer < 0 || !members[edge.producer];
      if (is_cut && !sources.contains(slot)) sources[slot] = add_source(edge, graph, job);
      copy.inputs.push_back(is_cut ? sources[slot] : edge.name);
    }
    for (const int control : statement.control_sources) {
      if (members[control]) copy.control_inputs.push_back(node(control).name);
    }
    graph.nodes.push_back(std::move(copy));
  }
  graph.functions = functions_reached(graph.nodes, case_.graph.functions);
  try {
    return make_reference_case(std::move(graph), std::move(job), timeout_,
                               case_.expect_error.has_value());
  } catch (const Error&) {
    return std::nullopt;  // Such as a read that is cut off from the write to its TensorArray.
  }
}

}  // namespace assay::harness
