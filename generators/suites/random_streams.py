"""Seeded random ops, on the first run of a new session, and dropout."""

import tensorflow as tf

from generators import (
    Case,
    Outputs,
    Shape,
    Tensor,
    call,
    dtypes,
    forbidden,
    grid,
    op_suite,
    ops,
    suite,
)

SEEDS = [[1, 0], [0, 1], [87654321, 5678], [-3, -4], [2**40 + 5, 2**50 + 7]]

STREAMS = [
    grid(dtype=dtypes.FLOATS, shape=[[], [7], [3, 11], [0, 2]]),
    grid(seeds=SEEDS),
    grid(index=["int64"]),
    forbidden("a size is negative", shape=[[2, -1]]),
    forbidden("the shape is no vector", shape=[[[2, 2]]]),
]


@op_suite("random_uniform", "RandomUniform", *STREAMS)
@op_suite("random_normal", "RandomStandardNormal", *STREAMS)
def floats(
    case: Case,
    op: str,
    dtype: str = "float32",
    shape: Shape = (9,),
    seeds: Shape = (12, 34),
    index: str = "int32",
) -> Outputs:
    return call(op, case.input(shape, index), dtype, *seeds)


@suite(
    "random_uniform",
    grid(dtype=dtypes.INDICES, bounds=[[0, 10], [-5, 3], [7, 8], [-(2**31), 2**31 - 1]]),
    grid(dtype=["int64"], bounds=[[-(2**63), 2**63 - 1], [0, 2**40]]),
    forbidden("the range is empty", dtype=["int32"], bounds=[[3, 3], [4, 2]]),
)
def integers(case: Case, dtype: str, bounds: Shape) -> Outputs:
    low, high = (case.input(bound, dtype) for bound in bounds)
    shape = case.constant([3, 5], "int32")
    return ops.RandomUniformInt(shape=shape, minval=low, maxval=high, seed=5, seed2=6)


@suite("random_uniform")
def twin_nodes_have_a_stream_each(case: Case) -> Outputs:
    shape = case.constant([6], "int32")
    return [ops.RandomUniform(shape=shape, dtype="float32", seed=1, seed2=2) for _ in range(2)]


@suite("random_uniform", grid(form=["functions", "frames"], dtype=["float32", "float64"]))
def goes_on_through_a_loop(case: Case, form: str, dtype: str) -> Outputs:
    if form == "frames":
        case.use_v1_control_flow()

    def body(i: Tensor, drawn: Tensor) -> list[Tensor]:
        more = ops.RandomUniform(shape=[i + 2], dtype=dtype, seed=3, seed2=4)
        return [i + 1, tf.concat([drawn, more], 0)]

    return tf.while_loop(
        lambda i, _: i < 3,
        body,
        [case.input(0, "int32"), tf.zeros([0], dtype)],
        shape_invariants=[tf.TensorShape([]), tf.TensorShape([None])],
        parallel_iterations=1,
    )


@suite("dropout", grid(keep=[1, 0.75, 0.25], mask=["floor", "compare"]))
def dropout(case: Case, keep: float, mask: str) -> Outputs:
    """As TensorFlow 1 and 2 spell it."""
    x, kept = case.random_input([3, 11]), case.input(keep, "float32", name="keep")
    noise = ops.RandomUniform(shape=ops.Shape(input=x), dtype="float32", seed=7, seed2=8)
    if mask == "floor":
        return x / kept * tf.floor(kept + noise)
    return ops.SelectV2(condition=noise >= 1 - kept, t=x / kept, e=0.0)


@suite("dropout")
def unseeded_but_keeps_all(case: Case) -> Outputs:
    """How shipped graphs are run: any stream gives the same result."""
    x, rate = case.random_input([3, 11]), case.input(0, "float32", name="rate")
    noise = ops.RandomUniform(shape=ops.Shape(input=x), dtype="float32")
    return x / (1 - rate) * tf.cast(noise >= rate, "float32")
