"""Ops that keep every element, in another order."""

from typing import Any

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


@every_dtype("transpose", shape=[2, 3, 2], perm=[2, 0, 1])
@suite(
    "transpose",
    table("shape perm", ([2, 3, 4], [1, 2, 0]), **OPERAND_FORMS),
    grid(shape=[[2, 3, 4]], perm=[[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 0, 1], [2, 1, 0]]),
    grid(
        shape=[[3, 3], [4, 4], [8, 8], [5, 7], [9, 17], [16, 12], [33, 3], [1, 9], [0, 3]],
        perm=[[1, 0]],
    ),
    grid(
        shape=[[2, 3, 2, 5], [2, 2, 2, 2]],
        perm=[[0, 3, 1, 2], [0, 2, 3, 1], [0, 2, 1, 3], [2, 3, 0, 1]],
    ),
    table(
        "shape perm",
        ([], []),
        ([5], [0]),
        ([2, 1, 3, 1], [3, 0, 1, 2]),
        ([2, 1, 3, 1], [2, 1, 3, 0]),
        ([2, 2, 3, 2, 2], [4, 2, 0, 3, 1]),
        ([2, 1, 2, 3, 1, 2, 1, 2, 2], [8, 0, 3, 2, 7, 1, 5, 4, 6]),
    ),
    table("shape perm", ([2, 9, 17], [0, 2, 1]), dtype=["uint8", "float16"]),
    forbidden("it is no permutation", shape=[[2, 2]], perm=[[0, 0], [0, 2], [0]], fed=[True]),
)
def transpose(
    case: Case,
    shape: Shape,
    perm: Shape,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    return ops.Transpose(x=data(case, shape, dtype), perm=operand(case, perm, index, fed))


@suite("transpose", grid(perm=[[-1, 0, 1], [-3, -1, -2]]))
def negative_axes(case: Case, perm: Shape) -> Outputs:
    """The op's shape rule takes these, and LiteRT's tests have them, but the CPU kernel aborts."""
    x = data(case, [2, 3, 4])
    return case.equivalent(
        ops.Transpose(x=x, perm=perm), lambda: ops.Transpose(x=x, perm=[axis % 3 for axis in perm])
    )


@suite(
    "transpose",
    grid(dtype=[*dtypes.COMPLEX, "float32", "int16", "string"], perm=[[2, 0, 1]]),
    grid(dtype=["complex64"], perm=[[0, 1, 2], [0, 2, 1]], index=["int64"]),
)
def conjugate(case: Case, dtype: str, perm: Shape, index: str = "int32") -> Outputs:
    return ops.ConjugateTranspose(x=data(case, [2, 1, 3], dtype), perm=operand(case, perm, index))


@suite(
    "invert_permutation",
    table("perm", [[3, 4, 0, 2, 1]], **OPERAND_FORMS),
    grid(perm=[[], [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0]]),
    forbidden("it is no permutation", perm=[[0, 0], [0, 2], [-1, 0], [[1, 0]]]),
)
def invert_permutation(case: Case, perm: Any, index: str = "int32", fed: bool = True) -> Outputs:
    return ops.InvertPermutation(x=operand(case, perm, index, fed))


@every_dtype("reverse", shape=[2, 3], axes=[1])
@suite(
    "reverse",
    table("shape axes", ([2, 3, 4], [-1, 0]), **OPERAND_FORMS),
    grid(shape=[[2, 3, 4]], axes=[[], [0], [1], [2], [1, 2], [2, 0, 1]]),
    table("shape axes", ([], []), ([0, 2], [0]), ([2, 17], [1]), ([2, 1, 2, 2, 3, 2], [0, 3, 4])),
    forbidden("the axis is out of range", shape=[[2, 3]], axes=[[2], [-3]], fed=[True]),
    refused("an axis is listed twice", shape=[2, 3], axes=[1, -1], fed=True),
)
def reverse(
    case: Case,
    shape: Shape,
    axes: Shape,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    return ops.ReverseV2(tensor=data(case, shape, dtype), axis=operand(case, axes, index, fed))


@suite("reverse", grid(shape=[[], [0, 2]], axes=[[0], [2, 2]]))
def nothing_to_reverse(case: Case, shape: Shape, axes: Shape) -> Outputs:
    """The kernel ignores the axes then. The rank is unknown, or shape inference would object."""
    x = case.loose_input(case.draw.nonzero(shape))
    return ops.ReverseV2(tensor=x, axis=case.constant(axes, "int32"))


@suite("reverse", grid(flags=[[], [True]]))
def scalar_by_flags(case: Case, flags: list[bool]) -> Outputs:
    x = case.loose_input(case.draw.nonzero([]))
    return ops.Reverse(tensor=x, dims=case.constant(flags, "bool"))


@every_dtype("reverse", flags=[True, False, True])
@suite(
    "reverse",
    grid(flags=[[False] * 3, [False, True, False], [True, True, False]], fed=[False, True]),
    refused("an axis has no flag", flags=[True, False]),
)
def by_flags(case: Case, flags: list[bool], dtype: str = "float32", fed: bool = False) -> Outputs:
    return ops.Reverse(tensor=data(case, [2, 3, 2], dtype), dims=operand(case, flags, "bool", fed))


@every_dtype("reverse_sequence", shape=[2, 3], batch=0, sequence=1, lengths=[2, 3])
@suite(
    "reverse_sequence",
    table("shape batch sequence lengths", ([4, 5, 2], 0, 1, [0, 5, 1, 4]), **OPERAND_FORMS),
    table(
        "shape batch sequence lengths",
        ([4, 3, 2], 1, 0, [4, 2, 3]),
        ([2, 3, 5], 0, 2, [3, 4]),
        ([2, 4, 2, 3, 2], 3, 1, [2, 4, 3]),
        ([0, 3], 0, 1, []),
    ),
    forbidden(
        "a length is out of range",
        shape=[[2, 3]],
        batch=[0],
        sequence=[1],
        lengths=[[1, 4], [-1, 2]],
    ),
    refused("a length is missing", shape=[2, 3], batch=0, sequence=1, lengths=[2]),
    forbidden("it needs two axes", shape=[[2, 3]], batch=[0], sequence=[0, 2], lengths=[[1, 2]]),
)
def reverse_sequence(
    case: Case,
    shape: Shape,
    batch: int,
    sequence: int,
    lengths: Shape,
    dtype: str = "float32",
    index: str = "int64",
    fed: bool = True,
) -> Outputs:
    inputs = data(case, shape, dtype), operand(case, lengths, index, fed)
    return call("ReverseSequence", *inputs, seq_dim=sequence, batch_dim=batch)


@every_dtype("roll", shape=[2, 3], shift=1, axis=1)
@suite(
    "roll",
    table("shape shift axis", ([3, 2, 5], [1, -2], [0, -1]), **OPERAND_FORMS),
    grid(shape=[[17]], shift=[0, 5, -4, 17, 40, -37], axis=[0]),
    table(
        "shape shift axis",
        ([2, 5, 3], [2], [1]),
        ([2, 5], [1, 2, 4], [1, -1, 1]),
        ([2, 3], [], []),
        ([0, 3], [1, 1], [0, 1]),
    ),
    forbidden("the axis is out of range", shape=[[3]], shift=[1], axis=[1, -2]),
    refused("an axis has no shift", shape=[2, 3], shift=[1], axis=[0, 1]),
    refused("a scalar has no axis", shape=[], shift=1, axis=0),
)
def roll(
    case: Case,
    shape: Shape,
    shift: int | Shape,
    axis: int | Shape,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    operands = operand(case, shift, index, fed), operand(case, axis, index, fed)
    return call("Roll", data(case, shape, dtype), *operands)
