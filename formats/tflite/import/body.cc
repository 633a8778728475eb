#include "formats/tflite/import/body.h"

#include "base/fail.h"

namespace assay::tflite {
namespace {

Attributes quantization_attributes(const Quantization& quantization) {
  if (quantization.empty()) bad_input("a tensor that should be quantized has no scale");
  return {{"scale", quantization.scales},
          {"zero_point", quantization.zero_points},
          {"axis", std::int64_t{quantization.axis}}};
}

}  // namespace

bool is_quantized(const TensorDef& tensor) {
  return !tensor.quantization.empty() &&
         (DType::kInt8 | DType::kUInt8 | DType::kInt16).has(tensor.dtype);
}

Value dequantize(const Value& integers, const Quantization& quantization) {
  return call("lite.Dequantize", {integers}, quantization_attributes(quantization));
}

Value quantize(const Value& reals, const Quantization& quantization, DType dtype) {
  Attributes attributes = quantization_attributes(quantization);
  attributes.set("dtype", dtype);
  return call("lite.Quantize", {reals}, std::move(attributes));
}

Body::Body(Scope& scope, const Operator& op, std::string_view row)
    : scope_(scope), op_(op), row_(row) {
  for (const int tensor : op.inputs) {
    inputs_.push_back(scope.is_value(tensor) ? std::optional(argument(scope.tensor(tensor).dtype))
                                             : std::nullopt);
  }
  if (!op.outputs.empty() && !is_quantized(output_tensor()) && kNumbers.has(output_dtype())) {
    number_dtype_ = output_dtype();
  }
}

Attributes Body::options(std::initializer_list<std::string_view> names) const {
  Attributes attributes;
  for (const std::string_view name : names) attributes.set(name, op_.options.at(name));
  return attributes;
}

bool Body::has_input(int position) const {
  return position < std::ssize(op_.inputs) && op_.inputs[position] != kAbsent;
}

const TensorDef& Body::tensor_at(std::span<const int> tensors, int position,
                                 std::string_view role) const {
  if (position >= std::ssize(tensors) || tensors[position] == kAbsent) {
    bad_input("{} {} is missing", role, position);
  }
  return scope_.tensor(tensors[position]);
}

const TensorDef& Body::input_tensor(int position) const {
  return tensor_at(op_.inputs, position, "input");
}

const TensorDef& Body::output_tensor(int position) const {
  return tensor_at(op_.outputs, position, "output");
}

const TensorDef& Body::intermediate_tensor(int position) const {
  return tensor_at(op_.intermediates, position, "intermediate");
}

Value Body::input(int position) const {
  if (input_tensor(position).dtype == DType::kResource) {
    bad_input("input {} is a resource, not a tensor", position);
  }
  return *inputs_[position];
}

Values Body::inputs() const {
  Values values;
  for (const std::optional<Value>& input : inputs_) {
    if (input) values.push_back(*input);
  }
  return values;
}

Value Body::scalar(int position) {
  const std::optional<Tensor>& data = input_tensor(position).data;
  return data && data->rank() == 0 ? input(position) : reshape(input(position), {});
}

Value Body::real(int position) {
  const TensorDef& tensor = input_tensor(position);
  if (!is_quantized(tensor)) return input(position);
  has_dequantized_ = true;
  return dequantize(input(position), tensor.quantization);
}

Values Body::reals() {
  Values values;
  for (int position = 0; position < std::ssize(inputs_); ++position) {
    values.push_back(real(position));
  }
  return values;
}

Value Body::weights(int position, int activations) {
  const TensorDef& tensor = input_tensor(position);
  if (input_tensor(activations).dtype != DType::kFloat32) return real(position);
  if (tensor.dtype == DType::kFloat16) return cast(input(position), DType::kFloat32);
  if (tensor.dtype == DType::kInt16 || !is_quantized(tensor)) return real(position);
  Value stored = input(position);
  Quantization quantization = tensor.quantization;
  if (tensor.dtype == DType::kUInt8) {
    // The first hybrid models called their symmetric int8 weights uint8.
    stored = call("Bitcast", {stored}, {{"type", DType::kInt8}});
    quantization.zero_points.assign(quantization.scales.size(), 0);
  } else {
    has_dequantized_ = true;
  }
  Attributes attributes = quantization_attributes(quantization);
  attributes.set("hybrid", true);
  return call("lite.Dequantize", {stored}, std::move(attributes));
}

Value Body::plus_bias(const Value& x, int position, int activations, int weights) {
  if (!has_input(position)) return x;
  const TensorDef& tensor = input_tensor(position);
  Value bias = input(position);
  if (tensor.shape.rank() != 1) bias = reshape(bias, {-1});
  if (kIntegers.has(tensor.dtype) && is_quantized(input_tensor(activations))) {
    Quantization product{input_tensor(weights).quantization.scales};
    for (float& scale : product.scales) scale *= input_tensor(activations).quantization.scales[0];
    product.zero_points.resize(product.scales.size());
    bias = dequantize(bias, product);
  }
  return call("BiasAdd", {x, bias});
}

void Body::give(const Value& stored) {
  while (output_dtype(next_output_) == DType::kResource) ++next_output_;
  add_result(stored, output_dtype(next_output_++));
}

void Body::give_real(const Value& reals) {
  const TensorDef& tensor = output_tensor(next_output_);
  if (!is_quantized(tensor) && !(has_dequantized_ && kIntegers.has(tensor.dtype))) {
    return give(reals);
  }
  if (tensor.quantization.empty()) {
    unsupported("a quantized input with a plain {} output is not implemented", tensor.dtype);
  }
  give(quantize(reals, tensor.quantization, tensor.dtype));
}

void Body::give_all(const Value& first) {
  int index = 0;
  for (const int tensor : op_.outputs) {
    if (scope_.is_value(tensor)) give(first.output(index++));
  }
}

Value Body::read(const Variable& variable) {
  read_.push_back(variable);
  return argument(variable.dtype);
}

void Body::write(const Variable& variable, const Value& value) {
  written_.push_back(variable);
  add_result(value, variable.dtype);
}

void Body::update(int position, const Value& stored) {
  if (!input_tensor(position).is_variable) bad_input("input {} is not a variable", position);
  write(scope_.variable_of(op_.inputs[position]), stored);
}

Value with_fused_activation(const Body& body, const Value& x) {
  const auto& activation = body.option<std::string>("fused_activation_function");
  if (activation == "NONE") return x;
  if (activation == "RELU") return call("Relu", {x});
  if (activation == "RELU6") return call("Relu6", {x});
  if (activation == "RELU_N1_TO_1") return clamp(x, -1, 1);
  unsupported("the fused activation {} is not implemented", activation);
}

}  // namespace assay::tflite
