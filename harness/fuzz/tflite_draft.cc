#include "harness/fuzz/tflite_draft.h"

#include <cmath>
#include <set>
#include <utility>

#include "formats/tflite/import/import.h"
#include "formats/tflite/prune.h"
#include "graph/convert.h"
#include "harness/fuzz/odd_shapes.h"
#include "harness/inspect/op_uses.h"
#include "harness/minimize/trial.h"

namespace assay::harness::fuzz {
namespace {

using tflite::Quantization;

double least_of(DType dtype) {
  return dtype == DType::kUInt8 ? 0 : dtype == DType::kInt8 ? -128 : -32768;
}
double steps_of(DType dtype) { return dtype == DType::kInt16 ? 65535 : 255; }

Tensor quantized_as(DType dtype, const Quantization& quantization, const Tensor& reals) {
  if (quantization.empty()) return reals;
  std::vector<double> values = to_vector<double>(reals);
  for (double& x : values) {
    x = std::round(x / quantization.scales[0]) + static_cast<double>(quantization.zero_points[0]);
    x = std::clamp(x, least_of(dtype), least_of(dtype) + steps_of(dtype));
  }
  return from_vector(dtype, reals.shape(), values);
}

}  // namespace

Quantization TfLiteDraft::unit_range(double low) const {
  if (!is_quantized()) return {};
  if (dtype_ == DType::kInt16) return {{0x1p-15F}, {0}};
  const double scale = (1 - low) / 256;
  return {{static_cast<float>(scale)}, {std::llround(least_of(dtype_) - low / scale)}};
}

Quantization TfLiteDraft::draw_quantization(double low, double high, double least_scale) {
  if (!is_quantized()) return {};
  const bool is_symmetric = dtype_ == DType::kInt16;
  const double span = is_symmetric ? 2 * std::max(-low, high) : high - low;
  // A range that is too narrow makes values clamp, and one that is too wide makes them few.
  double scale =
      std::max(span / steps_of(dtype_) * random.pick({1., 1., 1., 1., .3, .7, 9.}), least_scale);
  // Ratios of powers of two make ties.
  int exponent = 0;
  std::frexp(scale, &exponent);
  if (random.one_in(4)) scale = std::ldexp(1, exponent);
  require(1e-7 < scale && scale < 100, "the scale is beyond those of real models");
  if (is_symmetric) return {{static_cast<float>(scale)}, {0}};

  double zero = std::min(std::round(-low / scale), 255.0);
  if (random.one_in(5)) zero = random.pick({0, 255, 128});
  return {{static_cast<float>(scale)}, {std::llround(least_of(dtype_) + zero)}};
}

int TfLiteDraft::add_tensor(std::string_view label, Tensor stored, Quantization quantization) {
  require(stored.size() > 0 && stored.size() <= kMostElements, "it is empty or too large");
  subgraph_.tensors.push_back({.name = fmt::format("{}_{}", label, values_.size()),
                               .dtype = stored.dtype(),
                               .shape = stored.shape(),
                               .quantization = std::move(quantization)});
  values_.push_back(std::move(stored));
  return static_cast<int>(values_.size()) - 1;
}

int TfLiteDraft::as_constant(int tensor) {
  subgraph_.tensors[tensor].data = values_[tensor];
  return tensor;
}

int TfLiteDraft::add_activation(std::string_view label, const Shape& shape, Quantization given) {
  const double high = random.pick({1, 1, 3, 10});
  const double low = random.one_in(4) ? 0 : -high;
  if (!is_quantized()) return add_tensor(label, random.tensor(dtype_, shape, low, high));
  if (given.empty()) given = draw_quantization(low, high, 0);
  const double least = least_of(dtype_);
  return add_tensor(label, random.tensor(dtype_, shape, least, least + steps_of(dtype_)), given);
}

int TfLiteDraft::input(const Shape& shape, const Quantization& given) {
  subgraph_.inputs.push_back(add_activation("input", shape, given));
  return activations_.emplace_back(subgraph_.inputs.back());
}

int TfLiteDraft::constant(const Shape& shape, const Quantization& given) {
  return as_constant(add_activation("constant", shape, given));
}

int TfLiteDraft::operand(const Shape& wanted) {
  std::vector<int> peers = activations_;
  std::erase_if(peers, [&](int tensor) { return shape(tensor) != wanted; });
  if (!peers.empty() && random.one_in(2)) return random.pick(peers);
  return random.one_in(2) ? input(wanted) : constant(wanted);
}

int TfLiteDraft::weights(const Shape& shape, int channel_axis) {
  if (!is_quantized()) {
    const Tensor values = random.tensor(random.one_in(5) ? DType::kFloat16 : dtype_, shape, -1, 1);
    const int stored = as_constant(add_tensor("weights", values));
    if (values.dtype() == dtype_) return stored;
    const int widened = add_tensor("DEQUANTIZE", convert(values, dtype_));
    add_conversion(stored, widened);
    return widened;
  }
  const bool is_unsigned = dtype_ == DType::kUInt8;
  const bool is_per_channel = !is_unsigned && !random.one_in(3);
  const std::int64_t octaves = random.pick({0, 2, 10});
  Quantization quantization{.axis = is_per_channel ? channel_axis : 0};
  for (std::int64_t left = is_per_channel ? shape[channel_axis] : 1; left > 0; --left) {
    const auto mantissa = static_cast<float>(random.between(4, 7));
    quantization.scales.push_back(
        std::ldexp(mantissa, -10 - static_cast<int>(random.between(0, octaves))));
    quantization.zero_points.push_back(is_unsigned ? random.pick({0, 100, 128, 131, 255}) : 0);
  }
  // The specification leaves out -128, but some converters write it.
  const Tensor values = is_unsigned
                            ? random.tensor(dtype_, shape, 0, 255)
                            : random.tensor(DType::kInt8, shape, random.pick({-127, -128}), 127);
  return as_constant(add_tensor("weights", values, quantization));
}

int TfLiteDraft::bias(int input, int weights, std::int64_t channels) {
  if (!is_quantized())
    return as_constant(add_tensor("bias", random.tensor(dtype_, {channels}, -1, 1)));
  Quantization product = quantization(weights);
  for (float& scale : product.scales) scale *= quantization(input).scales[0];
  std::ranges::fill(product.zero_points, 0);
  product.axis = 0;
  const double most = steps_of(dtype_) * random.pick({1, 50, 500});
  const DType dtype = dtype_ == DType::kInt16 ? DType::kInt64 : DType::kInt32;
  return as_constant(add_tensor("bias", random.tensor(dtype, {channels}, -most, most), product));
}

int TfLiteDraft::integers(const Shape& shape, const Shape& values) {
  const Tensor list = from_vector(DType::kInt32, shape, std::vector(values.begin(), values.end()));
  return as_constant(add_tensor("integers", list));
}

void TfLiteDraft::add_conversion(int from, int to) {
  const bool is_to_float = subgraph_.tensors[to].dtype == DType::kFloat32;
  subgraph_.operators.push_back({.op = is_to_float ? "DEQUANTIZE" : "QUANTIZE",
                                 .inputs = {from},
                                 .outputs = {to},
                                 .version = 2});
}

Tensor TfLiteDraft::reals_of(int tensor) const {
  const auto& [scales, zero_points, axis] = subgraph_.tensors[tensor].quantization;
  if (scales.empty()) return values_[tensor];
  const std::size_t stride = scales.size() > 1 ? shape(tensor).strides()[axis] : 1;
  std::vector<double> values = to_vector<double>(values_[tensor]);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t channel = i / stride % scales.size();
    values[i] = (values[i] - static_cast<double>(zero_points[channel])) * scales[channel];
  }
  return from_vector(DType::kFloat32, shape(tensor), values);
}

