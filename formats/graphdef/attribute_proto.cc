#include "formats/graphdef/attribute_proto.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/limits.h"
#include "graph/convert.h"
#include "graph/quantized_dtypes.h"

namespace assay {
namespace {

PartialShape read_shape(const proto::TensorShape& stored) {
  if (stored.unknown_rank()) return std::nullopt;
  Shape shape;
  for (const auto& dim : stored.dim()) shape.push_back(dim.size());
  return shape;
}

template <class T, class Field>
Tensor vector_of(const Field& field) {
  Tensor tensor(kDTypeOf<T>, {field.size()});
  std::copy(field.begin(), field.end(), tensor.data<T>().begin());
  return tensor;
}

/// A vector of `dtype` over the bits of `parts`.
Tensor vector_from_bits(DType dtype, const Tensor& parts) {
  const auto count = static_cast<std::int64_t>(parts.byte_size() / element_size(dtype));
  return Tensor::from_bytes(dtype, {count}, parts.byte_view());
}

Tensor read_listed_values(const proto::Tensor& stored, DType dtype) {
  switch (dtype) {
    // clang-format off
    case DType::kFloat32: return vector_of<float>(stored.float_val());
    case DType::kFloat64: return vector_of<double>(stored.double_val());
    case DType::kInt64: return vector_of<std::int64_t>(stored.int64_val());
    case DType::kUInt32: return vector_of<std::uint32_t>(stored.uint32_val());
    case DType::kUInt64: return vector_of<std::uint64_t>(stored.uint64_val());
    case DType::kBool: return vector_of<bool>(stored.bool_val());
    case DType::kString: return vector_of<std::string>(stored.string_val());
    // clang-format on
    case DType::kComplex64:
      return vector_from_bits(dtype, vector_of<float>(stored.scomplex_val()));
    case DType::kComplex128:
      return vector_from_bits(dtype, vector_of<double>(stored.dcomplex_val()));
    case DType::kFloat16:
    case DType::kBFloat16:
      return vector_from_bits(dtype, vector_of<std::uint16_t>(stored.half_val()));
    default:
      return convert(vector_of<std::int32_t>(stored.int_val()), dtype);
  }
}

/// Each string's length as a varint, and then the bytes of them all.
Tensor unpack_strings(const Shape& shape, std::string_view content) {
  const auto count = static_cast<std::size_t>(shape.element_count());
  if (content.size() < count) bad_input("tensor_content is too short for {} strings", count);
  google::protobuf::io::CodedInputStream input(
      reinterpret_cast<const std::uint8_t*>(content.data()), static_cast<int>(content.size()));
  std::vector<std::uint32_t> lengths(count);
  std::uint64_t total = 0;
  for (std::uint32_t& length : lengths) {
    if (!input.ReadVarint32(&length)) bad_input("tensor_content ends inside a string's length");
    total += length;
  }
  content.remove_prefix(input.CurrentPosition());
  if (total != content.size()) {
    bad_input("the strings in tensor_content take {} bytes, but there are {}", total,
              content.size());
  }
  Tensor tensor(DType::kString, shape);
  for (std::size_t i = 0; i < count; ++i) {
    tensor.data<std::string>()[i] = content.substr(0, lengths[i]);
    content.remove_prefix(lengths[i]);
  }
  return tensor;
}

Tensor read_tensor(const proto::Tensor& stored) {
  const DType dtype = from_proto(stored.dtype());
  const PartialShape shape = read_shape(stored.tensor_shape());
  if (!shape) bad_input("a tensor's rank cannot be unknown");
  const std::string_view content = stored.tensor_content();
  if (!content.empty() && shape->element_count() > 0) {
    return dtype == DType::kString ? unpack_strings(*shape, content)
                                   : Tensor::from_bytes(dtype, *shape, content);
  }
  if (dtype == DType::kString && unpacked_bytes(stored) > static_cast<double>(size_limit())) {
    bad_input("the text of a {} tensor is above the size limit of {} bytes",
              describe_type(dtype, *shape), size_limit());
  }
  // The last listed value repeats to the end; none at all means zeros.
  Tensor tensor(dtype, *shape);
  const Tensor listed = read_listed_values(stored, dtype);
  const std::int64_t count = std::min(listed.size(), tensor.size());
  tensor.copy_from(0, listed, 0, count);
  for (std::int64_t filled = count; filled > 0 && filled < tensor.size();) {
    const std::int64_t repeats = std::min(filled - count + 1, tensor.size() - filled);
    tensor.copy_from(filled, tensor, count - 1, repeats);
    filled += repeats;
  }
  return tensor;
}

template <class Field, class Read>
auto read_each(const Field& field, Read read) {
  std::vector<decltype(read(field[0]))> items;
  for (const auto& item : field) items.push_back(read(item));
  return items;
}

Attribute read_list(const proto::AttrValue::List& list) {
  const auto same = [](const auto& item) { return item; };
  if (!list.s().empty()) return read_each(list.s(), same);
  if (!list.f().empty()) return read_each(list.f(), same);
  if (!list.b().empty()) return read_each(list.b(), same);
  if (!list.shape().empty()) return read_each(list.shape(), read_shape);
  if (!list.type().empty()) {
    return read_each(list.type(), [](int type) { return from_proto(proto::DataType{type}); });
  }
  if (!list.func().empty()) {
    return read_each(list.func(), [](const auto& func) { return FunctionName{func.name()}; });
  }
  return read_each(list.i(), same);
}

Attribute read_attribute(const proto::AttrValue& value) {
  switch (value.value_case()) {
    // clang-format off
    case proto::AttrValue::kList: return read_list(value.list());
    case proto::AttrValue::kS: return value.s();
    case proto::AttrValue::kI: return value.i();
    case proto::AttrValue::kF: return value.f();
    case proto::AttrValue::kB: return value.b();
    case proto::AttrValue::kType: return from_proto(value.type());
    case proto::AttrValue::kShape: return read_shape(value.shape());
    case proto::AttrValue::kTensor: return read_tensor(value.tensor());
    case proto::AttrValue::kFunc: return FunctionName{value.func().name()};
    // clang-format on
    case proto::AttrValue::kPlaceholder:
      unsupported("functions with attributes of their own are not implemented");
    default:
      // Old writers left an empty list out altogether.
      return std::vector<std::int64_t>();
  }
}

void write_shape(const PartialShape& shape, proto::TensorShape& stored) {
  stored.set_unknown_rank(!shape);
  for (const std::int64_t size : shape.value_or(Shape())) stored.add_dim()->set_size(size);
}

void write_tensor(const Tensor& tensor, proto::Tensor& stored) {
  stored.set_dtype(to_proto(tensor.dtype()));
  write_shape(tensor.shape(), *stored.mutable_tensor_shape());
  if (tensor.dtype() == DType::kString) {
    for (const std::string& element : tensor.data<std::string>()) stored.add_string_val(element);
  } else {
    stored.set_tensor_content(std::string(tensor.byte_view()));
  }
}

struct ListWriter {
  proto::AttrValue::List& list;

