#include "optimized_kernels/program/list_lowering.h"

#include <algorithm>

#include "base/fail.h"
#include "graph/convert.h"
#include "graph/quantized_dtypes.h"
#include "optimized_kernels/program/planned_list.h"
#include "reference_kernels/ops/sequence.h"

namespace assay::optimized {
namespace {

/// One op's operands. What it throws is never shown: the reference then runs the op.
struct ListCall {
  template <class T>
  const T& attribute(std::string_view name) const {
    return statement.bound.node.attributes.get<T>(name);
  }

  const EdgePtr& tensor(int input) const {
    require(inputs[input].edge != nullptr, "input {} is no tensor", input);
    return inputs[input].edge;
  }

  std::vector<std::int64_t> integers(int input, int rank) const {
    const std::optional<Tensor> value = steps.counted_value(tensor(input));
    require(value && value->rank() == rank, "input {} is not known, or not of rank {}", input,
            rank);
    return to_vector<std::int64_t>(*value);
  }
  std::int64_t integer(int input) const { return integers(input, 0)[0]; }

  PartialShape element_shape(int input) const {
    if (tensor(input)->shape.rank() == 0 && integer(input) == -1) return std::nullopt;
    const Shape sizes(integers(input, 1));
    for (const std::int64_t size : sizes) require(size >= -1, "{} is no element shape", sizes);
    return sizes;
  }

  PlannedList& list() const {
    require(inputs[0].list != nullptr, "input 0 is no list");
    return *inputs[0].list;
  }
  PlannedList& list_of(DType dtype) const {
    require(list().dtype == dtype, "the elements are {}, not {}", list().dtype, dtype);
    return list();
  }
  PlannedList& list_of_result() const { return list_of(statement.bound.output_dtypes[0]); }

  PlannedList new_list(DType dtype, PartialShape shape, std::int64_t size) const {
    require(unrolling.allows(statement) && kStorable.has(dtype), "the list needs a run");
    PlannedList list{&statement, dtype, std::move(shape)};
    list.items.grow_to(size);
    return list;
  }

  void set(PlannedList& list, std::int64_t index, const EdgePtr& item) const {
    constexpr std::int64_t kCopiesPerStatement = 64;
    reference::merge_shapes(list.element_shape, item->shape);
    checked_byte_size(list.dtype, join({list.items.size()}, item->shape));
    unrolling.spend(list.items.set(index, item) / kCopiesPerStatement);
  }

  Fate constant(Tensor value) const {
    return planned(make_constant(statement.bound.node.name, std::move(value)));
  }
  Fate zeros(DType dtype, const PartialShape& shape) const {
    return constant(Tensor(dtype, reference::require_known(shape)));
  }

  Fates write(std::string op, const Fates& operands, Attributes attributes = {}) const {
    unrolling.spend(std::ssize(operands));
    const reference::BoundNode node =
        reference::bind_node({.name = statement.bound.node.name,
                              .op = std::move(op),
                              .attributes = std::move(attributes)},
                             std::vector(operands.size(), operands[0].edge->dtype));
    std::optional<Fates> outputs = steps.write(node, operands, prefix);
    require(outputs.has_value(), "no step can hold the elements");
    return std::move(*outputs);
  }

  Fates unstack(int input) const {
    const Shape& shape = tensor(input)->shape;
    reference::row_shape(shape);
    EdgeSequence().grow_to(shape[0]);
    unrolling.spend(shape[0]);
    return write("Unpack", {inputs[input]}, {{"num", shape[0]}});
  }

  /// A null item counts as zeros.
  Fate stack(const std::vector<EdgePtr>& items, PartialShape shape) const {
    for (const EdgePtr& item : items) {
      if (item) shape = reference::merge_shapes(shape, item->shape);
    }
    const DType dtype = statement.bound.output_dtypes[0];
    if (items.empty()) return zeros(dtype, join({0}, reference::require_known(shape)));
    const Fate missing = std::ranges::count(items, nullptr) > 0 ? zeros(dtype, shape) : Fate{};
    Fates rows;
    for (const EdgePtr& item : items) rows.push_back(item ? planned(item) : missing);
    return write("Pack", rows)[0];
  }

