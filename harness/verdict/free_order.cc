#include "harness/verdict/free_order.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "graph/convert.h"

namespace assay::harness {
namespace {

using reference::BoundGraph;

/// For each slot, the node whose order it has, or null.
using OrderSources = std::vector<const reference::BoundNode*>;

OrderSources trace_orders(const BoundGraph& graph, OrderSources sources) {
  sources.resize(graph.slot_dtypes.size());
  std::vector<bool> is_scalar(sources.size());
  for (const BoundGraph::Statement& statement : graph.statements) {
    const reference::BoundNode& node = statement.bound;
    const auto outputs = sources.begin() + statement.first_output_slot;
    OrderSources inputs;
    for (const int slot : statement.input_slots) inputs.push_back(sources[slot]);

    if (node.has(reference::kConstant)) {
      is_scalar[statement.first_output_slot] =
          node.node.attributes.get<Tensor>("value").rank() == 0;
    } else if (node.has(reference::kMayBeUnsorted) && !node.node.attributes.get<bool>("sorted")) {
      std::fill_n(outputs, node.output_dtypes.size(), &node);
    } else if (node.has(reference::kIdentity)) {
      std::copy_n(inputs.begin(), node.output_dtypes.size(), outputs);
    } else if (node.has(reference::kElementwise)) {
      const auto source = inputs.front() != nullptr ? inputs.front() : inputs.back();
      const auto keeps_order = [&](int slot) { return sources[slot] == source || is_scalar[slot]; };
      if (std::ranges::all_of(statement.input_slots, keeps_order)) *outputs = source;
    } else if (statement.control() == reference::Control::kCall) {
      const BoundGraph& body = *statement.callees[0];
      const OrderSources inner = trace_orders(body, inputs);
      std::ranges::transform(body.result_slots, outputs, [&](int slot) { return inner[slot]; });
    }
  }
  return sources;
}

/// The offsets of a tensor like `keys[0]`, with each row in descending order of the keys.
std::vector<std::int64_t> sorting_offsets(const std::vector<std::vector<double>>& keys,
                                          std::int64_t row_length) {
  const auto precedes = [&](std::int64_t a, std::int64_t b) {
    for (const std::vector<double>& key : keys) {
      if (std::isnan(key[a]) != std::isnan(key[b])) return std::isnan(key[a]);
      if (key[a] < key[b] || key[a] > key[b]) return key[a] > key[b];
    }
    return false;
  };
  std::vector<std::int64_t> offsets(keys[0].size());
  std::iota(offsets.begin(), offsets.end(), 0);
  for (auto row = offsets.begin(); row != offsets.end(); row += row_length) {
    std::stable_sort(row, row + row_length, precedes);
  }
  return offsets;
}

}  // namespace

FreeOrder::FreeOrder(const BoundGraph& graph) {
  const OrderSources sources = trace_orders(graph, {});
  std::map<const reference::BoundNode*, std::vector<std::size_t>> by_source;
  for (std::size_t output = 0; output < graph.result_slots.size(); ++output) {
    const int slot = graph.result_slots[output];
    if (sources[slot] == nullptr) continue;
    std::vector<std::size_t>& group = by_source[sources[slot]];
    group.insert(kIntegers.has(graph.slot_dtypes[slot]) ? group.begin() : group.end(), output);
  }
  for (auto& [source, group] : by_source) groups_.push_back(std::move(group));
}

std::vector<Tensor> FreeOrder::sorted(std::span<const Tensor> outputs) const {
  std::vector<Tensor> result(outputs.begin(), outputs.end());
  for (const std::vector<std::size_t>& group : groups_) {
    const Shape& shape = outputs[group[0]].shape();
    const auto has_that_shape = [&](std::size_t i) { return outputs[i].shape() == shape; };
    if (shape.rank() == 0 || !std::ranges::all_of(group, has_that_shape)) continue;

    std::vector<std::vector<double>> keys;
    for (const std::size_t i : group) keys.push_back(to_vector<double>(outputs[i]));
    const std::vector<std::int64_t> offsets = sorting_offsets(keys, shape.back());
    for (const std::size_t i : group) {
      result[i] = Tensor(outputs[i].dtype(), shape);
      for (std::int64_t to = 0; to < result[i].size(); ++to) {
        result[i].copy_from(to, outputs[i], offsets[to]);
      }
    }
  }
  return result;
}

}  // namespace assay::harness
