"""Tensor lists. A list cannot be fetched, so each case ends in an op that reads one."""

from generators import Case, Outputs, Shape, Tensor, call, dtypes, forbidden, grid, ops, suite

F32 = "float32"
# The same element shape: known, partly known, and of unknown rank.
DECLARED = [[2, 3], [-1, 3], -1]


def listed(case: Case, shape: Shape, declared: Shape | int = -1, dtype: str = F32) -> Tensor:
    rows = case.input(case.draw.distinct(shape, dtype))
    return ops.TensorListFromTensor(tensor=rows, element_shape=case.constant(declared, "int32"))


def reserved(size: int, declared: Shape | int = -1) -> Tensor:
    return ops.TensorListReserve(element_shape=declared, num_elements=size, element_dtype=F32)


def stacked(items: Tensor, declared: Shape | int = -1, dtype: str = F32) -> Tensor:
    return ops.TensorListStack(input_handle=items, element_shape=declared, element_dtype=dtype)


def with_item(case: Case, items: Tensor, index: int, shape: Shape, grows: bool = False) -> Tensor:
    return ops.TensorListSetItem(
        input_handle=items,
        index=case.input(index, "int32", name="index"),
        item=case.input(case.draw.distinct(shape), name="item"),
        resize_if_index_out_of_bounds=grows,
    )


@suite(
    "tensor_list",
    grid(dtype=dtypes.ALL),
    grid(declared=DECLARED),
    grid(shape=[[4], [3, 0]]),
    grid(shape=[[0, 2]], declared=[[2]]),
    forbidden("the rows do not fit the element shape", declared=[[3, 2], [6]]),
    forbidden("a scalar has no rows", shape=[[]]),
)
def round_trip(
    case: Case, dtype: str = F32, shape: Shape = (4, 2, 3), declared: Shape | int = -1
) -> Outputs:
    if shape and shape[0] == 0:
        case.allow_zeros()
    items = listed(case, shape, declared, dtype)
    return [stacked(items, dtype=dtype), ops.TensorListLength(input_handle=items)]


@suite(
    "tensor_list",
    grid(size=[3]),
    forbidden("the list has another size", size=[2]),
    forbidden("the list has another dtype", dtype=["int32"]),
)
def stack_checks(case: Case, size: int = -1, dtype: str = F32) -> Outputs:
    return call("TensorListStack", listed(case, [3, 2]), -1, dtype, num_elements=size)


@suite("tensor_list", grid(declared=DECLARED, dtype=dtypes.INDICES))
def element_shape(case: Case, declared: Shape | int, dtype: str) -> Outputs:
    items = call("TensorListReserve", case.constant(declared, dtype), 2, F32)
    return ops.TensorListElementShape(input_handle=items, shape_type=dtype)


@suite("tensor_list", grid(index=[0, 2, 3]), forbidden("it is out of range", index=[4, -1]))
def get_item(case: Case, index: int) -> Outputs:
    return call("TensorListGetItem", listed(case, [4, 2, 3]), case.input(index, "int32"), -1, F32)


@suite(
    "tensor_list",
    grid(index=[0, 2]),
    grid(index=[1, 5], grows=[True]),
    forbidden("it is out of range", index=[3, -1]),
    forbidden("the item has another shape", index=[0], shape=[[3]]),
)
def set_item(case: Case, index: int, grows: bool = False, shape: Shape = (2,)) -> Outputs:
    """The list that was changed must still hold what it did."""
    before = listed(case, [3, 2], [2])
    after = stacked(with_item(case, before, index, shape, grows))
    with case.graph.control_dependencies([after]):
        return [after, stacked(before)]


@suite("tensor_list", grid(declared=DECLARED))
def unset_items_are_zeros(case: Case, declared: Shape | int) -> Outputs:
    items = with_item(case, reserved(3, declared), 1, [2, 3])
    return [
        stacked(items),
        call("TensorListGetItem", items, 2, -1, F32),
        call("TensorListGather", items, [1, 0], -1, F32),
        call("TensorListPopBack", items, [2, 3], F32)[1],
    ]


@suite("tensor_list", forbidden("nothing tells the items' shape", size=[0, 2]))
def shapeless(case: Case, size: int) -> Outputs:
    return stacked(call("TensorListReserve", [-1, 3], case.input(size, "int32"), F32))


@suite("tensor_list", forbidden("the items' shapes differ"))
def ragged_stack(case: Case) -> Outputs:
    return stacked(with_item(case, listed(case, [3, 2]), 1, [4]))


@suite("tensor_list", grid(size=[0, 2, 3, 5]), forbidden("it is negative", size=[-1]))
def resize(case: Case, size: int) -> Outputs:
    return stacked(call("TensorListResize", listed(case, [3, 2], [2]), case.input(size, "int32")))