  void operator()(std::int64_t item) const { list.add_i(item); }
  void operator()(float item) const { list.add_f(item); }
  void operator()(bool item) const { list.add_b(item); }
  void operator()(const std::string& item) const { list.add_s(item); }
  void operator()(DType item) const { list.add_type(to_proto(item)); }
  void operator()(const PartialShape& item) const { write_shape(item, *list.add_shape()); }
  void operator()(const FunctionName& item) const { list.add_func()->set_name(item.name); }
};

struct AttributeWriter {
  proto::AttrValue& stored;

  void operator()(std::int64_t value) const { stored.set_i(value); }
  void operator()(float value) const { stored.set_f(value); }
  void operator()(bool value) const { stored.set_b(value); }
  void operator()(const std::string& value) const { stored.set_s(value); }
  void operator()(DType value) const { stored.set_type(to_proto(value)); }
  void operator()(const PartialShape& value) const { write_shape(value, *stored.mutable_shape()); }
  void operator()(const Tensor& value) const { write_tensor(value, *stored.mutable_tensor()); }
  void operator()(const FunctionName& value) const { stored.mutable_func()->set_name(value.name); }
  void operator()(const Error& error) const { throw error; }
  template <class T>
  void operator()(const std::vector<T>& items) const {
    std::for_each(items.begin(), items.end(), ListWriter{*stored.mutable_list()});
  }
};

}  // namespace

DType from_proto(proto::DataType dtype) {
  // A reference type is its base type plus 100.
  return DType{dtype > 100 && dtype < 200 ? dtype - 100 : dtype};
}

double unpacked_bytes(const proto::Tensor& stored) {
  const DType dtype = from_proto(stored.dtype());
  if (!kStorable.has(dtype)) return 0;
  double count = 1;
  for (const auto& dim : stored.tensor_shape().dim()) {
    if (dim.size() <= 0) return 0;
    count *= static_cast<double>(dim.size());
  }
  if (std::isinf(count)) return count;
  const std::size_t repeated_text =
      stored.string_val().empty() ? 0 : stored.string_val().rbegin()->size();
  return count * static_cast<double>(element_size(dtype)) +
         std::max(0.0, count - stored.string_val_size()) * static_cast<double>(repeated_text);
}

Attribute from_proto(const proto::AttrValue& value) {
  try {
    return read_attribute(value);
  } catch (const Error& error) {
    const bool is_valid = error.kind() == Error::Kind::kUnsupported;
    return Error(is_valid ? error.kind() : Error::Kind::kBadInput, error.what());
  }
}

proto::DataType to_proto(DType dtype) { return proto::DataType{static_cast<int>(dtype)}; }

proto::AttrValue to_proto(const Attribute& value) {
  proto::AttrValue stored;
  std::visit(AttributeWriter{stored}, value);
  return stored;
}

}  // namespace assay
