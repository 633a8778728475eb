"""Ops that pass their input on, perhaps after checking it."""

import math

import tensorflow as tf

from generators import Case, Outputs, Shape, call, dtypes, forbidden, grid, ops, suite, values

COPIES = ["Identity", "Snapshot", "StopGradient", "PreventGradient"]


@suite("identity", grid(op=COPIES))
def every_dtype(case: Case, op: str) -> Outputs:
    taken = [dtype for dtype in dtypes.ALL if (op, dtype) != ("Snapshot", "string")]
    return [call(op, case.input(values.special(dtype)), name=dtype) for dtype in taken]


@suite("identity", grid(op=COPIES, shape=[[], [3, 0], [2, 1, 2, 1, 1, 2, 1, 3]]))
def shapes(case: Case, op: str, shape: Shape) -> Outputs:
    return call(op, case.input(case.draw.distinct(shape)))


@suite("identity")
def chain(case: Case) -> Outputs:
    links = [ops.Neg(x=case.random_input([5]))]
    for op in COPIES:
        links.append(call(op, links[-1]))
    return links


@suite("identity", grid(fetched=[[0, 1, 2, 3], [2], [3, 1]]))
def identity_n(case: Case, fetched: list[int]) -> Outputs:
    x = case.random_input([2, 3])
    inputs = [x, case.random_input([], "int64"), case.random_input([4], "string"), ops.Neg(x=x)]
    outputs = ops.IdentityN(input=inputs)
    return [outputs[port] for port in fetched]


@suite("identity", grid(gated=["identity", "constant", "sum"]))
def after_a_no_op(case: Case, gated: str) -> Outputs:
    x = case.random_input([5])
    with tf.control_dependencies([ops.Square(x=x), ops.NoOp()]):
        barrier = ops.NoOp()
    with tf.control_dependencies([barrier]):
        if gated == "constant":
            return case.constant(case.draw.typical([2]))
        return ops.Identity(input=x) if gated == "identity" else ops.AddV2(x=x, y=x)


@suite(
    "check_numerics",
    grid(dtype=dtypes.FLOATS, odd_one=[0.0]),
    forbidden("a value is not finite", dtype=["float32"], odd_one=[math.nan, math.inf, -math.inf]),
    forbidden("a value is not finite", dtype=["float16", "float64"], odd_one=[math.nan]),
)
def check_numerics(case: Case, dtype: str, odd_one: float) -> Outputs:
    x = case.draw.sprinkle(case.draw.wide([3, 7], dtype), [odd_one])
    return ops.CheckNumerics(tensor=case.input(x), message="checked")


@suite(
    "ensure_shape",
    grid(dtype=["float32"], shape=[[2, 3]], ensured=[None, [2, 3], [None, 3], [None, None]]),
    grid(dtype=["int64", "string"], shape=[[]], ensured=[[]]),
    forbidden("the shape differs", dtype=["float32"], shape=[[2, 3]], ensured=[[None, 2], [6], []]),
)
def ensure_shape(case: Case, dtype: str, shape: Shape, ensured: list[int | None] | None) -> Outputs:
    return ops.EnsureShape(input=case.loose_input(case.draw.distinct(shape, dtype)), shape=ensured)