Tensor TfLiteDraft::run_in_float32(tflite::Operator op) const {
  if (op.op == "QUANTIZE") return reals_of(op.inputs[0]);
  tflite::Subgraph twin{.tensors = {{.name = "result"}}, .outputs = {0}};
  for (int& input : op.inputs) {
    if (input == tflite::kAbsent) continue;
    const Tensor value = reals_of(input);
    input = static_cast<int>(twin.tensors.size());
    twin.tensors.push_back({.dtype = value.dtype(), .shape = value.shape(), .data = value});
  }
  op.outputs = {0};
  twin.operators = {std::move(op)};
  // Reading it back fills in the options' defaults.
  const Graph graph = tflite::import_file(tflite::parse_file(tflite::serialize_file({{twin}})));
  const TensorName result{"result"};
  return reference::Interpreter(graph, {}, std::span(&result, 1)).run({}).at(0);
}

// An output whose steps are far finer than the kernel's own is one that kernels refuse.
Quantization TfLiteDraft::output_quantization(const Tensor& reals, const std::vector<int>& inputs,
                                              const OutputScale& scale) {
  if (!is_quantized() || !scale.fixed.empty()) return scale.fixed;
  std::vector<double> steps;
  for (const int input : inputs) {
    if (input == tflite::kAbsent || quantization(input).empty()) continue;
    steps.push_back(std::ranges::max(quantization(input).scales));
  }
  const double own_step = scale.is_product ? steps.at(0) * steps.at(1) : std::ranges::max(steps);
  const auto [low, high] = std::ranges::minmax(to_vector<double>(reals));
  return draw_quantization(std::min(low, 0.0), std::max(high, 0.0), own_step / 8);
}

