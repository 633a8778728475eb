"""Ops that make a tensor from a few numbers."""

import math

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
    values,
)
from generators.movement import OPERAND_FORMS, data, every_dtype, operand


@every_dtype("fill", shape=[2, 3])
@suite(
    "fill",
    table("shape", [[2, 1, 3]], **OPERAND_FORMS),
    grid(shape=[[], [2, 0], [17], [67]]),
    refused("a size is negative", shape=[2, -1], fed=True),
    refused("the value is not a scalar", shape=[2], value=[2]),
)
def fill(
    case: Case,
    shape: Shape,
    value: Shape = (),
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    return ops.Fill(dims=operand(case, shape, index, fed), value=data(case, value, dtype))


@every_dtype("fill", op="ZerosLike")
@every_dtype("fill", [*dtypes.NUMBERS, "bool"], op="OnesLike")
@suite("fill", grid(op=["ZerosLike", "OnesLike"], shape=[[], [0, 2], [3, 17]]))
def like(case: Case, op: str, shape: Shape = (2, 3), dtype: str = "float32") -> Outputs:
    if op == "ZerosLike":
        case.allow_zeros()
    return call(op, case.input(case.draw.choice(shape, values.special(dtype))))


@every_dtype("one_hot", shape=[3], depth=3, axis=-1)
@suite(
    "one_hot",
    table(
        "shape depth axis",
        ([9], 4, -1),
        index=["uint8", "int8", "int32", "int64"],
        fed=[False, True],
    ),
    grid(shape=[[2, 3]], depth=[4], axis=[0, 1, 2, -1]),
    table("shape depth axis", ([], 5, 0), ([3], 17, 1), ([3], 0, -1), ([0, 2], 3, 1), ([6], 1, 0)),
    refused("the depth is negative", shape=[2], depth=-1, axis=-1, fed=True),
    forbidden("the axis is out of range", shape=[[2]], depth=[3], axis=[2, -2]),
)
def one_hot(
    case: Case,
    shape: Shape,
    depth: int,
    axis: int,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    # An index that is out of range makes no element hot.
    spill = int(math.prod(shape) > 3)
    low = 0 if index == "uint8" else -spill
    indices = case.input(case.draw.uniform(shape, index, low, max(depth - 1 + spill, 0)))
    on, off = (operand(case, value, dtype, fed) for value in case.draw.distinct([2], dtype))
    return call("OneHot", indices, operand(case, depth, fed=fed), on, off, axis=axis)


@suite(
    "range",
    table("start limit delta", (3, 18, 3), (7, -4, -2), dtype=[*dtypes.FLOATS, *dtypes.INDICES]),
    table(
        "start limit delta",
        (0, 17, 1),
        (2, 2, -1),
        (5, 6, 9),
        dtype=["int32", "float32"],
        fed=[False],
    ),
    table(
        "start limit delta",
        (0.1, 2.05, 0.3),
        (1, -1, -0.25),
        (0, 0.3, 0.1),
        (1, 1.3, 0.1),
        (0, 0.6, 0.2),
        dtype=["float32", "float64"],
    ),
    table("start limit delta", (0.1, 30, 0.1), (0, 1.2, 0.3), dtype=["float32", "float16"]),
    table(
        "start limit delta dtype",
        (-(2**31), 2**31 - 1, 2**30, "int32"),
        (2**60 + 1, 2**60 + 8, 3, "int64"),
    ),
    forbidden("delta is zero", start=[0], limit=[3], delta=[0], dtype=["int32", "float32"]),
    refused("delta has the wrong sign", start=0, limit=3, delta=-1, dtype="int32"),
    refused("delta has the wrong sign", start=3, limit=0, delta=0.5, dtype="float32"),
)
def steps(
    case: Case, start: float, limit: float, delta: float, dtype: str, fed: bool = True
) -> Outputs:
    return call("Range", *(operand(case, value, dtype, fed) for value in (start, limit, delta)))


@suite(
    "lin_space",
    table("start stop num", (-1.5, 4, 7), **OPERAND_FORMS),
    table(
        "start stop num",
        (2, 5, 1),
        (2, 5, 2),
        (3, -0.7, 17),
        (1.1, 1.1, 3),
        dtype=["float32", "float64"],
    ),
    forbidden("num is not positive", start=[0], stop=[1], num=[0, -1]),
)
def lin_space(
    case: Case,
    start: float,
    stop: float,
    num: int,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = True,
) -> Outputs:
    ends = (operand(case, value, dtype, fed) for value in (start, stop))
    return call("LinSpace", *ends, operand(case, num, index, fed))
