#include "reference_kernels/interpreter/reuse.h"

#include <algorithm>
#include <cmath>

#include "formats/tflite/builtin_node.h"
#include "graph/convert.h"
#include "reference_kernels/interpreter/biases.h"

namespace assay::reference {
namespace {

/// Where a slot's elements come from.
struct Origin {
  /// From a feed or a constant, untouched.
  bool is_given = false;
  const Tensor* constant = nullptr;
};

std::vector<Origin> trace_origins(const BoundGraph& graph, std::vector<Origin> origins) {
  origins.resize(graph.slot_dtypes.size());
  for (const BoundGraph::Statement& statement : graph.statements) {
    const BoundNode& node = statement.bound;
    if (node.has(kConstant)) {
      origins[statement.first_output_slot] = {true, &node.node.attributes.get<Tensor>("value")};
    } else if (node.has(kIdentity | kReshape)) {
      for (std::size_t i = 0; i < node.output_dtypes.size(); ++i) {
        origins[statement.first_output_slot + i] = origins[statement.input_slots.at(i)];
      }
    }
  }
  return origins;
}

bool holds_only(const Tensor* constant, bool (*is_such)(double)) {
  return constant != nullptr && std::ranges::all_of(to_vector<double>(*constant), is_such);
}

/// A mask's factor. To fold an offset into its products would wipe the offset out.
bool is_overwhelming(double factor) { return std::abs(factor) >= 1024; }

/// What a node does with a float input. `later` is what is done with its own result, and `constant`
/// is another of its float inputs, if one is a constant.
Reuse reuse_by(const BoundNode& node, Reuse later, const Tensor* constant) {
  const Rounding rounding = node.op->row.rounding;
  if (node.op->row.control != Control::kNone) return std::max(later, Reuse::kScaled);
  if (rounding == kExact || rounding == kNative) return later;
  if (rounding == kAddition) {
    if (constant == nullptr) return Reuse::kRounded;
    return holds_only(constant, is_whole) ? later : Reuse::kFolded;
  }
  const auto floats =
      std::ranges::count_if(node.input_dtypes, [](DType dtype) { return kInexact.has(dtype); });
  if (floats < 2) return Reuse::kRounded;
  if (rounding == kComposed) return constant != nullptr ? Reuse::kFolded : Reuse::kScaled;
  if (later == Reuse::kFolded && !holds_only(constant, is_overwhelming)) return later;
  if (constant == nullptr) return Reuse::kMultiplied;
  return holds_only(constant, is_power_of_two) ? std::min(later, Reuse::kScaled) : Reuse::kScaled;
}

/// Gives the reuse of each slot.
std::vector<Reuse> mark_statements(BoundGraph& graph, const std::vector<Origin>& arguments,
                                   std::span<const Reuse> results) {
  mark_biases(graph);
  const std::vector<Origin> origins = trace_origins(graph, arguments);
  std::vector<Reuse> reuse(origins.size(), Reuse::kNone);
  const auto add_use = [&](int slot, Reuse use) {
    const DType dtype = graph.slot_dtypes[slot];
    if (kInexact.has(dtype) || !kAnyType.has(dtype)) reuse[slot] = std::max(reuse[slot], use);
  };
  for (std::size_t i = 0; i < results.size(); ++i) add_use(graph.result_slots[i], results[i]);

  for (auto statement = graph.statements.rbegin(); statement != graph.statements.rend();
       ++statement) {
    BoundNode& node = statement->bound;
    const auto outputs =
        std::span(reuse).subspan(statement->first_output_slot, node.output_dtypes.size());
    node.reuse = outputs.empty() ? Reuse::kNone : std::ranges::max(outputs);

    std::vector<Origin> inputs;
    const Tensor* constant = nullptr;
    for (const int slot : statement->input_slots) {
      const Origin& origin = inputs.emplace_back(origins[slot]);
      if (inputs.size() <= 2) node.reads_computed[inputs.size() - 1] = !origin.is_given;
      if (origin.constant && kInexact.has(graph.slot_dtypes[slot])) constant = origin.constant;
    }
    std::vector<Reuse> uses;
    if (tflite::is_builtin(node.node)) {
      const auto body = std::make_shared<BoundGraph>(*statement->callees[0]);
      uses = mark_statements(*body, inputs, outputs);
      statement->callees[0] = body;
    } else {
      uses.assign(inputs.size(), reuse_by(node, node.reuse, constant));
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) add_use(statement->input_slots[i], uses[i]);
  }
  return reuse;
}

}  // namespace

void mark_reuse(BoundGraph& graph, bool is_function) {
  const std::vector results(graph.result_slots.size(), is_function ? Reuse::kScaled : Reuse::kNone);
  mark_statements(graph, std::vector(graph.feed_count, Origin{.is_given = !is_function}), results);
}

}  // namespace assay::reference
