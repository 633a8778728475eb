"""Bands of diagonals in batches of matrices."""

from generators import (
    Case,
    Outputs,
    Shape,
    Tensor,
    call,
    dtypes,
    forbidden,
    grid,
    refused,
    suite,
    table,
)
from generators.movement import OPERAND_FORMS, data, every_dtype, operand

TAKEN = [*dtypes.NUMBERS, "bool"]
ALIGNMENTS = ["LEFT_RIGHT", "RIGHT_LEFT", "LEFT_LEFT", "RIGHT_RIGHT"]


def build(
    op: str, version: int, align: str | None, first: list[Tensor], later: list[Tensor]
) -> Outputs:
    """`op` in a version. The first takes only the inputs `first`, and only the third is aligned."""
    if version == 1:
        return call(op, *first)
    return call(f"{op}V{version}", *first, *later, **({"align": align} if align else {}))


@every_dtype("matrix_diag", TAKEN, shape=[2, 2], k=[-1, 0])
@suite(
    "matrix_diag",
    grid(shape=[[1], [5], [2, 1, 3], [2, 0]], version=[1]),
    table("shape k", ([2, 4, 3], [-2, 1]), align=ALIGNMENTS),
    table(
        "shape k", ([2, 4, 3], [-2, 1]), ([2, 3], 1), ([3], [-2]), ([2, 2], [1, 2]), version=[2, 3]
    ),
    grid(shape=[[3, 2]], k=[[-1, 1]], size=[[2, 4], [4, 2], [-1, 3], [3, -1]]),
    forbidden("the size does not suit the diagonal", shape=[[3]], k=[0], size=[[2, 3], [4, 4]]),
    refused("k descends", shape=[2, 3], k=[1, 0]),
    refused("a diagonal is missing", shape=[2, 3], k=[-1, 1]),
    refused("a scalar is no diagonal", shape=[], version=1),
)
def matrix_diag(
    case: Case,
    shape: Shape,
    k: int | Shape = 0,
    size: Shape = (-1, -1),
    version: int = 3,
    align: str | None = None,
    dtype: str = "float32",
) -> Outputs:
    later = [*(operand(case, value) for value in (k, *size)), padding(case, dtype)]
    return build("MatrixDiag", version, align, [data(case, shape, dtype)], later)


def padding(case: Case, dtype: str) -> Tensor:
    return case.constant(case.draw.typical([], dtype))


@every_dtype("matrix_set_diag", TAKEN, shape=[2, 3], diagonals=[2], k=1)
@suite(
    "matrix_set_diag",
    table(
        "shape diagonals",
        ([3, 3], [3]),
        ([2, 2, 4], [2, 2]),
        ([2, 4, 3], [2, 3]),
        ([0, 2], [0]),
        version=[1],
    ),
    table("shape diagonals k", ([2, 3, 4], [2, 5, 3], [-2, 2]), align=ALIGNMENTS),
    table(
        "shape diagonals k",
        ([2, 3, 4], [2, 5, 3], [-2, 2]),
        ([4, 3], [2], -2),
        ([3, 4], [2, 2], [2, 3]),
        version=[2, 3],
    ),
    refused("the diagonal has the wrong length", shape=[3, 4], diagonals=[4], k=0),
    refused("k is out of range", shape=[3, 4], diagonals=[0], k=4),
    refused("a vector is no matrix", shape=[3], diagonals=[3], version=1),
)
def matrix_set_diag(
    case: Case,
    shape: Shape,
    diagonals: Shape,
    k: int | Shape = 0,
    version: int = 3,
    align: str | None = None,
    dtype: str = "float32",
) -> Outputs:
    first = [data(case, shape, dtype), case.random_input(diagonals, dtype)]
    return build("MatrixSetDiag", version, align, first, [operand(case, k, fed=version == 2)])


@every_dtype("matrix_diag_part", TAKEN, shape=[2, 3], k=[-1, 1])
@suite(
    "matrix_diag_part",
    grid(shape=[[3, 3], [2, 2, 4], [2, 1, 4, 3], [0, 3]], version=[1]),
    table("shape k", ([2, 3, 4], [-2, 2]), align=ALIGNMENTS),
    grid(shape=[[2, 4, 3]], k=[[-3, 2], 1, [-2, -2], [-3, -2]], version=[2, 3]),
    forbidden("k is out of range", shape=[[3, 4]], k=[4, -3]),
    refused("k descends", shape=[3, 4], k=[1, 0]),
    refused("a vector is no matrix", shape=[3], version=1),
)
def matrix_diag_part(
    case: Case,
    shape: Shape,
    k: int | Shape = 0,
    version: int = 3,
    align: str | None = None,
    dtype: str = "float32",
) -> Outputs:
    later = [operand(case, k, fed=version == 2), padding(case, dtype)]
    return build("MatrixDiagPart", version, align, [data(case, shape, dtype)], later)


@every_dtype("matrix_band_part", TAKEN, shape=[3, 3], lower=0, upper=1)
@suite(
    "matrix_band_part",
    table("shape lower upper", ([2, 4, 5], 1, 2), **OPERAND_FORMS),
    grid(shape=[[2, 5, 3]], lower=[-1, 0, 2], upper=[-2, 0, 1]),
    table("shape lower upper", ([2, 3], 2, 3), ([0, 3], 0, 1), ([3, 17], -1, 8)),
    refused("the band is too wide", shape=[2, 3], lower=3, upper=0),
    refused("the band is too wide", shape=[3, 2], lower=0, upper=3),
    refused("a vector is no matrix", shape=[3], lower=0, upper=0),
)
def matrix_band_part(
    case: Case,
    shape: Shape,
    lower: int,
    upper: int,
    dtype: str = "float32",
    index: str = "int64",
    fed: bool = False,
) -> Outputs:
    counts = operand(case, lower, index, fed), operand(case, upper, index, fed)
    return call("MatrixBandPart", data(case, shape, dtype), *counts)
