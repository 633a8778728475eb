// Tensor lists. A list is a value: an op that changes one makes another, which shares its tensors.

#include "base/limits.h"
#include "graph/convert.h"
#include "reference_kernels/ops/families.h"
#include "reference_kernels/ops/sequence.h"

namespace assay::reference {
namespace {

struct TensorList : Sequence {
  /// The size beyond which nothing can be pushed; negative for none.
  std::int64_t capacity = -1;
  /// How deep lists have been nested in it.
  int depth = 0;
};

/// Each item of a list of lists. It is a scalar, as far as element shapes go.
struct InnerList : Tensor {
  explicit InnerList(std::shared_ptr<Object> held)
      : Tensor(DType::kBool, {}), list(std::move(held)) {}

  std::shared_ptr<Object> list;
};

/// An element shape is the scalar -1 if even its rank is unknown, or has -1 for an unknown size.
PartialShape read_element_shape(const Call& call, int input) {
  const Shape sizes = call.integers(input);
  if (call.shape(input).rank() == 0) {
    require(sizes[0] == -1, "a scalar element shape must be -1, not {}", sizes[0]);
    return std::nullopt;
  }
  for (const std::int64_t size : sizes) require(size >= -1, "{} is no element shape", sizes);
  return sizes;
}

std::shared_ptr<TensorList> new_list(const Call& call, int shape_input) {
  auto list = std::make_shared<TensorList>();
  list->dtype = call.attribute<DType>("element_dtype");
  list->element_shape = read_element_shape(call, shape_input);
  return list;
}

/// Input 0, which must hold the node's element dtype. The call keeps it alive.
const TensorList& input_list(const Call& call) {
  const TensorList& list = *call.object<TensorList>(0);
  list.require_dtype(call.attribute<DType>("element_dtype"));
  return list;
}

/// Input 0 as a list to change. It is a copy only if something else can still see it, so filling a
/// list item by item takes linear time.
std::shared_ptr<TensorList> list_to_change(const Call& call) {
  constexpr int kThisAndTheCall = 2;
  const std::shared_ptr<TensorList> list = call.object<TensorList>(0);
  return list.use_count() == kThisAndTheCall ? list : std::make_shared<TensorList>(*list);
}

/// The same, if it must hold elements of `dtype`.
std::shared_ptr<TensorList> list_to_change(const Call& call, DType dtype) {
  std::shared_ptr<TensorList> list = list_to_change(call);
  list->require_dtype(dtype);
  return list;
}

/// What the list, and the call's input `shape_input`, say of the elements' shape.
PartialShape known_element_shape(const Call& call, int shape_input) {
  return merge_shapes(input_list(call).element_shape, read_element_shape(call, shape_input));
}

/// An element that has not been set is zeros, shaped like the others.
Value read_list_item(const Call& call, std::int64_t index, int shape_input) {
  const TensorList& list = input_list(call);
  if (list.dtype == DType::kVariant) {
    // The zero of a variant is no list, which is an error only to an op that takes it for one.
    const Item& item = list.at(index);
    return item ? static_cast<const InnerList&>(*item).list : std::make_shared<Object>();
  }
  if (const Item& item = list.at(index)) return *item;
  PartialShape shape = known_element_shape(call, shape_input);
  if (!is_fully_known(shape)) {
    for (const Item& other : list.items()) {
      if (other) shape = merge_shapes(shape, other->shape());
    }
  }
  return Tensor(list.dtype, require_known(shape));
}

/// list[index] = the call's input `input`.
void write_list_item(const Call& call, TensorList& list, std::int64_t index, int input) {
  if (list.dtype != DType::kVariant) {
    return list.set(index, std::make_shared<Tensor>(call.input(input)));
  }
  const std::shared_ptr<Object> held = call.object<Object>(input);
  if (const auto* inner = dynamic_cast<const TensorList*>(held.get())) {
    list.depth = std::max(list.depth, inner->depth + 1);
    if (list.depth > kMaxNesting) bad_input("lists nest more than {} deep", kMaxNesting);
  }
  list.set(index, std::make_shared<InnerList>(held));
}

/// list[indices[i]] = rows[i]. The list grows as far as it must.
void scatter_into_list(TensorList& list, const Tensor& rows, const Tensor& indices) {
  const std::vector<Item> items = unstack_items(rows, indices);
  auto item = items.begin();
  for (const std::int64_t index : to_vector<std::int64_t>(indices)) {
    if (index >= list.size()) list.resize(index + 1);
    list.set(index, *item++);
  }
}

void eval_empty_list(Call& call) {
  const auto list = new_list(call, 0);
  list->capacity = call.integer(1);
  call.set_output(0, list);
}

void eval_list_reserve(Call& call) {
  const auto list = new_list(call, 0);
  list->resize(call.integer(1));
  call.set_output(0, list);
}

void eval_list_from_tensor(Call& call) {
  const auto list = new_list(call, 1);
  merge_shapes(list->element_shape, row_shape(call.shape(0)));
  list->assign(unstack_items(call.input(0)));
  call.set_output(0, list);
}

void eval_list_split(Call& call) {
  const auto list = new_list(call, 1);
  merge_shapes(row_shape(list->element_shape), row_shape(call.shape(0)));
  list->assign(split_items(call.input(0), call.input(2)));
  call.set_output(0, list);
}

void eval_list_scatter(Call& call) {
  const auto list = new_list(call, 2);
  const std::int64_t size = call.input_count() > 3 ? call.integer(3) : -1;
  if (size != -1) list->resize(size);
  scatter_into_list(*list, call.input(0), call.input(1));
  require(size == -1 || list->size() == size, "index {} is out of range for {} elements",
          list->size() - 1, size);
  call.set_output(0, list);
}

void eval_list_scatter_into(Call& call) {
  const auto list = list_to_change(call, call.dtype(1));
  scatter_into_list(*list, call.input(1), call.input(2));
  call.set_output(0, list);
}

void eval_list_set_item(Call& call) {
  const auto list = list_to_change(call, call.dtype(2));
  const std::int64_t index = call.integer(1);
  if (index >= list->size() && call.attribute<bool>("resize_if_index_out_of_bounds")) {
    list->resize(index + 1);
  }
  write_list_item(call, *list, index, 2);
  call.set_output(0, list);
}

void eval_list_push_back(Call& call) {
  const auto list = list_to_change(call, call.dtype(1));
  require(list->capacity < 0 || list->size() < list->capacity,
          "the list is full: it takes {} elements", list->capacity);
  list->resize(list->size() + 1);
  write_list_item(call, *list, list->size() - 1, 1);
  call.set_output(0, list);
}

void eval_list_pop_back(Call& call) {
  const auto list = list_to_change(call, call.output_dtype(1));
  require(list->size() > 0, "the list is empty");
  call.set_output(1, read_list_item(call, list->size() - 1, 1));
  list->resize(list->size() - 1);
  call.set_output(0, list);
}

void eval_list_resize(Call& call) {
  const auto list = list_to_change(call);
  list->resize(call.integer(1));
  call.set_output(0, list);
}

void eval_list_get_item(Call& call) {
  call.set_output(0, read_list_item(call, call.integer(1), 2));
}

void eval_list_length(Call& call) {
  call.set_output(0, Tensor::scalar(call.object<TensorList>(0)->size()));
}

void eval_list_element_shape(Call& call) {
  const PartialShape shape = call.object<TensorList>(0)->element_shape;
  call.set_output(0, shape ? Tensor::of<std::int64_t>({shape->rank()}, *shape)
                           : Tensor::scalar<std::int64_t>(-1));
}

void eval_list_stack(Call& call) {
  const TensorList& list = input_list(call);
  const std::int64_t size = call.attribute<std::int64_t>("num_elements");
  require(size == -1 || size == list.size(), "the list has {} elements, not {}", list.size(), size);
  stack_items(call, list.items(), known_element_shape(call, 1));
}

void eval_list_gather(Call& call) {
  const TensorList& list = input_list(call);
  std::vector<Item> items;
  for (const std::int64_t index : to_vector<std::int64_t>(call.input(1))) {
    items.push_back(list.at(index));
  }
  stack_items(call, items, known_element_shape(call, 2));
}

/// The length that all of a list's elements have; -1 if they differ or nothing tells.
std::int64_t common_length(const TensorList& list) {
  std::int64_t common = -1;
  for (const Item& item : list.items()) {
    if (!item || item->rank() == 0) continue;
    if (common != -1 && common != item->shape()[0]) return -1;
    common = item->shape()[0];
  }
  return common;
}

void eval_list_concat(Call& call) {
  const TensorList& list = input_list(call);
  concat_items(call, list.items(), row_shape(call.attribute<PartialShape>("element_shape")),
               std::vector(list.size(), common_length(list)));
}

void eval_list_concat_v2(Call& call) {
  const TensorList& list = input_list(call);
  const PartialShape shape = known_element_shape(call, 1);
  const PartialShape rows = row_shape(shape);
  std::vector<std::int64_t> lengths = to_vector<std::int64_t>(call.input(2));
  lengths.resize(list.size(), shape && (*shape)[0] >= 0 ? (*shape)[0] : common_length(list));
  concat_items(call, list.items(), rows, std::move(lengths));
}

constexpr OpDef list_row(std::string_view name, void (*eval)(Call&), std::string_view signature,
                         std::string_view attributes = "") {
  return {name, signature, attributes, kAnyType, kExact, nullptr, eval};
}

/// For an op that moves one item, which may then be a list itself.
constexpr OpDef item_row(std::string_view name, void (*eval)(Call&), std::string_view signature,
                         std::string_view attributes = "") {
  return {name, signature, attributes, kAnyType | DType::kVariant, kExact, nullptr, eval};
}

}  // namespace

Family tensor_list_ops() {
  constexpr std::string_view kShapeType = "shape_type: index";
  constexpr std::string_view kBothTypes = "element_dtype: type; shape_type: index";
  static constexpr OpDef kOps[] = {
      list_row("EmptyTensorList", eval_empty_list,
               "element_shape: shape_type, max_num_elements: int32 -> handle: variant", kBothTypes),
      list_row("TensorListReserve", eval_list_reserve,
               "element_shape: shape_type, num_elements: int32 -> handle: variant", kBothTypes),
      list_row("TensorListFromTensor", eval_list_from_tensor,
               "tensor: element_dtype, element_shape: shape_type -> output_handle: variant",
               kShapeType),
      list_row("TensorListSplit", eval_list_split,
               "tensor: element_dtype, element_shape: shape_type, lengths: int64"
               " -> output_handle: variant",
               kShapeType),
      list_row("TensorListScatter", eval_list_scatter,
               "tensor: element_dtype, indices: int32, element_shape: shape_type"
               " -> output_handle: variant",
               kShapeType),
      list_row("TensorListScatterV2", eval_list_scatter,
               "tensor: element_dtype, indices: int32, element_shape: shape_type,"
               " num_elements: int32 -> output_handle: variant",
               kShapeType),
      list_row("TensorListScatterIntoExistingList", eval_list_scatter_into,
               "input_handle: variant, tensor: element_dtype, indices: int32"
               " -> output_handle: variant"),
      item_row("TensorListSetItem", eval_list_set_item,
               "input_handle: variant, index: int32, item: element_dtype -> output_handle: variant",
               "resize_if_index_out_of_bounds: bool = false"),
      item_row("TensorListPushBack", eval_list_push_back,
               "input_handle: variant, tensor: element_dtype -> output_handle: variant"),
      item_row("TensorListPopBack", eval_list_pop_back,
               "input_handle: variant, element_shape: int32"
               " -> output_handle: variant, tensor: element_dtype"),
      list_row("TensorListResize", eval_list_resize,
               "input_handle: variant, size: int32 -> output_handle: variant"),
      item_row("TensorListGetItem", eval_list_get_item,
               "input_handle: variant, index: int32, element_shape: int32 -> item: element_dtype"),
      list_row("TensorListLength", eval_list_length, "input_handle: variant -> length: int32"),
      list_row("TensorListElementShape", eval_list_element_shape,
               "input_handle: variant -> element_shape: shape_type", kShapeType),
      list_row("TensorListStack", eval_list_stack,
               "input_handle: variant, element_shape: int32 -> tensor: element_dtype",
               "num_elements: int = -1"),
      list_row("TensorListGather", eval_list_gather,
               "input_handle: variant, indices: int32, element_shape: int32"
               " -> values: element_dtype"),
      list_row("TensorListConcat", eval_list_concat,
               "input_handle: variant -> tensor: element_dtype, lengths: int64",
               "element_shape: shape = ?"),
      list_row("TensorListConcatV2", eval_list_concat_v2,
               "input_handle: variant, element_shape: shape_type, leading_dims: int64"
               " -> tensor: element_dtype, lengths: int64",
               kShapeType),
  };
  return kOps;
}

}  // namespace assay::reference
