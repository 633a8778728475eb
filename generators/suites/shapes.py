"""Ops that report, combine or change shapes."""

from generators import (
    Case,
    Outputs,
    Shape,
    call,
    dtypes,
    forbidden,
    grid,
    ops,
    refused,
    suite,
    table,
)
from generators.movement import OPERAND_FORMS, data, every_dtype, operand

SHAPES = [[], [7], [2, 0, 3], [2, 1, 3, 1, 1, 2, 1, 3]]


@every_dtype("reshape", shape=[2, 3], to=[3, -1])
@suite(
    "reshape",
    table("shape to", ([2, 3, 4], [4, -1]), **OPERAND_FORMS),
    table(
        "shape to",
        ([2, 3, 4], [-1]),
        ([2, 3, 4], [-1, 2, 3]),
        ([24], [2, 1, 3, 1, 2, 1, 2, 1, 1]),
        ([1, 1], []),
        ([], [1, -1]),
        ([0, 6], [-1, 3]),
        ([0, 6], [0, -1, 2]),
        ([3, 0], [0, 5]),
        fed=[True],
    ),
    forbidden("the sizes differ", shape=[[2, 3]], to=[[5], [4, -1], [0, -1], []], fed=[True]),
    refused("the sizes differ", shape=[2, 3], to=[0, 3]),
    refused("two sizes are -1", shape=[2, 3], to=[-1, -1]),
    refused("a size is negative", shape=[2, 3], to=[-2, -3]),
)
def reshape(
    case: Case,
    shape: Shape,
    to: Shape,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    return ops.Reshape(tensor=data(case, shape, dtype), shape=operand(case, to, index, fed))


@suite("reshape", grid(known=[None, [None, 3, 4]]))
def flatten_by_shape(case: Case, known: list[int | None] | None) -> Outputs:
    x = case.loose_input(case.draw.distinct([2, 3, 4]), known)
    return ops.Reshape(tensor=x, shape=ops.Pack(values=[ops.Shape(input=x)[0], -1]))


@suite("reshape")
def keeps_its_input(case: Case) -> Outputs:
    """A runtime that makes a reshape a view must not then compute in place."""
    x = ops.Neg(x=case.random_input([3, 6]))
    view = ops.Reshape(tensor=x, shape=[2, 9])
    return [ops.Relu(features=view), view, x]


@every_dtype("squeeze", shape=[1, 3, 1, 2], axes=[2])
@suite(
    "squeeze",
    grid(shape=[[1, 3, 1, 2, 1]], axes=[[], [0], [-1], [4, 0], [2, -3]]),
    grid(shape=[[], [1, 1], [0, 1], [2, 3]], axes=[[]]),
    refused("the axis is not of size 1", shape=[1, 3], axes=[1]),
    forbidden("the axis is out of range", shape=[[1, 1]], axes=[[2], [-3]]),
)
def squeeze(case: Case, shape: Shape, axes: Shape, dtype: str = "float32") -> Outputs:
    return ops.Squeeze(input=data(case, shape, dtype), axis=axes)


@every_dtype("expand_dims", shape=[3, 2], axis=1)
@suite(
    "expand_dims",
    table("shape axis", ([2, 3], -2), **OPERAND_FORMS),
    grid(shape=[[2, 3]], axis=[0, 2, -1, -3, [1]]),
    grid(shape=[[], [0]], axis=[-1]),
    forbidden("the axis is out of range", shape=[[2, 3]], axis=[3, -4], fed=[True]),
    refused("there are two axes", shape=[2, 3], axis=[0, 1]),
)
def expand_dims(
    case: Case,
    shape: Shape,
    axis: int | Shape,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    return ops.ExpandDims(input=data(case, shape, dtype), axis=operand(case, axis, index, fed))


@every_dtype("shape", shape=[3, 2])
@suite("shape", grid(shape=SHAPES, out_type=dtypes.INDICES))
def shape_size_rank(
    case: Case, shape: Shape, dtype: str = "float32", out_type: str = "int32"
) -> Outputs:
    x = case.loose_input(case.draw.distinct(shape, dtype))
    measures = [call(op, x, out_type=out_type) for op in ("Shape", "Size")]
    return [*measures, ops.Rank(input=x)]


@suite("shape", grid(dtype=["float32", "int8", "string"], out_type=dtypes.INDICES))
def shape_n(case: Case, dtype: str, out_type: str) -> Outputs:
    return ops.ShapeN(input=[data(case, shape, dtype) for shape in SHAPES], out_type=out_type)


@suite("shape", grid(out_type=["int64"]), refused("a size is beyond int32", out_type="int32"))
def long_axis(case: Case, out_type: str) -> Outputs:
    to = operand(case, [0, 2**33], "int64", fed=True)
    return ops.Shape(input=ops.Reshape(tensor=data(case, [0]), shape=to), out_type=out_type)


BROADCAST_OPS = ["BroadcastArgs", "BroadcastGradientArgs"]


@suite(
    "broadcast_args",
    table("left right", ([4, 1, 3], [5, 1]), op=BROADCAST_OPS, **OPERAND_FORMS),
    table(
        "left right",
        ([], [2, 3]),
        ([], []),
        ([1, 2, 1], [1, 2, 1]),
        ([3, 1, 2, 1], [2, 1]),
        ([2, 0, 1], [1, 1, 3]),
        op=BROADCAST_OPS,
    ),
    forbidden("the shapes do not broadcast", left=[[2, 3]], right=[[2]], op=BROADCAST_OPS),
)
def broadcast_args(
    case: Case, op: str, left: Shape, right: Shape, index: str = "int32", fed: bool = True
) -> Outputs:
    return call(op, operand(case, left, index, fed), operand(case, right, index, fed))
