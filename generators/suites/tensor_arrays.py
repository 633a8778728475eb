"""TensorFlow 1's tensor arrays."""

from typing import Any

from generators import Case, Outputs, Shape, Tensor, call, dtypes, forbidden, grid, ops, suite

F32 = "float32"


class Chain:
    """An array, and the flow that orders each op after the last write."""

    def __init__(self, case: Case, size: int, dtype: str = F32, **attributes: Any) -> None:
        self.case, self.dtype = case, dtype
        size_tensor = case.input(size, "int32", name="size")
        self.handle, self.flow = ops.TensorArrayV3(size=size_tensor, dtype=dtype, **attributes)

    def fed(self, shape: Shape) -> Tensor:
        return self.case.input(self.case.draw.distinct(shape, self.dtype))

    def change(self, op: str, *inputs: Any) -> None:
        self.flow = call(f"TensorArray{op}V3", self.handle, *inputs, self.flow)

    def ask(self, op: str, *inputs: Any, **attributes: Any) -> Any:
        return call(f"TensorArray{op}V3", self.handle, *inputs, self.flow, self.dtype, **attributes)

    def size(self) -> Tensor:
        return ops.TensorArraySizeV3(handle=self.handle, flow_in=self.flow)


@suite("tensor_array", grid(dtype=dtypes.ALL))
def scatter_and_gather(case: Case, dtype: str) -> Outputs:
    array = Chain(case, 4, dtype)
    array.change("Scatter", [2, 0, 3, 1], array.fed([4, 3]))
    return [array.ask("Gather", [3, 0, 1]), array.ask("Read", 2), array.size()]


@suite(
    "tensor_array",
    grid(indices=[[1, 0], [2, 1]], grows=[False, True]),
    grid(indices=[[5, 1]], grows=[True]),
    forbidden("an index is out of range", indices=[[3, 0], [-1, 0]]),
    forbidden("an element is written twice", indices=[[1, 1]]),
)
def write_and_read(case: Case, indices: Shape, grows: bool = False) -> Outputs:
    array = Chain(case, 3, dynamic_size=grows)
    for index in indices:
        array.change("Write", case.input(index, "int32", name="index"), array.fed([abs(index) + 1]))
    return [*(array.ask("Read", index) for index in indices), array.size()]


@suite(
    "tensor_array",
    grid(known_from=["attribute", "first_write"]),
    forbidden("nothing tells the element's shape", known_from=["nothing"]),
)
def unwritten_is_zeros(case: Case, known_from: str) -> Outputs:
    shape = [2] if known_from == "attribute" else None
    identical = known_from == "first_write"
    array = Chain(case, 3, element_shape=shape, identical_element_shapes=identical)
    array.change("Write", 1, array.fed([2]))
    return [array.ask("Read", 0), array.ask("Gather", [2, 1])]


@suite("tensor_array", grid(clears=[False]), forbidden("the first read cleared it", clears=[True]))
def read_twice(case: Case, clears: bool) -> Outputs:
    array = Chain(case, 1, clear_after_read=clears)
    array.change("Write", 0, array.fed([3]))
    return array.ask("Read", 0) + array.ask("Read", 0)


@suite("tensor_array", forbidden("the shapes differ", rule=["attribute", "identical", "gather"]))
def unequal_shapes(case: Case, rule: str) -> Outputs:
    shape = [2] if rule == "attribute" else None
    array = Chain(case, 2, element_shape=shape, identical_element_shapes=rule == "identical")
    array.change("Write", 0, array.fed([2]))
    array.change("Write", 1, array.fed([3]))
    return array.ask("Gather", [0, 1]) if rule == "gather" else array.size()


@suite(
    "tensor_array",
    grid(lengths=[[2, 2, 2], [1, 0, 5]]),
    grid(lengths=[[1, 2, 1, 2]], grows=[True]),
    forbidden("the lengths do not fit", lengths=[[1, 1, 1], [3, 3], [1, 2, 1, 2]]),
)
def split_and_concat(case: Case, lengths: Shape, grows: bool = False) -> Outputs:
    array = Chain(case, 3, dynamic_size=grows, clear_after_read=False)
    array.change("Split", array.fed([6, 2]), case.input(lengths, "int64", name="lengths"))
    return [*array.ask("Concat"), array.ask("Read", 2)]


@suite("tensor_array", grid(size=[0]), forbidden("the size is negative", size=[-1]))
def empty(case: Case, size: int) -> Outputs:
    array = Chain(case, size)
    return [
        array.ask("Gather", case.constant([], "int32"), element_shape=[2, 3]),
        *array.ask("Concat", element_shape_except0=[3]),
    ]


@suite("tensor_array", grid(closed=["after"]), forbidden("it is closed", closed=["before"]))
def close(case: Case, closed: str) -> Outputs:
    array = Chain(case, 1, clear_after_read=False)
    array.change("Write", 0, array.fed([3]))
    value = array.ask("Read", 0)
    with case.graph.control_dependencies([value]):
        closing = ops.TensorArrayCloseV3(handle=array.handle)
    with case.graph.control_dependencies([closing]):
        return ops.Identity(input=value) if closed == "after" else array.ask("Read", 0)
