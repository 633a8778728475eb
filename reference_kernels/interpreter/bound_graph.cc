#include "reference_kernels/interpreter/bound_graph.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/fail.h"
#include "formats/tflite/builtin_node.h"
#include "graph/prune.h"
#include "graph/quantized_dtypes.h"
#include "reference_kernels/interpreter/library_pruner.h"
#include "reference_kernels/interpreter/reuse.h"
#include "reference_kernels/interpreter/schedule.h"
#include "reference_kernels/interpreter/shape_arithmetic.h"

namespace assay::reference {
namespace {

using Statement = BoundGraph::Statement;

/// Hand-written graphs hold Asserts whose condition is no boolean, and whose T is no list.
void tolerate_assert(Node& node, std::vector<int>& input_slots, std::vector<DType>& dtypes) {
  node.attributes.erase("T");
  if (dtypes.empty() || dtypes[0] == DType::kBool) return;
  node.op = "NoOp";
  input_slots.clear();
  dtypes.clear();
}

void check_callee(const Statement& statement, const BoundGraph& callee, bool is_condition) {
  const bool has_selector =
      statement.control() == Control::kIf || statement.control() == Control::kCase;
  const auto arguments = std::span(statement.bound.input_dtypes).subspan(has_selector ? 1 : 0);
  const auto parameters = std::span(callee.slot_dtypes).first(callee.feed_count);
  std::vector<DType> results;
  for (const int slot : callee.result_slots) results.push_back(callee.slot_dtypes[slot]);
  if (!std::equal(arguments.begin(), arguments.end(), parameters.begin(), parameters.end()) ||
      (is_condition ? results.size() != 1 : results != statement.bound.output_dtypes)) {
    bad_input("{} does not fit its function, which is ({}) -> ({})", describe(statement.bound.node),
              fmt::join(parameters, ", "), fmt::join(results, ", "));
  }
}

/// Binds a graph, and each function that it reaches, once.
class GraphBinder {
 public:
  explicit GraphBinder(LibraryPruner& pruner) : pruner_(pruner) {}

  BoundGraph bind(std::vector<Node> nodes, std::span<const Feed> feeds,
                  std::span<const TensorName> fetches);
  std::shared_ptr<const BoundGraph> function(const std::string& name, const Node& caller);

 private:
  LibraryPruner& pruner_;
  std::map<const Function*, std::shared_ptr<const BoundGraph>> functions_;
};

/// Binds the nodes of one body, in order.
class StatementBuilder {
 public:
  StatementBuilder(GraphBinder& binder, std::span<const Feed> feeds) : binder_(binder) {
    for (const Feed& feed : feeds) {
      feed_slots_[feed.name] = graph_.feed_count++;
      graph_.slot_dtypes.push_back(feed.dtype);
    }
  }

  void add(Node node) {
    Statement statement{.first_output_slot = static_cast<int>(graph_.slot_dtypes.size())};
    for (const std::string& control : node.control_inputs) {
      // Only a loop's back edge comes after its reader.
      const auto source = statement_ids_.find(control);
      if (source == statement_ids_.end()) {
        bad_input("{} cannot have the back edge \"{}\" as a control input", describe(node),
                  control);
      }
      statement.control_sources.push_back(source->second);
    }
    std::vector<DType> dtypes = resolve_inputs(node, statement.input_slots);
    if (has_trait(node.op, kAssertion)) tolerate_assert(node, statement.input_slots, dtypes);
    statement_ids_[node.name] = static_cast<int>(graph_.statements.size());
    statement.bound = bind_node(std::move(node), std::move(dtypes));

    for (const std::string& name : called_functions(statement.bound.node)) {
      const bool is_condition = statement.control() == Control::kWhile && statement.callees.empty();
      check_callee(statement,
                   *statement.callees.emplace_back(binder_.function(name, statement.bound.node)),
                   is_condition);
    }
    for (const DType dtype : statement.bound.output_dtypes) graph_.slot_dtypes.push_back(dtype);
    graph_.statements.push_back(std::move(statement));
  }

  BoundGraph finish(std::span<const TensorName> fetches) && {
    for (Statement& statement : graph_.statements) resolve_back_edges(statement);
    for (const TensorName& fetch : fetches) graph_.result_slots.push_back(slot_of(fetch));
    mark_shape_arithmetic(graph_);
    graph_.frames = schedule(graph_);
    return std::move(graph_);
  }

 private:
  static constexpr int kNotYetBound = -1;