  const Statement& statement;
  const Fates& inputs;
  const std::string& prefix;
  StepWriter& steps;
  Unrolling& unrolling;
};

Fate holding(PlannedList list) {
  return {.is_planned = true, .list = std::make_shared<PlannedList>(std::move(list))};
}

Fates count_items(const ListCall& call) {
  return {call.constant(Tensor::scalar(static_cast<std::int32_t>(call.list().items.size())))};
}

// A list is a value, so an op that changes one changes a copy.

Fates make_empty_list(const ListCall& call) {
  require(call.integer(1) < 0, "the list has a capacity");
  return {holding(call.new_list(call.attribute<DType>("element_dtype"), call.element_shape(0), 0))};
}

Fates reserve_list(const ListCall& call) {
  return {holding(call.new_list(call.attribute<DType>("element_dtype"), call.element_shape(0),
                                call.integer(1)))};
}

Fates list_from_tensor(const ListCall& call) {
  PlannedList list = call.new_list(call.tensor(0)->dtype, call.element_shape(1), 0);
  reference::merge_shapes(list.element_shape, reference::row_shape(call.tensor(0)->shape));
  for (const Fate& row : call.unstack(0)) {
    list.items.grow_to(list.items.size() + 1);
    list.items.set(list.items.size() - 1, row.edge);
  }
  return {holding(std::move(list))};
}

Fates set_list_item(const ListCall& call) {
  PlannedList list = call.list_of(call.tensor(2)->dtype);
  const std::int64_t index = call.integer(1);
  if (call.attribute<bool>("resize_if_index_out_of_bounds")) list.items.grow_to(index + 1);
  call.set(list, index, call.tensor(2));
  return {holding(std::move(list))};
}

Fates push_list_item(const ListCall& call) {
  PlannedList list = call.list_of(call.tensor(1)->dtype);
  list.items.grow_to(list.items.size() + 1);
  call.set(list, list.items.size() - 1, call.tensor(1));
  return {holding(std::move(list))};
}

Fates get_list_item(const ListCall& call) {
  const PlannedList& list = call.list_of_result();
  if (EdgePtr item = list.items.at(call.integer(1))) return {planned(std::move(item))};
  return {
      call.zeros(list.dtype, reference::merge_shapes(list.element_shape, call.element_shape(2)))};
}

Fates stack_list(const ListCall& call) {
  const PlannedList& list = call.list_of_result();
  const std::int64_t size = call.attribute<std::int64_t>("num_elements");
  require(size == -1 || size == list.items.size(), "the list does not have {} elements", size);
  std::vector<EdgePtr> items(list.items.size());
  for (std::int64_t i = 0; i < std::ssize(items); ++i) items[i] = list.items.at(i);
  return {call.stack(items, reference::merge_shapes(list.element_shape, call.element_shape(1)))};
}

// An array changes in place. Statements are lowered in the order in which the reference runs them.

bool has_flag(const PlannedList& array, std::string_view name) {
  return array.origin->bound.node.attributes.get<bool>(name);
}

void write_element(const ListCall& call, std::int64_t index, const EdgePtr& item) {
  PlannedList& array = call.list_of(item->dtype);
  if (has_flag(array, "dynamic_size")) array.items.grow_to(index + 1);
  array.was_read.resize(array.items.size());
  require(!array.items.at(index) && !array.was_read[index], "element {} is in use", index);
  call.set(array, index, item);
  if (has_flag(array, "identical_element_shapes")) array.element_shape = item->shape;
}

EdgePtr read_element(const ListCall& call, std::int64_t index) {
  PlannedList& array = call.list_of_result();
  EdgePtr item = array.items.at(index);
  array.was_read.resize(array.items.size());
  require(!array.was_read[index] || !has_flag(array, "clear_after_read"), "element {} was cleared",
          index);
  array.was_read[index] = true;
  if (!item) reference::require_known(array.element_shape);
  return item;
}

Fates make_array(const ListCall& call) {
  return {holding(call.new_list(call.attribute<DType>("dtype"),
                                call.attribute<PartialShape>("element_shape"), call.integer(0))),
          call.constant(Tensor::scalar(0.0F))};
}

Fates write_array(const ListCall& call) {
  write_element(call, call.integer(1), call.tensor(2));
  return {call.inputs.back()};
}

Fates scatter_array(const ListCall& call) {
  call.list_of(call.tensor(2)->dtype);
  const std::vector<std::int64_t> indices = call.integers(1, 1);
  const Fates rows = call.unstack(2);
  require(rows.size() == indices.size(), "each row needs an index");
  for (std::size_t i = 0; i < rows.size(); ++i) write_element(call, indices[i], rows[i].edge);
  return {call.inputs.back()};
}

Fates read_array(const ListCall& call) {
  if (EdgePtr item = read_element(call, call.integer(1))) return {planned(std::move(item))};
  return {call.zeros(call.list().dtype, call.list().element_shape)};
}

Fates gather_array(const ListCall& call) {
  PartialShape& shape = call.list_of_result().element_shape;
  shape = reference::merge_shapes(shape, call.attribute<PartialShape>("element_shape"));
  std::vector<EdgePtr> items;
  for (const std::int64_t index : call.integers(1, 1)) items.push_back(read_element(call, index));
  return {call.stack(items, shape)};
}

struct ListOp {
  std::string_view name;
  Fates (*lower)(const ListCall&);
};

constexpr ListOp kListOps[] = {
    {"EmptyTensorList", make_empty_list},
    {"TensorListReserve", reserve_list},
    {"TensorListFromTensor", list_from_tensor},
    {"TensorListSetItem", set_list_item},
    {"TensorListPushBack", push_list_item},
    {"TensorListGetItem", get_list_item},
    {"TensorListLength", count_items},
    {"TensorListStack", stack_list},
    {"TensorArrayV3", make_array},
    {"TensorArrayWriteV3", write_array},
    {"TensorArrayScatterV3", scatter_array},
    {"TensorArrayReadV3", read_array},
    {"TensorArrayGatherV3", gather_array},
    {"TensorArraySizeV3", count_items},
};

const ListOp* find_list_op(const Statement& statement) {
  return std::ranges::find(kListOps, statement.bound.node.op, &ListOp::name);
}

}  // namespace

bool is_list_op(const Statement& statement) {
  return find_list_op(statement) != std::end(kListOps);
}

std::optional<Fates> lower_list_op(const Statement& statement, const Fates& inputs,
                                   const std::string& prefix, StepWriter& steps,
                                   Unrolling& unrolling) {
  try {
    return find_list_op(statement)->lower({statement, inputs, prefix, steps, unrolling});
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace assay::optimized
