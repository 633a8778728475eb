"""Joining tensors along an axis, and cutting them apart."""

from generators import (
    Case,
    Outputs,
    Shape,
    Tensor,
    call,
    forbidden,
    grid,
    ops,
    refused,
    suite,
    table,
)
from generators.movement import OPERAND_FORMS, data, every_dtype, operand


@every_dtype("concat", shapes=[[2, 1], [2, 2]], axis=1)
@suite(
    "concat",
    table("shapes axis", ([[2, 1, 3], [2, 4, 3]], -2), **OPERAND_FORMS),
    table(
        "shapes axis",
        ([[3], [5]], 0),
        ([[1, 2, 3], [3, 2, 3], [2, 2, 3]], 0),
        ([[2, 3, 1], [2, 3, 4], [2, 3, 2]], -1),
        ([[2, 0], [2, 3], [2, 0], [2, 1]], 1),
        op=["ConcatV2", "Concat"],
    ),
    table(
        "shapes axis",
        ([[0, 2], [0, 3]], 1),
        ([[3, 1]] * 9, 1),
        ([[2, 1, 2, 7], [2, 1, 2, 17], [2, 1, 2, 4]], 3),
        ([[2, 8], [2, 16], [2, 15], [2, 33]], 1),
        ([[2, 1, 2, 1, 2, 2], [2, 1, 2, 2, 2, 2]], 3),
    ),
    forbidden("the axis is out of range", shapes=[[[2], [2]]], axis=[1, -2], fed=[True]),
    forbidden(
        "the shapes differ", shapes=[[[2, 3], [3, 3]], [[2, 3], [2]], [[2, 3], [0, 1]]], axis=[1]
    ),
    refused("scalars have no axis", shapes=[[], []], axis=0),
)
def concat(
    case: Case,
    shapes: list[Shape],
    axis: int,
    op: str = "ConcatV2",
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    along = operand(case, axis, index, fed)
    parts = [unrelated(case, shape, dtype) for shape in shapes]
    return call(op, along, parts) if op == "Concat" else call(op, parts, along)


def unrelated(case: Case, shape: Shape, dtype: str) -> Tensor:
    """An input that shares no value with its neighbours, however small they are."""
    return case.random_input(shape) if dtype == "float32" else data(case, shape, dtype)


@suite("concat", grid(axis=[0, 1]))
def shared_parts(case: Case, axis: int) -> Outputs:
    """A runtime that has producers write into the result must cope with these."""
    x = case.random_input([3, 3])
    y = ops.Neg(x=x)
    joined = ops.ConcatV2(values=[y, case.constant(case.draw.typical([3, 3])), y, x], axis=axis)
    return [ops.Relu(features=joined), y]


@every_dtype("pack", shapes=[[3]] * 2, axis=1)
@suite(
    "pack",
    grid(shapes=[[[2, 4]] * 3], axis=[0, 1, 2, -1, -3]),
    grid(shapes=[[[]] * 4, [[2, 3]], [[2, 0]] * 3, [[17]] * 2], axis=[0, -1]),
    forbidden("the axis is out of range", shapes=[[[2], [2]]], axis=[2, -3]),
    refused("the shapes differ", shapes=[[2, 3], [3, 2]], axis=0),
)
def pack(case: Case, shapes: list[Shape], axis: int, dtype: str = "float32") -> Outputs:
    return ops.Pack(values=[unrelated(case, shape, dtype) for shape in shapes], axis=axis)


@every_dtype("unpack", shape=[3, 2], axis=1, num=2)
@suite(
    "unpack",
    table("axis num", (0, 2), (1, 3), (2, 4), (-1, 4), (-3, 2), shape=[[2, 3, 4]]),
    table("shape axis num", ([3], 0, 3), ([5, 1], 1, 1), ([0, 2], 1, 2), ([17, 2], 1, 2)),
    refused("num is not the axis's size", shape=[2, 3], axis=1, num=2),
    forbidden("the axis is out of range", shape=[[2], []], axis=[1], num=[2]),
)
def unpack(case: Case, shape: Shape, axis: int, num: int, dtype: str = "float32") -> Outputs:
    return ops.Unpack(value=data(case, shape, dtype), num=num, axis=axis)


@every_dtype("split", shape=[2, 4], axis=1, parts=2)
@suite(
    "split",
    grid(shape=[[4, 2, 6]], axis=[0, 1, -1], parts=[2], fed=[False, True]),
    table(
        "shape axis parts",
        ([6], 0, 3),
        ([2, 3], 1, 1),
        ([2, 0], 1, 2),
        ([3, 20], 1, 4),
        ([2, 34], -1, 2),
    ),
    refused("the parts are not equal", shape=[2, 5], axis=1, parts=2),
    forbidden("the axis is out of range", shape=[[4]], axis=[1, -2], parts=[2], fed=[True]),
)
def split(
    case: Case, shape: Shape, axis: int, parts: int, dtype: str = "float32", fed: bool = False
) -> Outputs:
    along = operand(case, axis, fed=fed)
    return ops.Split(axis=along, value=data(case, shape, dtype), num_split=parts)


@suite("split", grid(fetched=[[2], [3, 0]]))
def some_parts(case: Case, fetched: list[int]) -> Outputs:
    parts = ops.Split(axis=1, value=data(case, [2, 12]), num_split=4)
    return [parts[port] for port in fetched]


@every_dtype("split_v", shape=[2, 3], axis=1, sizes=[1, 2])
@suite(
    "split_v",
    table("shape axis sizes", ([2, 6, 3], -2, [1, -1, 2]), **OPERAND_FORMS),
    # TensorFlow's shape inference aborts on constant int8 sizes.
    table("shape axis sizes", ([2, 6], 1, [4, -1]), index=["int8"], fed=[True]),
    grid(shape=[[5, 5]], axis=[0, 1], sizes=[[5], [2, 0, 3], [-1, 4], [5, -1]]),
    table("shape axis sizes", ([2, 33], 1, [7, 17, 9]), ([0, 3], 1, [1, 2])),
    forbidden("the sizes do not add up", shape=[[5]], axis=[0], sizes=[[2, 2], [3, 3], [6, -1]]),
    refused("a lone size is -1", shape=[4], axis=0, sizes=[-1]),
    refused("two sizes are -1", shape=[4], axis=0, sizes=[-1, -1]),
    refused("a size is negative", shape=[4], axis=0, sizes=[6, -2], fed=True),
    refused("the axis is out of range", shape=[4], axis=1, sizes=[2, 2]),
)
def split_v(
    case: Case,
    shape: Shape,
    axis: int,
    sizes: Shape,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    operands = operand(case, sizes, index, fed), operand(case, axis, fed=fed)
    return call("SplitV", data(case, shape, dtype), *operands, num_split=len(sizes))
