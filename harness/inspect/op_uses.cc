#include "harness/inspect/op_uses.h"

#include <algorithm>
#include <set>

#include "backends/listing/listing.h"
#include "base/fail.h"

namespace assay::harness {
namespace {

using backends::ListedGraph;
using backends::ListedNode;
using backends::ListedValue;

// These keep a results file small. A whole model would tell nothing apart by its attributes.
constexpr std::size_t kMostUsesWithAttributes = 12;
constexpr std::size_t kMostUseValueBytes = 32;

/// A node with the values that it reads and makes.
class NodeInUse {
 public:
  NodeInUse(const ListedGraph& graph, const ListedNode& node) : node_(node) {
    for (const int input : node.inputs) {
      inputs_.push_back(input == tflite::kAbsent ? &nothing_ : &graph.values[input]);
    }
    if (!node.outputs.empty()) output_ = &graph.values[node.outputs[0]];
  }
  NodeInUse(const NodeInUse&) = delete;

  reports::OpUse describe() const {
    const DType dtype = working_dtype();
    reports::OpUse use{node_.op, is_hybrid()                ? "hybrid"
                                 : dtype == DType::kInvalid ? "none"
                                                            : to_string(dtype)};
    add_attributes(dtype, use.attributes);
    add_operand_facts(dtype, use.attributes);
    return use;
  }

 private:
  bool is_operator() const { return node_.operator_index >= 0; }

  /// Float activations with quantized weights.
  bool is_hybrid() const {
    const auto is_quantized = [](const ListedValue* input) {
      return kIntegers.has(input->dtype) && !input->quantization.empty();
    };
    return output_->dtype == DType::kFloat32 && std::ranges::any_of(inputs_, is_quantized) &&
           !is_quantized(inputs_[0]);
  }

  /// That of its data, as opposed to its shapes, indices, conditions and handles.
  DType working_dtype() const {
    for (const char* name : {"dtype", "element_dtype", "T"}) {
      if (const auto* named = std::get_if<DType>(node_.attributes.find(name))) return *named;
    }
    const DType first = inputs_.empty() ? output_->dtype : inputs_[0]->dtype;
    if (!is_operator() || node_.op.starts_with("ARG_")) return first;
    const bool may_be_data = !(kIndexTypes | DType::kBool | DType::kResource).has(first);
    return !may_be_data && input_of(output_->dtype) != nullptr ? output_->dtype : first;
  }

  const ListedValue* input_of(DType dtype) const {
    const auto found = std::ranges::find(inputs_, dtype, &ListedValue::dtype);
    return found == inputs_.end() ? nullptr : *found;
  }

  void add_attributes(DType dtype, reports::Parameters& values) const {
    for (const auto& [name, value] : node_.attributes) {
      const auto* named = std::get_if<DType>(&value);
      const auto* word = std::get_if<std::string>(&value);
      const std::string text = word ? *word : format_attribute(value);
      const bool repeats_dtype = named && *named == dtype && (name == "T" || name == "dtype");
      const bool names_callee =
          type_name(value).find("func") != std::string::npos || name.ends_with("subgraph_index");
      if (name.starts_with('_') || repeats_dtype || names_callee || is_empty_list(value) ||
          std::holds_alternative<Tensor>(value) || text.empty() ||
          text.size() > kMostUseValueBytes) {
        continue;
      }
      values.emplace_back(name, text);
    }
  }

  /// What backends limit as often as they do attributes.
  void add_operand_facts(DType dtype, reports::Parameters& values) const {
    const auto add = [&](const char* name, const auto& value) {
      if (!node_.attributes.find(name)) values.emplace_back(name, fmt::format("{}", value));
    };
    if (const ListedValue* data = input_of(dtype); data && data->shape) {
      add("rank", data->shape->rank());
    }
    if (broadcasts()) add("broadcast", true);
    std::vector<int> constant, absent;
    for (int i = 0; i < std::min<int>(inputs_.size(), 8); ++i) {
      if (inputs_[i]->is_constant) constant.push_back(i);
      if (inputs_[i] == &nothing_) absent.push_back(i);
    }
    if (inputs_.size() > 1) add("constant_inputs", fmt::format("[{}]", fmt::join(constant, ",")));
    if (!absent.empty()) add("absent_inputs", fmt::format("[{}]", fmt::join(absent, ",")));
    if (!is_operator()) return;
    if (output_->dtype != dtype && output_ != &nothing_) add("output", output_->dtype);
    if (std::ranges::any_of(inputs_, &ListedValue::is_int4)) add("weights", "int4");
    const auto has_channels = [](auto* input) { return input->quantization.scales.size() > 1; };
    if (std::ranges::any_of(inputs_, has_channels) || has_channels(output_))
      add("per_channel", true);
  }

  bool broadcasts() const {
    if (inputs_.size() != 2 || inputs_[0]->dtype != inputs_[1]->dtype) return false;
    const std::optional<Shape>&a = inputs_[0]->shape, &b = inputs_[1]->shape;
    try {
      return a && b && a != b && broadcast(*a, *b) == output_->shape;
    } catch (const Error&) {
      return false;
    }
  }

  const ListedValue nothing_;
  const ListedNode& node_;
  std::vector<const ListedValue*> inputs_;
  const ListedValue* output_ = &nothing_;
};

std::set<reports::OpUse> distinct_uses(const backends::Listing& listing, Format format) {
  std::set<reports::OpUse> uses;
  for (const ListedGraph& graph : listing) {
    for (const ListedNode& node : graph.nodes) uses.insert(describe_use(graph, node));
    for (const ListedValue& value : graph.values) {
      if (value.is_constant && format == Format::kGraphDef) {
        uses.insert({"Const", to_string(value.dtype)});
      }
    }
  }
  if (uses.size() <= kMostUsesWithAttributes) return uses;
  std::set<reports::OpUse> bare;
  for (const reports::OpUse& use : uses) bare.insert({use.op, use.dtype});
  return bare;
}

}  // namespace

reports::OpUse describe_use(const ListedGraph& graph, const ListedNode& node) {
  return NodeInUse(graph, node).describe();
}

std::vector<reports::OpUse> list_op_uses(const Case& test) {
  if (test.expect_error) return {};
  try {
    const auto uses =
        distinct_uses(backends::list_job(test.job, test.graph), test.job.model.format);
    return {uses.begin(), uses.end()};
  } catch (const Error&) {
    return {};
  }
}

}  // namespace assay::harness