int TfLiteDraft::add(std::string op, const std::vector<int>& inputs, Attributes options,
                     const OutputScale& scale) {
  require(scope_.has_op(op), "it is out of scope");
  tflite::Operator added{.op = std::move(op), .options = std::move(options), .inputs = inputs};
  const Tensor reals = run_in_float32(added);
  require(reals.size() > 0, "it is empty");
  const Quantization quantization = output_quantization(reals, inputs, scale);
  added.outputs = {add_tensor(added.op, quantized_as(dtype_, quantization, reals), quantization)};
  if (scope_.is_limited()) check_in_scope(added);
  subgraph_.operators.push_back(added);
  return activations_.emplace_back(added.outputs[0]);
}

void TfLiteDraft::check_in_scope(const tflite::Operator& op) const {
  backends::ListedGraph graph;
  const auto list = [&](int index) {
    if (index == tflite::kAbsent) return index;
    const tflite::TensorDef& tensor = subgraph_.tensors[index];
    return graph.add({.dtype = tensor.dtype,
                      .shape = tensor.shape,
                      .quantization = tensor.quantization,
                      .is_constant = tensor.data.has_value()});
  };
  backends::ListedNode listed{
      .op = op.op, .attributes = op.options, .outputs = {list(op.outputs[0])}, .operator_index = 0};
  for (const int input : op.inputs) listed.inputs.push_back(list(input));
  require(!scope_.find_outside(describe_use(graph, listed)), "it is out of scope");
}

void TfLiteDraft::fetch(int tensor) {
  const bool is_computed = std::ranges::count(subgraph_.inputs, tensor) == 0;
  if (is_computed && std::ranges::count(subgraph_.outputs, tensor) == 0) {
    subgraph_.outputs.push_back(tensor);
  }
}

void TfLiteDraft::drop_unneeded_operators() {
  std::set<int> needed(subgraph_.outputs.begin(), subgraph_.outputs.end());
  std::for_each(subgraph_.operators.rbegin(), subgraph_.operators.rend(), [&](const auto& op) {
    if (needed.contains(op.outputs[0])) needed.insert(op.inputs.begin(), op.inputs.end());
  });
  std::erase_if(subgraph_.operators,
                [&](const auto& op) { return !needed.contains(op.outputs[0]); });
  std::erase_if(subgraph_.inputs, [&](int input) { return !needed.contains(input); });
}

void TfLiteDraft::add_float_ends() {
  const std::vector<tflite::Operator> layers = std::exchange(subgraph_.operators, {});
  for (int& input : subgraph_.inputs) {
    // Half steps, so that there are ties.
    const Tensor halves = random.tensor(DType::kInt32, shape(input), -1, 1);
    Tensor reals = reals_of(input);
    const float half_step = quantization(input).scales[0] / 2;
    auto half = halves.data<std::int32_t>().begin();
    for (float& x : reals.data<float>()) x += half_step * static_cast<float>(*half++);
    const int quantized = std::exchange(input, add_tensor("float_input", reals));
    add_conversion(input, quantized);
  }
  subgraph_.operators.insert(subgraph_.operators.end(), layers.begin(), layers.end());
  for (int& output : subgraph_.outputs) {
    const int quantized = std::exchange(output, add_tensor("DEQUANTIZE", reals_of(output)));
    add_conversion(quantized, output);
  }
}

Case TfLiteDraft::finish(const JudgeOptions& options) && {
  require(!subgraph_.outputs.empty(), "it computes nothing");
  drop_unneeded_operators();
  if (is_quantized() && random.one_in(6)) add_float_ends();
  std::vector<Tensor> inputs;
  for (const int input : subgraph_.inputs) inputs.push_back(values_[input]);
  return make_reference_case(tflite::without_unused_parts({{subgraph_}}), std::move(inputs),
                             options);
}

}  // namespace assay::harness::fuzz
