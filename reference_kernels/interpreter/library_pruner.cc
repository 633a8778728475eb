#include "reference_kernels/interpreter/library_pruner.h"

#include <algorithm>

#include "base/fail.h"
#include "base/limits.h"
#include "formats/tflite/builtin_node.h"
#include "graph/prune.h"
#include "reference_kernels/table/op_table.h"

namespace assay::reference {
namespace {

std::vector<DType> dtypes_of(std::span<const Function::Argument> arguments) {
  std::vector<DType> dtypes;
  for (const Function::Argument& argument : arguments) dtypes.push_back(argument.dtype);
  return dtypes;
}

/// Old graphs call a function by using its name as the op. Null for any other node.
const Function* function_as_op(const Node& node, const FunctionLibrary& library) {
  if (tflite::is_builtin(node)) return nullptr;
  const auto found = library.find(node.op);
  return found != library.end() && find_op(node.op) == nullptr ? &found->second : nullptr;
}

constexpr std::string_view kCalledByName = "_called_by_name";

void spell_as_call(Node& node, const Function& function) {
  node.attributes = {{"f", FunctionName{node.op}}, {"Tout", dtypes_of(function.outputs)}};
  node.attributes.set(kCalledByName, true);
  node.op = "PartitionedCall";
}

/// Whether the node may refuse a case, itself or in the functions that it calls by their names. The
/// other stateful ops change nothing that a result shows.
bool may_assert(const Node& start, const FunctionLibrary& library) {
  std::set<const Function*> seen;
  for (std::vector<const Node*> pending = {&start}; !pending.empty();) {
    const Node& node = *pending.back();
    pending.pop_back();
    if (const Op* op = tflite::is_builtin(node) ? nullptr : find_op(node.op)) {
      const OpDef& row = op->row;
      if (row.has(kAssertion) || (row.has(kStateful) && row.control != Control::kNone)) return true;
    } else if (const Function* callee = function_as_op(node, library);
               callee && seen.insert(callee).second) {
      for (const Node& inner : callee->nodes) pending.push_back(&inner);
    }
  }
  return false;
}

std::vector<std::string> effect_nodes(const Function& function, Effects effects,
                                      const FunctionLibrary& library) {
  std::vector<std::string> names = function.control_results;
  if (effects == Effects::kListed) return names;
  for (const Node& node : function.nodes) {
    if (may_assert(node, library)) names.push_back(node.name);
  }
  return names;
}

/// A body refers to the results of such a call by their names, but PartitionedCall numbers them.
void number_call_results(Function& body, const FunctionLibrary& library) {
  std::map<std::string_view, const Function*> callees;
  for (const Node& node : body.nodes) {
    if (const Function* callee = function_as_op(node, library)) callees[node.name] = callee;
  }
  const auto number = [&](TensorName& name) {
    const auto callee = callees.find(name.node);
    if (callee == callees.end() || name.argument.empty()) return;
    const std::vector<Function::Argument>& results = callee->second->outputs;
    const auto result = std::find_if(results.begin(), results.end(),
                                     [&](const auto& r) { return r.name == name.argument; });
    if (result == results.end() || name.index != 0) bad_input("there is no tensor \"{}\"", name);
    name = {name.node, static_cast<int>(result - results.begin())};
  };
  for (Node& node : body.nodes) std::for_each(node.inputs.begin(), node.inputs.end(), number);
  std::for_each(body.results.begin(), body.results.end(), number);
}

void check_call_depth(std::int64_t depth) {
  if (depth > kMaxNesting) bad_input("calls nest more than {} deep", kMaxNesting);
}

const Op* row_of(const Node& node) {
  return with_context([&] { return describe(node); }, [&] { return find_op(node); });
}

bool is_variable_op(std::string_view op) {
  return op == "Variable" || op == "VariableV2" || op == "VarHandleOp" || op == "ReadVariableOp";
}

}  // namespace

Effects effects_of_call(const Node& node) {
  const Op* op = row_of(node);
  const bool is_partitioned = op != nullptr && op->row.control == Control::kCall &&
                              node.attributes.find(kCalledByName) == nullptr;
  return is_partitioned ? Effects::kListed : Effects::kStateful;
}

std::vector<std::string> called_functions(const Node& node) {
  const Op* op = row_of(node);
  if (op == nullptr) return {};
  std::vector<std::string> names;
  for (const auto& spec : op->signature.attributes) {
    if (std::holds_alternative<FunctionName>(spec.prototype)) {
      names.push_back(node.attributes.get<FunctionName>(spec.name).name);
    } else if (std::holds_alternative<std::vector<FunctionName>>(spec.prototype)) {
      for (const auto& function : node.attributes.get<std::vector<FunctionName>>(spec.name)) {
        names.push_back(function.name);
      }
    }
  }
  return names;
}

std::vector<Node> LibraryPruner::prune_graph(std::span<const Node> nodes,
                                             std::span<const TensorName> feeds,
                                             std::span<const TensorName> fetches) {
  std::vector<Node> needed = prune_body(nodes, feeds, fetches, {});
  std::set<const Function*> searched;
  MissingOps missing;
  find_missing(needed, searched, missing);
  if (missing.empty()) return needed;

  std::vector<std::string> entries;
  bool has_variables = false;
  for (const auto& [op, node] : missing) {
    entries.push_back(fmt::format("{} (node \"{}\")", op, node));
    has_variables |= is_variable_op(op);
  }
  unsupported(
      "ops that are not implemented: {}{}", fmt::join(entries, ", "),
      has_variables ? "; freeze the graph first, so that its variables become constants" : "");
}

const Function& LibraryPruner::pruned_function(const std::string& name, Effects effects) {
  return visit_function(name, effects).function;
}

std::vector<Node> LibraryPruner::prune_body(std::span<const Node> nodes,
                                            std::span<const TensorName> feeds,
                                            std::span<const TensorName> fetches,
                                            std::span<const std::string> effects) {
  std::vector<Node> needed =
      prune(nodes, {feeds, fetches, effects, [&](const Node& node) { return can_run(node); }});
  for (Node& node : needed) {
    if (const Function* function = function_as_op(node, library_)) spell_as_call(node, *function);
  }
  return needed;
}

const LibraryPruner::PrunedFunction& LibraryPruner::visit_function(const std::string& name,
                                                                   Effects effects) {
  if (const auto done = pruned_.find({name, effects}); done != pruned_.end()) return done->second;
  const auto found = library_.find(name);
  if (found == library_.end()) bad_input("the graph has no function \"{}\"", name);
  if (!open_functions_.insert(name).second) bad_input("function \"{}\" calls itself", name);
  check_call_depth(std::ssize(open_functions_));

  PrunedFunction pruned{found->second};
  Function& function = pruned.function;
  std::vector<TensorName> arguments;
  for (const Function::Argument& input : function.inputs) arguments.push_back({input.name});
  function.nodes = with_context([&] { return fmt::format("function \"{}\"", name); },
                                [&] {
                                  number_call_results(function, library_);
                                  return prune_body(function.nodes, arguments, function.results,
                                                    effect_nodes(function, effects, library_));
                                });
  // Callees that were visited earlier are not open, so their depth has to be added up here.
  for (const Node& node : function.nodes) {
    pruned.can_run &= can_run(node);
    for (const std::string& callee : called_functions(node)) {
      const int depth = visit_function(callee, effects_of_call(node)).call_depth;
      pruned.call_depth = std::max(pruned.call_depth, depth + 1);
    }
  }
  check_call_depth(pruned.call_depth);
  open_functions_.erase(name);
  return pruned_[{name, effects}] = std::move(pruned);
}

bool LibraryPruner::can_run(const Node& node) {
  if (function_as_op(node, library_) != nullptr) {
    return visit_function(node.op, Effects::kStateful).can_run;
  }
  bool runs = row_of(node) != nullptr;
  const std::vector<std::string> callees =
      with_context([&] { return describe(node); }, [&] { return called_functions(node); });
  for (const std::string& callee : callees) {
    runs &= visit_function(callee, effects_of_call(node)).can_run;
  }
  return runs;
}

void LibraryPruner::find_missing(std::span<const Node> nodes, std::set<const Function*>& searched,
                                 MissingOps& missing) {
  for (const Node& node : nodes) {
    if (row_of(node) == nullptr) missing.emplace(node.op, node.name);
    for (const std::string& callee : called_functions(node)) {
      const Function& function = pruned_function(callee, effects_of_call(node));
      if (searched.insert(&function).second) find_missing(function.nodes, searched, missing);
    }
  }
}

}  // namespace assay::reference
