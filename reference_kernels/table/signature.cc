#include "reference_kernels/table/signature.h"

#include <locale>
#include <sstream>

#include "base/fail.h"
#include "base/text.h"

namespace assay::reference {
namespace {

using AttributeSpec = OpSignature::AttributeSpec;

/// The trimmed text before and after `separator`; the second is empty if there is none.
std::pair<std::string_view, std::string_view> cut(std::string_view text,
                                                  std::string_view separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return {trim(text), {}};
  return {trim(text.substr(0, at)), trim(text.substr(at + separator.size()))};
}

std::string_view unbracketed(std::string_view text) { return text.substr(1, text.size() - 2); }

OpSignature::Argument parse_argument(std::string_view text) {
  auto [name, type] = cut(text, ":");
  OpSignature::Argument argument{.name = std::string(name)};
  if (type.starts_with('*')) {
    argument.type_list_attribute = type.substr(1);
    return argument;
  }
  if (const auto [count, element] = cut(type, "*"); !element.empty()) {
    argument.count_attribute = count;
    type = element;
  }
  argument.dtype = parse_dtype(type).value_or(DType::kInvalid);
  if (argument.dtype == DType::kInvalid) argument.type_attribute = type;
  return argument;
}

template <class T>
T parse_literal(std::string_view text) {
  T number = 0;
  // Before version 20, libc++ has no std::from_chars() for floats.
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  require(stream >> number && stream.eof(), "bad number {:?}", text);
  return number;
}

template <class T>
std::vector<T> parse_literals(std::string_view text) {
  std::vector<T> numbers;
  if (text.empty()) return numbers;
  for (const auto item : split(unbracketed(text), ',')) numbers.push_back(parse_literal<T>(item));
  return numbers;
}

/// A value of `type`: the one that `text` spells, or any if the text is empty.
Attribute parse_value(std::string_view type, std::string_view text) {
  if (type == "int") return text.empty() ? 0 : parse_literal<std::int64_t>(text);
  if (type == "float") return text.empty() ? 0 : parse_literal<float>(text);
  if (type == "bool") return text == "true";
  if (type == "string") return std::string(text == "''" ? "" : text);
  if (type == "type") return parse_dtype(text).value_or(DType::kInvalid);
  if (type == "shape") return PartialShape();
  if (type == "tensor") return Tensor();
  if (type == "func") return FunctionName();
  if (type == "list(int)") return parse_literals<std::int64_t>(text);
  if (type == "list(float)") return parse_literals<float>(text);
  if (type == "list(string)") return std::vector<std::string>();
  if (type == "list(type)") return std::vector<DType>();
  if (type == "list(shape)") return std::vector<PartialShape>();
  if (type == "list(func)") return std::vector<FunctionName>();
  fail("unknown attribute type {:?}", type);
}

AttributeSpec parse_attribute_spec(std::string_view text) {
  const auto [name, declaration] = cut(text, ":");
  auto [type, default_text] = cut(declaration, "=");
  AttributeSpec spec{.name = std::string(name), .has_default = !default_text.empty()};
  if (type == "index") type = "{int32|int64}";
  if (type.starts_with('{')) {
    for (const std::string_view choice : split(unbracketed(type), '|')) {
      if (const auto dtype = parse_dtype(choice)) {
        spec.allowed_dtypes = spec.allowed_dtypes | *dtype;
      } else {
        spec.allowed_strings.emplace_back(choice);
      }
    }
    type = spec.allowed_strings.empty() ? "type" : "string";
  }
  spec.prototype = parse_value(type, default_text);
  return spec;
}

/// The attribute of that name, added with the type of `prototype` if the row does not list it.
AttributeSpec& declared(OpSignature& signature, const std::string& name, Attribute prototype) {
  for (AttributeSpec& spec : signature.attributes) {
    if (spec.name == name) return spec;
  }
  return signature.attributes.emplace_back(AttributeSpec{name, std::move(prototype)});
}

}  // namespace

OpSignature parse_signature(const OpDef& row) {
  OpSignature signature{.name = std::string(row.name), .stateful = row.has(kStateful)};
  for (const std::string_view text : split(row.attributes, ';')) {
    signature.attributes.push_back(parse_attribute_spec(text));
  }

  DTypeSet unplaced_types = row.types;
  const auto parse_arguments = [&](std::string_view list) {
    std::vector<OpSignature::Argument> arguments;
    for (const std::string_view text : split(list, ',')) {
      const OpSignature::Argument& argument = arguments.emplace_back(parse_argument(text));
      if (!argument.count_attribute.empty()) {
        declared(signature, argument.count_attribute, std::int64_t{0});
      }
      if (!argument.type_list_attribute.empty()) {
        declared(signature, argument.type_list_attribute, std::vector<DType>());
      }
      if (!argument.type_attribute.empty()) {
        AttributeSpec& spec = declared(signature, argument.type_attribute, DType::kInvalid);
        if (spec.allowed_dtypes.bits == 0) std::swap(spec.allowed_dtypes, unplaced_types);
      }
    }
    return arguments;
  };
  const auto [inputs, outputs] = cut(row.signature, "->");
  signature.inputs = parse_arguments(inputs);
  signature.outputs = parse_arguments(outputs);
  return signature;
}

}  // namespace assay::reference
