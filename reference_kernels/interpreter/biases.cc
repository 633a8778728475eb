#include "reference_kernels/interpreter/biases.h"

#include <algorithm>

namespace assay::reference {
namespace {

/// What a backend could know of a slot when it fuses a layer.
struct Source {
  bool is_fed = false;
  bool is_constant = false;  ///< Or computed from constants alone.
  const BoundNode* sum = nullptr;

  bool is_weight() const { return is_fed || is_constant; }
};

/// Has no sum unless one of the two inputs is a weight, and the other a sum.
BoundNode::Bias weight_beside_sum(std::span<const Source> inputs) {
  for (const int weight : {1, 0}) {
    const Source& other = inputs[1 - weight];
    if (inputs[weight].is_weight() && other.sum != nullptr) return {other.sum, weight};
  }
  return {};
}

/// Marks the node, and gives the sum that its first output continues or begins.
const BoundNode* follow_sum(BoundNode& node, std::span<const Source> inputs) {
  if (node.has(kAddsBias | kBatchNorm)) {
    node.bias = {inputs[0].sum, 1};
    return inputs[0].sum;
  }
  const Rounding rounding = node.op->row.rounding;
  if (rounding == kComposed) return &node;  // A run tells whether it sums any products.
  if (inputs.size() != 2 ||
      (rounding != kAddition && rounding != kProduct && rounding != kQuotient)) {
    return nullptr;
  }
  const BoundNode::Bias weight = weight_beside_sum(inputs);
  if (rounding == kAddition) node.bias = weight;
  return weight.sum;
}

}  // namespace

void mark_biases(BoundGraph& graph) {
  std::vector<Source> sources(graph.feed_count, {.is_fed = true});
  sources.resize(graph.slot_dtypes.size());
  for (BoundGraph::Statement& statement : graph.statements) {
    BoundNode& node = statement.bound;
    std::vector<Source> inputs;
    for (const int slot : statement.input_slots) inputs.push_back(sources[slot]);
    const auto outputs =
        std::span(sources).subspan(statement.first_output_slot, node.output_dtypes.size());
    if (node.has(kIdentity | kReshape)) {
      std::copy_n(inputs.begin(), outputs.size(), outputs.begin());
    } else if (!outputs.empty()) {
      outputs[0] = {.is_constant = std::ranges::all_of(inputs, &Source::is_constant),
                    .sum = follow_sum(node, inputs)};
    }
  }
}

}  // namespace assay::reference