@suite(
    "tensor_list",
    grid(pops=[0, 1, 3], capacity=[-1, 3]),
    forbidden("the list is full", pops=[0], capacity=[2]),
    forbidden("the list is empty", pops=[4], capacity=[-1]),
)
def push_and_pop(case: Case, pops: int, capacity: int) -> Outputs:
    items = ops.EmptyTensorList(element_shape=[2], max_num_elements=capacity, element_dtype=F32)
    for _ in range(3):
        items = ops.TensorListPushBack(input_handle=items, tensor=case.random_input([2]))
    popped = []
    for _ in range(pops):
        items, item = call("TensorListPopBack", items, -1, F32)
        popped.append(item)
    return [*popped, stacked(items)]


@suite("tensor_list", grid(indices=[[3, 0, 3], []]), forbidden("it is too large", indices=[[4]]))
def gather(case: Case, indices: Shape) -> Outputs:
    return call("TensorListGather", listed(case, [4, 2]), case.input(indices, "int32"), [2], F32)


SCATTERS = ["new", "sized", "existing"]


@suite(
    "tensor_list",
    grid(into=SCATTERS, indices=[[2, 0, 1], [4, 0, 2], [1, 3, 1]]),
    forbidden("each row needs one index", into=SCATTERS, indices=[[0, 1]]),
    forbidden("an index is negative", into=SCATTERS[:2], indices=[[0, -1, 1]]),
    forbidden("an index is too large", into=["sized"], indices=[[0, 6, 1]]),
)
def scatter(case: Case, into: str, indices: Shape) -> Outputs:
    rows, places = case.random_input([3, 2]), case.input(indices, "int32", name="indices")
    if into == "existing":
        items = call("TensorListScatterIntoExistingList", listed(case, [4, 2]), rows, places)
    elif into == "sized":
        items = call("TensorListScatterV2", rows, places, [2], 6)
    else:
        items = call("TensorListScatter", rows, places, [2])
    return stacked(items)


def concatenated(items: Tensor, version: int, leading_dims: Shape = ()) -> Outputs:
    if version == 1:
        return ops.TensorListConcat(input_handle=items, element_dtype=F32)
    return call("TensorListConcatV2", items, -1, list(leading_dims), F32)


@suite(
    "tensor_list",
    grid(version=[1, 2], lengths=[[2, 2, 2], [1, 0, 5], [6]]),
    forbidden("the lengths do not add up", version=[2], lengths=[[2, 2], [4, 4], [7, -1]]),
)
def split_and_concat(case: Case, version: int, lengths: Shape) -> Outputs:
    rows = case.input(case.draw.distinct([6, 2]))
    items = call("TensorListSplit", rows, [-1, 2], case.input(lengths, "int64", name="lengths"))
    return [*concatenated(items, version), call("TensorListGetItem", items, 0, -1, F32)]


@suite("tensor_list", grid(version=[1, 2]), grid(version=[2], leading_dims=[[1, 2, 4]]))
def concat_unset_items(case: Case, version: int, leading_dims: Shape = ()) -> Outputs:
    return concatenated(with_item(case, reserved(3, [-1, 3]), 1, [2, 3]), version, leading_dims)


@suite("tensor_list", forbidden("scalars cannot be joined", version=[1, 2]))
def concat_scalars(case: Case, version: int) -> Outputs:
    return concatenated(listed(case, [3]), version)


@suite(
    "tensor_list",
    grid(index=[0, 2]),
    forbidden("an item that was never set is no list", index=[1]),
)
def nested_by_index(case: Case, index: int) -> Outputs:
    """A change to an inner list leaves the one that the outer list holds alone."""
    outer = call("TensorListReserve", -1, 3, "variant")
    outer = call("TensorListSetItem", outer, 0, listed(case, [2, 3]))
    outer = call("TensorListSetItem", outer, 2, listed(case, [4, 3]))
    inner = call("TensorListGetItem", outer, index, -1, "variant")
    changed = with_item(case, inner, 1, [3])
    again = call("TensorListGetItem", outer, call("TensorListLength", changed) - 2, -1, "variant")
    return [stacked(changed), stacked(again)]


@suite(
    "tensor_list",
    grid(declared=[-1, []]),
    forbidden("a list is a scalar", declared=[[2]]),
)
def nested_stack(case: Case, declared: Shape | int) -> Outputs:
    """As the gradient of a loop keeps the lists of each iteration."""
    outer = call("EmptyTensorList", case.constant(declared, "int32"), -1, "variant")
    for shape in ([2, 3], [1, 2]):
        outer = call("TensorListPushBack", outer, listed(case, shape))
    outer, last = call("TensorListPopBack", outer, -1, "variant")
    outer, first = call("TensorListPopBack", outer, -1, "variant")
    return [stacked(first), stacked(last), call("TensorListLength", outer)]
