#include "reference_kernels/table/binding.h"

#include <algorithm>

#include "base/fail.h"
#include "graph/quantized_dtypes.h"
#include "reference_kernels/table/size_checks.h"
#include "reference_kernels/table/value.h"

namespace assay::reference {
namespace {

using Argument = OpSignature::Argument;

constexpr std::int64_t kLongestArgumentList = 1 << 20;

/// The attribute that decides how many tensors the argument stands for; empty if it is just one.
const std::string& length_attribute(const Argument& argument) {
  return argument.count_attribute.empty() ? argument.type_list_attribute : argument.count_attribute;
}

std::int64_t argument_length(const Argument& argument, const Attributes& attributes) {
  if (!argument.type_list_attribute.empty()) {
    return std::ssize(attributes.get<std::vector<DType>>(argument.type_list_attribute));
  }
  if (argument.count_attribute.empty()) return 1;
  const std::int64_t length = attributes.get<std::int64_t>(argument.count_attribute);
  require(0 <= length && length <= kLongestArgumentList, "{} cannot be {}",
          argument.count_attribute, length);
  return length;
}

/// Sets the attributes that the node leaves out but its inputs imply.
void infer_attributes(const OpSignature& signature, std::span<const DType> dtypes,
                      Attributes& attributes) {
  const auto is_missing = [&](const std::string& name) {
    return !name.empty() && attributes.find(name) == nullptr;
  };
  std::int64_t spare = std::ssize(dtypes);
  std::int64_t open_lists = 0;
  for (const Argument& input : signature.inputs) {
    const bool is_open = is_missing(length_attribute(input));
    open_lists += is_open;
    if (!is_open) spare -= argument_length(input, attributes);
  }
  const std::int64_t open_length = open_lists == 0 ? 0 : spare / open_lists;
  if (spare < 0 || spare != open_length * open_lists) {
    bad_input("it has {} inputs, but takes {}", dtypes.size(), std::ssize(dtypes) - spare);
  }

  for (const Argument& input : signature.inputs) {
    const std::int64_t length =
        is_missing(length_attribute(input)) ? open_length : argument_length(input, attributes);
    const std::span<const DType> given = dtypes.first(length);
    dtypes = dtypes.subspan(length);
    if (is_missing(input.count_attribute)) attributes.set(input.count_attribute, length);
    if (is_missing(input.type_attribute) && length > 0) {
      attributes.set(input.type_attribute, given[0]);
    }
    if (is_missing(input.type_list_attribute)) {
      attributes.set(input.type_list_attribute, std::vector(given.begin(), given.end()));
    }
  }
}

/// An op that takes every dtype only moves its elements, so it can move quantized ones too.
DTypeSet implemented_dtypes(const OpSignature::AttributeSpec& spec) {
  const DTypeSet listed = spec.allowed_dtypes.bits != 0 ? spec.allowed_dtypes : kAnyValue;
  return (kAnyType - listed).bits == 0 ? listed | kQuantized : listed;
}

void complete_attribute(const OpSignature::AttributeSpec& spec, Attributes& attributes) {
  if (spec.has_default && attributes.find(spec.name) == nullptr) {
    attributes.set(spec.name, spec.prototype);
  }
  const Attribute& value = attributes.at(spec.name);
  if (value.index() != spec.prototype.index()) {
    const bool both_are_lists =
        is_empty_list(value) && type_name(spec.prototype).starts_with("list");
    if (!both_are_lists) attributes.throw_wrong_type(spec.name, spec.prototype);
  }

  if (const auto* dtype = std::get_if<DType>(&value)) {
    const bool is_unset = spec.has_default && *dtype == std::get<DType>(spec.prototype);
    if (!implemented_dtypes(spec).has(*dtype) && !is_unset) {
      unsupported("{} = {} is not implemented", spec.name, *dtype);
    }
  }
  const std::vector<std::string>& choices = spec.allowed_strings;
  if (!choices.empty() &&
      std::find(choices.begin(), choices.end(), std::get<std::string>(value)) == choices.end()) {
    unsupported("{} = {} is not implemented, only {}", spec.name, format_attribute(value),
                fmt::join(choices, ", "));
  }
}

std::vector<DType> declared_dtypes(std::span<const Argument> arguments,
                                   const Attributes& attributes) {
  std::vector<DType> dtypes;
  for (const Argument& argument : arguments) {
    if (argument.type_list_attribute.empty()) {
      const DType dtype = argument.type_attribute.empty()
                              ? argument.dtype
                              : attributes.get<DType>(argument.type_attribute);
      dtypes.insert(dtypes.end(), argument_length(argument, attributes), dtype);
    } else {
      const auto& listed = attributes.get<std::vector<DType>>(argument.type_list_attribute);
      dtypes.insert(dtypes.end(), listed.begin(), listed.end());
    }
  }
  return dtypes;
}

void check_against_signature(BoundNode& bound) {
  bound.op = find_op(bound.node);
  if (bound.op == nullptr) unsupported("the op is not implemented");
  const OpSignature& signature = bound.op->signature;
  Attributes& attributes = bound.node.attributes;
  infer_attributes(signature, bound.input_dtypes, attributes);
  for (const auto& spec : signature.attributes) complete_attribute(spec, attributes);

  const std::vector<DType> wanted = declared_dtypes(signature.inputs, attributes);
  require(bound.input_dtypes == wanted, "its inputs are ({}), but should be ({})",
          fmt::join(bound.input_dtypes, ", "), fmt::join(wanted, ", "));
  for (const Argument& output : signature.outputs) {
    if (output.count_attribute.empty()) continue;
    check_total_size(argument_length(output, attributes), "outputs", sizeof(Value));
  }
  bound.output_dtypes = declared_dtypes(signature.outputs, attributes);
}

}  // namespace

bool BoundNode::declares(std::string_view attribute) const {
  const auto& specs = op->signature.attributes;
  return std::any_of(specs.begin(), specs.end(),
                     [&](const auto& spec) { return spec.name == attribute; });
}

int BoundNode::output_position(const TensorName& name) const {
  std::int64_t position = name.index;
  if (!name.argument.empty() && op->signature.outputs.size() > 1) {
    for (const Argument& output : op->signature.outputs) {
      if (output.name == name.argument) break;
      position += argument_length(output, node.attributes);
    }
  }
  if (position >= std::ssize(output_dtypes)) {
    bad_input("there is no tensor \"{}\": {} has {} outputs", name, describe(node),
              output_dtypes.size());
  }
  return static_cast<int>(position);
}

BoundNode bind_node(Node node, std::vector<DType> input_dtypes) {
  BoundNode bound{.node = std::move(node), .input_dtypes = std::move(input_dtypes)};
  with_context([&] { return describe(bound.node); }, [&] { check_against_signature(bound); });
  return bound;
}

}  // namespace assay::reference
