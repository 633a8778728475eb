"""Reductions over axes, the positions of extremes, running sums and products, AddN and L2Loss."""

import math
from typing import Any

import numpy as np

from generators import Array, Case, Outputs, Shape, call, forbidden, grid, ops, suite
from generators.dtypes import INTEGERS, NUMBERS, REALS
from generators.grids import Grid
from generators.windows import factors, operand

BOTH = [False, True]

Form = tuple[Shape, Any]  # The input's shape and the axes.

FORMS: list[Form] = [
    ([], []),
    ([2, 3], []),
    ([2, 3, 4], 1),
    ([2, 3, 4], [-1, 0]),
    ([2, 3], [0, 1]),
    ([2, 0, 3], [1]),
]
# Rows, columns and images around the vector widths, and axes that no merging makes adjacent.
VECTOR_FORMS: list[Form] = [
    *(([3, n], [1]) for n in (1, 3, 4, 7, 8, 9, 16, 17, 33, 67)),
    *(([5, n], [0]) for n in (1, 4, 7, 9, 16, 35, 67)),
    *(([2, 3, 2, n], [1, 2]) for n in (3, 8, 19)),
    ([2, 5, 2, 3], [2, 3]),
    ([2, 3, 2, 3, 2], [1, 3]),
    ([2, 1, 3, 1], [1, -1]),
    ([1030], [0]),
]


def reduction_grids(op: str, types: tuple[str, ...], vector_forms: list[Form]) -> list[Grid]:
    return [
        grid(op=[op], form=FORMS + vector_forms),
        grid(op=[op], form=[([2, 3, 4], [2, 0])], keep_dims=[True], axes=["int64", "fed"]),
        *([grid(op=[op], form=[([3, 5], [1])], dtype=types)] if types else []),
        forbidden("an axis is out of range", op=[op], form=[([2, 3], [2])]),
        forbidden("an axis is repeated", op=[op], form=[([2, 3], [1, -1])]),
    ]


def terms(case: Case, op: str, shape: Shape, dtype: str) -> Array:
    if op in ("All", "Any"):
        return np.asarray((case.draw.rng.random(shape) > 0.1) == (op == "All"))
    if op in ("Max", "Min") and dtype not in INTEGERS:
        # Zero would win, if it were the starting value or filled a vector's tail.
        sizes = case.draw.distinct(shape, dtype)
        return np.asarray(-sizes) if op == "Max" else sizes
    if dtype in INTEGERS:
        return case.draw.wide(shape, dtype)
    return factors(case, shape, dtype)


@suite("sum", *reduction_grids("Sum", NUMBERS, VECTOR_FORMS))
@suite("mean", *reduction_grids("Mean", NUMBERS, VECTOR_FORMS[::2]))
@suite("prod", *reduction_grids("Prod", NUMBERS, [([2, 17], [1]), ([3, 17], [0])]))
@suite("max_min", *reduction_grids("Max", REALS, VECTOR_FORMS[1::3]))
@suite("max_min", *reduction_grids("Min", REALS, VECTOR_FORMS[2::4]))
@suite("all_any", *reduction_grids("All", (), [([19, 4], [1])]))
@suite("all_any", *reduction_grids("Any", (), [([4, 19], [0])]))
def reduce(
    case: Case,
    op: str,
    form: Form,
    *,
    keep_dims: bool = False,
    axes: str = "int32",
    dtype: str = "float32",
) -> Outputs:
    shape, listed = form
    if 0 in shape:
        case.allow_zeros()
    indices = np.array(listed, "int64" if axes == "int64" else "int32")
    x = case.input(terms(case, op, shape, dtype))
    return call(op, x, operand(case, indices, axes == "fed", "axes"), keep_dims=keep_dims)


@suite("sum", grid(op=["Sum"], axis=[0, 1]))
@suite("mean", grid(op=["Mean"], axis=[0, 1]))
@suite("prod", grid(op=["Prod"], axis=[0, 1]))
@suite("max_min", grid(op=["Max", "Min"], axis=[0, 1]))
def special_values(case: Case, op: str, axis: int) -> Outputs:
    """NaN first, in the middle and last; each infinity; both; and nothing but each."""
    x = case.draw.nonzero([9, 19])
    x[0, 0] = x[1, 9] = x[2, 18] = math.nan
    x[3, 5] = x[5, 2] = x[6] = math.inf
    x[4, 17] = x[5, 11] = x[7] = -math.inf
    return call(op, case.input(x if axis == 1 else x.T.copy()), case.constant(axis, "int32"))


@suite("sum", grid(op=["Sum"], axis=[0, 1]))
@suite("mean", grid(op=["Mean"], axis=[0, 1]))
def large_mean(case: Case, op: str, axis: int) -> Outputs:
    """The total is beyond half precision's range, and nothing cancels."""
    x = case.draw.normal([100, 3] if axis == 0 else [3, 100], mean=1000)
    return call(op, case.input(x), case.constant(axis, "int32"))


