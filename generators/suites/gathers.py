"""Reading a tensor at the places that another one lists."""

from typing import Any

import numpy as np

from generators import Case, Outputs, Shape, call, dtypes, forbidden, grid, refused, suite, table
from generators.movement import data, every_dtype, operand

INDEX_TYPES = ["int16", "int32", "int64"]


@every_dtype("gather", shape=[2, 3], picks=[4], axis=1)
@suite(
    "gather",
    table("shape picks axis", ([3, 5, 2], [2, 3], -2), index=INDEX_TYPES, fed=[False, True]),
    grid(shape=[[3, 4, 5]], picks=[[], [6], [0]], axis=[0, 1, -1]),
    table("shape picks axis", ([9], [17], 0), ([9], [], 0), ([5, 17], [2, 2], 0), ([0, 3], [2], 1)),
    table(
        "shape picks axis batch_dims",
        ([3, 5], [3], 1, 1),
        ([3, 5], [3, 4], 1, 1),
        ([2, 5, 3], [2, 4], 1, 1),
        ([2, 3, 5, 2], [2, 4], 2, 1),
        ([2, 3, 5], [2, 3, 2, 2], -1, 2),
        ([2, 3, 2, 5], [2, 3, 4], 3, -1),
    ),
    forbidden("the axis is out of range", shape=[[2, 3]], picks=[[2]], axis=[2, -3]),
    refused("a scalar has no axis", shape=[], picks=[2], axis=0),
    refused("the batches differ", shape=[2, 3], picks=[3, 2], axis=1, batch_dims=1),
    refused("the axis is a batch axis", shape=[2, 3], picks=[2, 2], axis=0, batch_dims=1),
    refused("batch_dims is out of range", shape=[2, 3, 4], picks=[2], axis=2, batch_dims=2),
)
def gather(
    case: Case,
    shape: Shape,
    picks: Shape,
    axis: int,
    batch_dims: int = 0,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = True,
) -> Outputs:
    length = 1 if case.error else shape[axis]
    indices = operand(case, case.draw.uniform(picks, index, 0, length - 1), index, fed)
    along = operand(case, axis, "int64" if index == "int64" else "int32", fed and index != "int32")
    return call("GatherV2", data(case, shape, dtype), indices, along, batch_dims=batch_dims)


@suite(
    "gather",
    grid(op=["Gather"], indices=[2, [[3, 0], [1, 3]]], index=dtypes.INDICES),
    grid(op=["Gather"], indices=[[2, 0]], validate=[False]),
    forbidden("an index is out of range", op=["Gather", "GatherV2"], indices=[[0, 4], [-1]]),
    refused("an index is out of range", op="Gather", indices=[4], validate=False),
    refused("an index is out of range", op="GatherV2", indices=[2**32 + 1], index="int64"),
)
def rows(case: Case, op: str, indices: Any, index: str = "int32", validate: bool = True) -> Outputs:
    inputs = case.constant(case.draw.distinct([4, 3])), operand(case, indices, index, fed=True)
    return call(op, *inputs, validate_indices=validate) if op == "Gather" else call(op, *inputs, 0)


@every_dtype("gather_nd", shape=[3, 2], indices=[[2, 0], [0, 1], [1, 1]])
@suite(
    "gather_nd",
    table(
        "shape indices", ([3, 4, 2], [[2, 1], [0, 3], [2, 1]]), index=INDEX_TYPES, fed=[False, True]
    ),
    grid(
        shape=[[3, 4, 2]],
        indices=[[1], [2, 3, 1], [[2], [0]], [[[1, 2, 0]], [[2, 0, 1]]], [[], []]],
    ),
    table("shape indices", ([3, 17], [[2], [1]]), ([2, 1, 3, 2, 2], [[1, 0, 2, 0, 1]])),
    table("shape indices", ([3, 2], [[1], [3], [-1], [2]]), policy=["IGNORE"]),
    forbidden("an index is out of range", shape=[[3, 4]], indices=[[[0, 4]], [[-1, 0]], [[3]]]),
    refused("an index is out of range", shape=[3], indices=[[3]], policy="ERROR"),
    refused("an index has too many axes", shape=[3], indices=[[0, 0]]),
    refused("the tensor is empty", shape=[3, 0], indices=[[0]]),
)
def gather_nd(
    case: Case,
    shape: Shape,
    indices: Any,
    policy: str = "",
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = True,
) -> Outputs:
    inputs = data(case, shape, dtype), operand(case, indices, index, fed)
    return call("GatherNd", *inputs, bad_indices_policy=policy)


@suite("gather_nd")
def no_indices(case: Case) -> Outputs:
    return call("GatherNd", data(case, [3, 2]), case.input(np.zeros([0, 1], np.int32)))
