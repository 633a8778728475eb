"""Ops that grow a tensor: by a border, or by repeating it."""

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
)
from generators.movement import OPERAND_FORMS, data, every_dtype, operand

Paddings = list[Shape]


@every_dtype("pad", op="Pad", shape=[2, 2], paddings=[[1, 0], [1, 2]])
@every_dtype("pad", op="PadV2", shape=[2, 2], paddings=[[1, 0], [1, 2]])
@suite(
    "pad",
    table("shape paddings", ([2, 3], [[1, 2], [3, 0]]), op=["Pad", "PadV2"], **OPERAND_FORMS),
    table(
        "shape paddings",
        ([], []),
        ([5], [[3, 9]]),
        ([2, 3], [[0, 0], [0, 0]]),
        ([2, 3, 2, 3], [[0, 0], [0, 1], [2, 1], [0, 0]]),
        ([2, 1, 2, 3], [[0, 0], [0, 0], [0, 0], [1, 4]]),
        ([1, 2, 17], [[1, 1], [0, 0], [0, 0]]),
        ([2, 15], [[0, 0], [17, 1]]),
        ([2, 1, 2, 1, 2], [[0, 1], [1, 0], [0, 0], [1, 1], [1, 0]]),
        op=["Pad", "PadV2"],
    ),
    table("shape paddings", ([0, 2], [[1, 1], [0, 1]]), ([0, 2], [[0, 0], [1, 1]]), op=["PadV2"]),
    forbidden(
        "a padding is negative", op=["Pad", "PadV2"], shape=[[3]], paddings=[[[-1, 1]]], fed=[True]
    ),
    refused("an axis has no paddings", op="Pad", shape=[3, 2], paddings=[[1, 1]]),
)
def pad(
    case: Case,
    op: str,
    shape: Shape,
    paddings: Paddings,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    inputs = [data(case, shape, dtype), operand(case, np.reshape(paddings, [-1, 2]), index, fed)]
    if op == "PadV2":
        inputs.append(
            operand(case, True if dtype == "bool" else case.draw.typical([], dtype), dtype, fed)
        )
    return call(op, *inputs)


@suite(
    "pad",
    grid(value=[-math.inf, math.nan]),
    refused("the value is not a scalar", value=[1.0, 2.0]),
)
def border_value(case: Case, value: Any) -> Outputs:
    return call("PadV2", data(case, [2, 5]), [[1, 0], [2, 3]], operand(case, value, "float32"))


MODES = ["REFLECT", "SYMMETRIC"]


@every_dtype("mirror_pad", mode="REFLECT", shape=[2, 3], paddings=[[1, 0], [1, 2]])
@suite(
    "mirror_pad",
    table("shape paddings", ([3, 4], [[1, 2], [3, 0]]), mode=MODES, **OPERAND_FORMS),
    table(
        "shape paddings",
        ([], []),
        ([18], [[17, 5]]),
        ([1, 3], [[0, 0], [0, 0]]),
        ([2, 3, 4, 2], [[0, 0], [2, 1], [1, 2], [0, 0]]),
        ([2, 2, 1, 2, 2], [[1, 0], [0, 1], [0, 0], [0, 0], [1, 1]]),
        mode=MODES,
    ),
    table("shape paddings", ([1, 3], [[1, 1], [3, 3]]), mode=["SYMMETRIC"]),
    refused("the padding is too wide", mode="REFLECT", shape=[3], paddings=[[0, 3]]),
    refused("the padding is too wide", mode="SYMMETRIC", shape=[3], paddings=[[4, 0]]),
    refused("a padding is negative", mode="REFLECT", shape=[3], paddings=[[-1, 0]]),
)
def mirror_pad(
    case: Case,
    mode: str,
    shape: Shape,
    paddings: Paddings,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    amounts = operand(case, np.reshape(paddings, [-1, 2]), index, fed)
    return ops.MirrorPad(input=data(case, shape, dtype), paddings=amounts, mode=mode)


@every_dtype("tile", [d for d in dtypes.ALL if d != "uint16"], shape=[2, 2], multiples=[2, 3])
@suite(
    "tile",
    table("shape multiples", ([2, 3], [3, 2]), **OPERAND_FORMS),
    grid(shape=[[2, 1, 3]], multiples=[[1, 1, 1], [3, 1, 1], [1, 4, 1], [1, 1, 5], [2, 0, 1]]),
    table(
        "shape multiples",
        ([], []),
        ([0, 2], [3, 2]),
        ([3, 1], [1, 17]),
        ([17], [3]),
        ([2, 1, 2, 1, 1, 2], [1, 2, 2, 1, 3, 2]),
    ),
    refused("a multiple is negative", shape=[2], multiples=[-1], fed=True),
    refused("an axis has no multiple", shape=[2, 3], multiples=[2]),
)
def tile(
    case: Case,
    shape: Shape,
    multiples: Shape,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    return ops.Tile(input=data(case, shape, dtype), multiples=operand(case, multiples, index, fed))


@every_dtype("broadcast_to", shape=[2, 1], to=[2, 2, 3])
@suite(
    "broadcast_to",
    table("shape to", ([3, 1], [2, 3, 4]), **OPERAND_FORMS),
    grid(shape=[[], [3], [2, 1, 3], [1, 3, 1], [2, 3, 3]], to=[[2, 3, 3]]),
    table("shape to", ([], []), ([3], [1, 1, 3]), ([1, 2], [0, 2]), ([2, 1], [2, 17])),
    forbidden("the shape does not broadcast", shape=[[2, 3]], to=[[3], [2, 1], [4, 3]], fed=[True]),
    refused("a size is negative", shape=[1], to=[-1], fed=True),
)
def broadcast_to(
    case: Case,
    shape: Shape,
    to: Shape,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    return ops.BroadcastTo(input=data(case, shape, dtype), shape=operand(case, to, index, fed))
