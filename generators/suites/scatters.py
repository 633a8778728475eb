"""Writing into a tensor at the places that another one lists."""

from typing import Any

import numpy as np

from generators import (
    Case,
    Outputs,
    Shape,
    Tensor,
    call,
    dtypes,
    forbidden,
    ops,
    refused,
    suite,
    table,
)
from generators.movement import OPERAND_FORMS, data, every_dtype, operand

COMBINING = ["ScatterNd", *(f"TensorScatter{how}" for how in ("Add", "Sub", "Min", "Max"))]
SCATTERS = [*COMBINING, "TensorScatterUpdate"]
SMALL: dict[str, Any] = {"shape": [3, 2], "indices": [[2], [0]]}


@every_dtype("scatter", op="ScatterNd", shape=[3, 2], indices=[[2], [0], [2]])
@every_dtype("scatter", op="TensorScatterUpdate", **SMALL)
@every_dtype("scatter", dtypes.NUMBERS, op="TensorScatterAdd", **SMALL)
@every_dtype("scatter", dtypes.NUMBERS, op="TensorScatterSub", **SMALL)
@every_dtype("scatter", dtypes.REALS, op="TensorScatterMin", **SMALL)
@every_dtype("scatter", dtypes.REALS, op="TensorScatterMax", **SMALL)
@suite(
    "scatter",
    table(
        "shape indices",
        ([3, 4, 2], [[[2, 1]], [[0, 3]]]),
        op=SCATTERS,
        index=["int64"],
        fed=[False],
    ),
    table(
        "shape indices",
        ([3, 4], [[2, 1], [0, 3], [1, 0], [1, 2], [0, 1]]),
        ([3, 17], [[2], [0]]),
        op=SCATTERS,
    ),
    # Which of two updates of one place stays is left open, so TensorScatterUpdate has none.
    table("shape indices", ([3, 5], [[1], [2], [1], [1]]), op=COMBINING),
    table("shape indices", ([3, 4], [[1], [3], [-1], [2]]), op=SCATTERS, policy=["IGNORE"]),
    forbidden("an index is out of range", op=SCATTERS, shape=[[3, 4]], indices=[[[0, 4]], [[-1]]]),
    refused("an index has too many axes", op="ScatterNd", shape=[3], indices=[[0, 0]]),
)
def scatter(
    case: Case,
    op: str,
    shape: Shape,
    indices: Any,
    policy: str = "",
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = True,
) -> Outputs:
    def terms(size: Shape) -> Tensor:
        if dtype in dtypes.FLOATS + dtypes.COMPLEX:
            return case.input(case.draw.nonzero(size, dtype))
        return data(case, size, dtype)

    *tuples, depth = np.shape(indices)
    inputs = operand(case, indices, index, fed), terms([*tuples, *shape[depth:]])
    if op == "ScatterNd":
        return call(op, *inputs, operand(case, shape, index, fed), bad_indices_policy=policy)
    return call(op, terms(shape), *inputs, bad_indices_policy=policy)


@suite(
    "scatter",
    table(
        "count updates", (0, [0, 2]), (2, [2, 2]), op=["TensorScatterUpdate", "TensorScatterAdd"]
    ),
    forbidden(
        "the updates have the wrong shape",
        count=[2],
        updates=[[2, 3], [1, 2]],
        op=["TensorScatterUpdate"],
    ),
)
def keeps_its_input(case: Case, op: str, count: int, updates: Shape) -> Outputs:
    x = ops.Neg(x=data(case, [3, 2]))
    indices = case.input(np.arange(count, dtype=np.int32).reshape(count, 1))
    return [call(op, x, indices, case.random_input(updates)), x]


@every_dtype("sparse_to_dense", shape=[5], indices=[1, 3], filled=[2])
@suite(
    "sparse_to_dense",
    table("shape indices filled", ([3, 4], [[0, 2], [1, 0], [2, 3]], [3]), **OPERAND_FORMS),
    table(
        "shape indices filled",
        ([5], 3, []),
        ([17], [0, 9, 16], []),
        ([4], [], [0]),
        ([2, 3, 2], [[0, 2, 1], [1, 1, 0]], []),
    ),
    table("shape indices filled", ([5], [3, 0, 2], [3]), validate=[False]),
    forbidden("the indices do not ascend", shape=[[5]], indices=[[3, 1], [2, 2]], filled=[[2]]),
    forbidden(
        "an index is out of range", shape=[[5]], indices=[[5], [-1]], filled=[[]], validate=[False]
    ),
    refused("a value is missing", shape=[5], indices=[0, 1, 2], filled=[2]),
    refused("an index has too few axes", shape=[2, 2], indices=[0, 1], filled=[2]),
)
def sparse_to_dense(
    case: Case,
    shape: Shape,
    indices: Any,
    filled: Shape,
    validate: bool = True,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = True,
) -> Outputs:
    places = operand(case, indices, index, fed), operand(case, shape, index, fed)
    contents = data(case, filled, dtype), case.random_input([], dtype)
    return call("SparseToDense", *places, *contents, validate_indices=validate)