  int slot_of(const TensorName& name) const {
    if (const auto fed = feed_slots_.find(name); fed != feed_slots_.end()) return fed->second;
    const auto source = statement_ids_.find(name.node);
    if (source == statement_ids_.end()) return kNotYetBound;
    const Statement& statement = graph_.statements[source->second];
    return statement.first_output_slot + statement.bound.output_position(name);
  }

  /// Fills `slots` and gives their dtypes. A loop's back edge takes that of the Merge's other
  /// input.
  std::vector<DType> resolve_inputs(const Node& node, std::vector<int>& slots) const {
    DType known = DType::kInvalid;
    for (const TensorName& input : node.inputs) {
      slots.push_back(with_context([&] { return describe(node); }, [&] { return slot_of(input); }));
      if (slots.back() != kNotYetBound) known = graph_.slot_dtypes[slots.back()];
    }
    std::vector<DType> dtypes;
    dtypes.reserve(slots.size());
    for (const int slot : slots) {
      dtypes.push_back(slot == kNotYetBound ? known : graph_.slot_dtypes[slot]);
    }
    return dtypes;
  }

  void resolve_back_edges(Statement& statement) const {
    for (std::size_t i = 0; i < statement.input_slots.size(); ++i) {
      int& slot = statement.input_slots[i];
      if (slot == kNotYetBound) slot = slot_of(statement.bound.node.inputs[i]);
      if (graph_.slot_dtypes.at(slot) != statement.bound.input_dtypes[i]) {
        bad_input("{} changes its dtype between iterations", describe(statement.bound.node));
      }
    }
  }

  GraphBinder& binder_;
  BoundGraph graph_;
  std::map<TensorName, int> feed_slots_;
  std::unordered_map<std::string, int> statement_ids_;
};

BoundGraph GraphBinder::bind(std::vector<Node> nodes, std::span<const Feed> feeds,
                             std::span<const TensorName> fetches) {
  StatementBuilder builder(*this, feeds);
  for (Node& node : nodes) builder.add(std::move(node));
  return std::move(builder).finish(fetches);
}

std::shared_ptr<const BoundGraph> GraphBinder::function(const std::string& name,
                                                        const Node& caller) {
  const Function& body = pruner_.pruned_function(name, effects_of_call(caller));
  if (const auto done = functions_.find(&body); done != functions_.end()) return done->second;
  std::vector<Feed> parameters;
  for (const auto& input : body.inputs) parameters.push_back({{input.name}, input.dtype});
  const auto place = [&] {
    return tflite::is_builtin(caller) ? describe(caller) : fmt::format("function \"{}\"", name);
  };
  BoundGraph bound =
      with_context(place, [&] { return bind(body.nodes, parameters, body.results); });
  // A builtin's body is marked where it is called.
  if (!tflite::is_builtin(caller)) mark_reuse(bound, true);
  return functions_[&body] = std::make_shared<BoundGraph>(std::move(bound));
}

}  // namespace

void check_placeholder_dtypes(const Graph& graph, std::span<const Feed> feeds) {
  std::map<std::string_view, DType> fed;
  for (const Feed& feed : feeds) fed[feed.name.node] = feed.dtype;
  for (const Node& node : graph.nodes) {
    const auto feed = fed.find(node.name);
    if (feed == fed.end() || !has_trait(node.op, kFeedable)) continue;
    if (node.attributes.find("dtype") == nullptr) continue;
    const DType wanted = with_context([&] { return describe(node); },
                                      [&] { return node.attributes.get<DType>("dtype"); });
    if (kQuantized.has(wanted)) unsupported("feeding a tensor of {} is not implemented", wanted);
    if (wanted != feed->second) {
      bad_input("input \"{0}\" is {1}, but its placeholder takes {2}: convert it to {2}", node.name,
                feed->second, wanted);
    }
  }
}

BoundGraph bind_graph(const Graph& graph, std::span<const Feed> feeds,
                      std::span<const TensorName> fetches) {
  std::vector<TensorName> fed_names;
  for (const Feed& feed : feeds) fed_names.push_back(feed.name);
  check_names_exist(graph.nodes, fed_names);
  check_placeholder_dtypes(graph, feeds);

  LibraryPruner pruner(graph.functions);
  BoundGraph bound =
      GraphBinder(pruner).bind(pruner.prune_graph(graph.nodes, fed_names, fetches), feeds, fetches);
  for (const int slot : bound.result_slots) {
    const DType dtype = bound.slot_dtypes[slot];
    if (kQuantized.has(dtype)) unsupported("fetching a tensor of {} is not implemented", dtype);
  }
  mark_reuse(bound, false);
  return bound;
}

}  // namespace assay::reference