@suite("max_min", grid(op=["Max", "Min"], dtype=["float16", "int8", "uint16", "int64"]))
@suite("mean", grid(op=["Mean"], dtype=["int32"]))
def of_nothing(case: Case, op: str, dtype: str) -> Outputs:
    case.allow_zeros()
    return call(op, case.random_input([0, 2], dtype), case.constant(0, "int32"))


ARG_OPS = ["ArgMax", "ArgMin"]


@suite(
    "arg_max_min",
    grid(op=ARG_OPS, form=[([3, 4, 5], -2), ([3, 67], 1)], ties=BOTH),
    grid(op=ARG_OPS, form=[([9], 0), ([0, 3], 1)]),
    grid(op=ARG_OPS, dtype=[*REALS, "bool"]),
    grid(op=ARG_OPS, index=["int64"], output=["int32"]),
    grid(op=["ArgMax"], output=["int16", "uint16"]),
    forbidden("the axis is empty", op=ARG_OPS, form=[([2, 0], 1)]),
    forbidden("the axis is out of range", op=ARG_OPS, form=[([2, 3], 2)]),
)
def position(
    case: Case,
    op: str,
    *,
    form: Form = ([4, 7], 1),
    ties: bool = False,
    dtype: str = "float32",
    index: str = "int32",
    output: str = "int64",
) -> Outputs:
    """The first of equal extremes wins."""
    shape, axis = form
    draw = case.draw.wide if dtype in INTEGERS else case.draw.typical
    x = case.draw.choice(shape, draw([3], dtype)) if ties else draw(shape, dtype)
    return call(op, case.input(x), case.constant(axis, index), output_type=output)


@suite("arg_max_min", grid(op=ARG_OPS))
def neighbouring_integers(case: Case, op: str) -> Outputs:
    """They are all equal as floats."""
    x = case.draw.distinct([3, 5], "int64") + 2**62
    return call(op, case.input(x), case.constant(1, "int32"))


def scan_grids(op: str) -> list[Grid]:
    return [
        grid(op=[op], form=[([2, 4, 3], 1), ([2, 17], -1)], exclusive=BOTH, reverse=BOTH),
        grid(op=[op], form=[([3, 9], 0), ([0, 3], 0), ([3, 1], 1)], index=["int64"]),
        grid(op=[op], form=[([2, 4], 1)], dtype=NUMBERS),
        forbidden("the axis is out of range", op=[op], form=[([2, 3], 2), ([], 0)]),
    ]


@suite("cumsum", *scan_grids("Cumsum"))
@suite("cumprod", *scan_grids("Cumprod"))
def scan(
    case: Case, op: str, form: Form, dtype: str = "float32", index: str = "int32", **flags: bool
) -> Outputs:
    shape, axis = form
    return call(op, case.input(terms(case, op, shape, dtype)), case.constant(axis, index), **flags)


@suite("cumsum", grid(op=["Cumsum"], reverse=BOTH))
@suite("cumprod", grid(op=["Cumprod"], reverse=BOTH))
def exclusive_of_special(case: Case, op: str, reverse: bool) -> Outputs:
    """Undoing an element's own term, by subtraction or division, fails on these."""
    x = case.input([[2, 0, 3, 5], [2, math.inf, 3, 5], [2, 1e30, 3, 5]], "float32")
    return call(op, x, case.constant(1, "int32"), exclusive=True, reverse=reverse)


@suite(
    "add_n",
    grid(count=[1, 2, 3, 9], shape=[[2, 17]]),
    grid(count=[3], shape=[[5]], dtype=NUMBERS),
    grid(count=[2], shape=[[], [0, 2]]),
)
def add_n(case: Case, count: int, shape: Shape, dtype: str = "float32") -> Outputs:
    return ops.AddN(inputs=[case.input(terms(case, "AddN", shape, dtype)) for _ in range(count)])


@suite("add_n")
def repeated_input(case: Case) -> Outputs:
    x = case.random_input([3, 3])
    return ops.AddN(inputs=[x, case.constant(case.draw.normal([3, 3])), x])


@suite("add_n", forbidden("it does not broadcast", other=[[1, 3], [3, 2]]))
def different_shapes(case: Case, other: Shape) -> Outputs:
    return ops.AddN(inputs=[case.random_input([2, 3]), case.random_input(other)])


@suite(
    "l2_loss",
    grid(shape=[[], [67], [2, 3, 4], [0]]),
    grid(shape=[[2, 3]], dtype=["float16", "bfloat16", "float64"]),
)
def l2_loss(case: Case, shape: Shape, dtype: str = "float32") -> Outputs:
    if 0 in shape:
        case.allow_zeros()
    return ops.L2Loss(t=case.input(case.draw.nonzero(shape, dtype)))
