"""Ops that pick elements by value: by a condition, by size, or by first occurrence."""

import math
from typing import Any

import numpy as np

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
from generators.movement import data, every_dtype, operand

SELECTS = ["Select", "SelectV2"]


@every_dtype("select", op="Select", condition=[5], t=[5], e=[5])
@every_dtype("select", op="SelectV2", condition=[3], t=[2, 1], e=[3])
@suite(
    "select",
    table(
        "condition t e",
        ([], [], []),
        ([], [2, 3], [2, 3]),
        ([4], [4, 4], [4, 4]),
        ([3, 17], [3, 17], [3, 17]),
        ([0, 2], [0, 2], [0, 2]),
        op=SELECTS,
    ),
    table("condition t e", ([5], [5, 2, 3], [5, 2, 3]), op=["Select"]),
    table(
        "condition t e",
        ([19], [], []),
        ([2, 9], [2, 9], []),
        ([5, 1], [1, 4], [2, 1, 1]),
        ([2, 1, 2, 1, 2], [3, 1, 2, 1], [2, 2]),
        op=["SelectV2"],
    ),
    forbidden("the shapes do not match", op=SELECTS, condition=[[3]], t=[[2]], e=[[2]]),
    refused("Select does not broadcast", op="Select", condition=[3], t=[2, 3], e=[2, 3]),
    refused("Select does not broadcast", op="Select", condition=[2], t=[2], e=[]),
    refused("the shapes do not broadcast", op="SelectV2", condition=[2], t=[2, 3], e=[2, 3]),
)
def select(
    case: Case, op: str, condition: Shape, t: Shape, e: Shape, dtype: str = "float32"
) -> Outputs:
    mask = data(case, condition, "bool")
    return call(op, mask, data(case, t, dtype), case.random_input(e, dtype))


@suite("select", grid(op=SELECTS))
def unchosen_specials(case: Case, op: str) -> Outputs:
    """A blend by multiplication lets the other side's NaN or infinity through."""
    odd = case.input(values.special("float32"))
    mask, plain = data(case, odd.shape, "bool"), data(case, odd.shape)
    return [call(op, mask, odd, plain), call(op, mask, plain, odd)]


@every_dtype("where", [*(d for d in dtypes.NUMBERS if d != "float16"), "bool"], shape=[3, 4])
@suite(
    "where",
    grid(shape=[[19], [2, 3, 4], [2, 1, 2, 2, 3], [0, 3]]),
    refused("a scalar has no index", shape=[]),
)
def where(case: Case, shape: Shape, dtype: str = "bool") -> Outputs:
    mask = case.draw.distinct(shape, "bool")
    edges = case.draw.choice(shape, values.special(dtype)[1:])
    return ops.Where(condition=case.input(np.where(mask, edges, np.zeros_like(edges))))


@suite(
    "where",
    grid(x=[[False, False]], dtype=["bool"]),
    grid(x=[[-0.0, math.nan, 0.0, 0.25]], dtype=["float32"]),
)
def listed(case: Case, x: Any, dtype: str) -> Outputs:
    return ops.Where(condition=case.input(x, dtype))


@suite("where")
def masking(case: Case) -> Outputs:
    x = case.random_input([4, 5])
    return ops.Neg(x=ops.GatherNd(params=x, indices=ops.Where(condition=x > 0)))


UNIQUES = ["Unique", "UniqueWithCounts"]
ORDERED = [*dtypes.REALS, "bool", "string"]


@every_dtype("unique", ORDERED, op="Unique", shape=[7])
@every_dtype("unique", ORDERED, op="UniqueWithCounts", shape=[7])
@suite(
    "unique",
    grid(op=UNIQUES, shape=[[0], [1], [33]], index=dtypes.INDICES),
    forbidden("the input is not a vector", op=UNIQUES, shape=[[2, 2]]),
)
def unique(
    case: Case, op: str, shape: Shape, dtype: str = "float32", index: str = "int32"
) -> Outputs:
    draw = case.draw.wide if dtype in dtypes.REALS else case.draw.distinct
    return call(op, case.input(case.draw.choice(shape, draw([5], dtype))), out_idx=index)


@suite(
    "unique",
    grid(x=[[math.nan, 0.0, 2.0, -0.0, math.nan]], dtype=["float32"]),
    grid(x=[[2**53, 2**53 + 1, 2**53]], dtype=["int64"]),
)
def near_misses(case: Case, x: list[float], dtype: str) -> Outputs:
    return ops.UniqueWithCounts(x=case.input(x, dtype))


@every_dtype("list_diff", (*dtypes.REALS, "string"), size=9, removed=4)
@suite(
    "list_diff",
    table("size removed", (9, 0), (0, 3), (40, 5), (9, 40), index=dtypes.INDICES),
)
def list_diff(
    case: Case, size: int, removed: int, dtype: str = "float32", index: str = "int32"
) -> Outputs:
    """Both lists have repeats."""
    few = case.draw.distinct([7], dtype)
    x, y = (case.input(case.draw.choice([count], few)) for count in (size, removed))
    return ops.ListDiff(x=x, y=y, out_idx=index)


@suite("list_diff")
def nan_and_zeros(case: Case) -> Outputs:
    x = case.input([math.nan, 0.0, 1, -0.0, math.inf, -math.inf], "float32")
    return ops.ListDiff(x=x, y=case.input([-0.0, math.nan, math.inf], "float32"))


@suite("list_diff", forbidden("both must be vectors", shapes=[([2, 2], [2]), ([2], [])]))
def wrong_rank(case: Case, shapes: tuple[Shape, Shape]) -> Outputs:
    return ops.ListDiff(x=case.random_input(shapes[0]), y=case.random_input(shapes[1]))


@suite("list_diff")
def free_axes(case: Case) -> Outputs:
    """How tensordot finds the axes that it does not contract, when the rank is unknown."""
    x = case.loose_input(case.draw.distinct([2, 3, 4]))
    axes = ops.Range(start=0, limit=ops.Rank(input=x), delta=1)
    free = ops.ListDiff(x=axes, y=[1]).out
    return ops.Transpose(x=x, perm=ops.ConcatV2(values=[free, [1]], axis=0))


@every_dtype("top_k", dtypes.REALS, shape=[2, 6], k=3)
@suite(
    "top_k",
    table("shape k", ([2, 9], 4), index=["int16", "int32", "int64"], fed=[False, True]),
    grid(shape=[[17], [2, 3, 5]], k=[0, 1, 2, 5]),
    table("shape k", ([67], 33), ([0, 3], 2), ([2, 0], 0)),
    grid(shape=[[3, 17]], k=[1, 6, 17], ties=[True]),
    # With more than one winner, TensorFlow leaves the order open.
    table("shape k", ([3, 7], 1), ordered=[False]),
    forbidden("k is out of range", shape=[[2, 3]], k=[4, -1], fed=[True]),
    refused("a scalar has no axis", shape=[], k=1),
)
def top_k(
    case: Case,
    shape: Shape,
    k: int,
    ties: bool = False,
    ordered: bool = True,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    few = values.array([-math.inf, -2, -0.5, 3, math.inf], "float32")
    x = case.draw.choice(shape, few) if ties else case.draw.wide(shape, dtype)
    return ops.TopKV2(
        input=case.input(x), k=operand(case, k, index, fed), sorted=ordered, index_type=index
    )
