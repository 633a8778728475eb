#include "harness/minimize/operands.h"

#include <algorithm>

#include "harness/minimize/trial.h"

namespace assay::harness {
namespace {

bool may_spell_sizes(const Tensor& constant) {
  constexpr std::int64_t kMostSizes = 16;
  return (constant.dtype() == DType::kInt32 || constant.dtype() == DType::kInt64) &&
         constant.size() <= kMostSizes;
}

const Tensor* constant_of(const Node& node) {
  return node.op == "Const" ? std::get_if<Tensor>(node.attributes.find("value")) : nullptr;
}

/// A size that was declared open stays open.
Shape redeclare(Shape declared, const Shape& actual) {
  for (int axis = 0; axis < declared.rank() && declared.rank() == actual.rank(); ++axis) {
    if (declared[axis] >= 0) declared[axis] = actual[axis];
  }
  return declared;
}

Case rebuild_graph(const Case& test, std::vector<Tensor> values, backends::Seconds timeout) {
  Graph graph = test.graph;
  const std::vector<TensorName>& feeds = test.job.feeds;
  std::size_t next_constant = feeds.size();
  for (Node& node : graph.nodes) {
    node.attributes.erase("_output_shapes");
    if (constant_of(node) != nullptr) node.attributes.set("value", values[next_constant++]);
    const auto feed = std::ranges::find(feeds, TensorName{node.name});
    const auto* declared = std::get_if<PartialShape>(node.attributes.find("shape"));
    if (feed != feeds.end() && declared != nullptr && declared->has_value()) {
      const Shape& shape = values[feed - feeds.begin()].shape();
      node.attributes.set("shape", PartialShape(redeclare(declared->value(), shape)));
    }
  }
  values.resize(feeds.size());
  return make_reference_case(
      std::move(graph), {.feeds = feeds, .inputs = std::move(values), .fetches = test.job.fetches},
      timeout);
}

Operands graph_operands(const Case& test, const JudgeOptions& options) {
  Operands operands{test.job.inputs, std::vector<bool>(test.job.inputs.size())};
  for (const Node& node : test.graph.nodes) {
    const Tensor* constant = constant_of(node);
    if (constant == nullptr) continue;
    operands.values.push_back(*constant);
    operands.is_setting.push_back(may_spell_sizes(*constant));
  }
  operands.rebuild = [&test, timeout = options.timeout](std::vector<Tensor> values) {
    return rebuild_graph(test, std::move(values), timeout);
  };
  return operands;
}

void resize_tensor(tflite::TensorDef& tensor, const Shape& shape) {
  tensor.shape = shape;
  tensor.shape_signature = redeclare(tensor.shape_signature, shape);
  tflite::Quantization& quantization = tensor.quantization;
  if (quantization.scales.size() <= 1 || shape.rank() == 0) return;
  const std::int64_t channels = shape[std::min(quantization.axis, shape.rank() - 1)];
  quantization.scales.resize(channels, quantization.scales.back());
  quantization.zero_points.resize(channels);
}

/// Some runtimes trust the shapes that a file stores, so each must be the one that is computed.
void store_computed_shapes(tflite::File& file, const std::vector<Tensor>& inputs,
                           const JudgeOptions& options) {
  tflite::File probe = file;
  tflite::Subgraph& main = probe.subgraphs[0];
  main.outputs.clear();
  for (const tflite::Operator& op : main.operators) {
    std::ranges::copy_if(op.outputs, std::back_inserter(main.outputs),
                         [&](int output) { return kAnyType.has(main.tensors[output].dtype); });
  }
  const Case computed = make_reference_case(probe, inputs, options);
  for (std::size_t i = 0; i < main.outputs.size(); ++i) {
    resize_tensor(file.subgraphs[0].tensors[main.outputs[i]], computed.expected[i].shape());
  }
}

std::optional<Operands> tflite_operands(const Case& test, const JudgeOptions& options) {
  tflite::File file = tflite::parse_file(test.job.model.bytes);
  if (file.subgraphs.size() > 1) return std::nullopt;
  const tflite::Subgraph& main = file.subgraphs[0];
  std::vector<int> tensors = main.inputs;
  Operands operands{test.job.inputs, std::vector<bool>(tensors.size())};
  for (int i = 0; i < std::ssize(main.tensors); ++i) {
    const tflite::TensorDef& tensor = main.tensors[i];
    if (!tensor.data && !tensor.is_variable) continue;
    tensors.push_back(i);
    operands.values.push_back(tensor.data ? *tensor.data : Tensor(tensor.dtype, tensor.shape));
    operands.is_setting.push_back(tensor.quantization.empty() &&
                                  may_spell_sizes(operands.values.back()));
  }
  operands.rebuild = [file, tensors, options](std::vector<Tensor> values) {
    tflite::File resized = file;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      tflite::TensorDef& tensor = resized.subgraphs[0].tensors[tensors[i]];
      resize_tensor(tensor, values[i].shape());
      if (tensor.data) tensor.data = values[i];
    }
    values.resize(file.subgraphs[0].inputs.size());
    store_computed_shapes(resized, values, options);
    return make_reference_case(resized, std::move(values), options);
  };
  return operands;
}

}  // namespace

std::optional<Operands> list_operands(const Case& test, const JudgeOptions& options) {
  if (test.job.model.format == Format::kTfLite) return tflite_operands(test, options);
  return graph_operands(test, options);
}

}  // namespace assay::harness
