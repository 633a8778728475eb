"""Graphs that a converter simplifies, beside look-alikes for which the same shortcut is wrong."""

from generators import Case, Outputs, Shape, Tensor, call, grid, ops, suite, table
from generators.long_axes import coarse
from generators.windows import operand

BOTH = [False, True]
BATCHED = "BatchMatMulV2"
PICKS = {"reversed": (2, 1, 0), "some": (0, 1), "repeated": (0, 1, 1)}


def cut_up(case: Case, op: str, x: Tensor, axis: int) -> list[Tensor]:
    if op == "Unpack":
        return list(ops.Unpack(value=x, num=3, axis=axis))
    return list(ops.Split(axis=case.constant(axis, "int32"), value=x, num_split=3))


@suite(
    "rejoined",
    grid(cut=["Unpack", "Split"], join=["ConcatV2", "Pack"], axis=[0, 1, -1], to=[0, 1, -1]),
    grid(cut=["Unpack", "Split"], join=["ConcatV2", "Pack"], axis=[0], to=[0], parts=PICKS),
)
def rejoined(
    case: Case, cut: str, join: str, axis: int, to: int, parts: Shape = (0, 1, 2)
) -> Outputs:
    """It is a reshape only if all parts go back in order, along the axis that they came from."""
    pieces = cut_up(case, cut, case.input(case.draw.distinct([3, 3, 3])), axis)
    chosen = [pieces[part] for part in parts]
    if join == "Pack":
        return ops.Pack(values=chosen, axis=to)
    return ops.ConcatV2(values=chosen, axis=case.constant(to, "int32"))


SIDES = ["both", "left", "right"]


@suite(
    "shared_operand",
    grid(op=[BATCHED], perm=[[0, 2, 1], [1, 0, 2]], transposed=SIDES, flips=["none", *SIDES]),
    grid(op=[BATCHED], perm=[[0, 1, 3, 2], [0, 2, 1, 3], [1, 0]], transposed=SIDES),
    grid(op=["MatMul"], perm=[[1, 0]], transposed=SIDES, flips=["none", "left", "right"]),
    grid(op=["Einsum", "Mul"], perm=[[0, 2, 1], [1, 2, 0]], transposed=["both", "left"]),
)
def shared_operand(
    case: Case, op: str, perm: Shape, transposed: str, flips: str = "none"
) -> Outputs:
    """A transpose that is folded into one operand must stay for the other, or go from both."""
    x = case.input(case.draw.distinct([3] * len(perm)))
    turned = ops.Transpose(x=x, perm=case.constant(perm, "int32"))
    a, b = (turned if transposed in (side, "both") else x for side in ("left", "right"))
    if op == "Einsum":
        return ops.Einsum(inputs=[a, b], equation="aij,ajk->aik")
    flags = (flips in (side, "both") for side in ("left", "right"))
    return call(op, a, b, *(flags if "MatMul" in op else ()))


BATCHES = {
    "equal": ([2, 1, 3, 1, 2, 1], [2, 1, 3, 1, 2, 1]),
    "one_side": ([2, 2, 1, 2, 2, 2], [1, 2, 1, 1, 2, 1]),
    "matrix": ([2, 1, 3, 1, 2, 2], []),
    "left_matrix": ([], [2, 1, 3, 1, 2, 2]),
}
CROSSED = {"crossed": ([2, 1, 2, 1, 2, 1], [1, 2, 1, 2, 1, 2])}


@suite(
    "high_rank",
    grid(op=[BATCHED, "Mul"], rank=[7], batches=BATCHES, fed=BOTH),
    grid(op=[BATCHED, "Einsum"], rank=[6, 7, 8], batches=CROSSED, fed=[True]),
    grid(op=[BATCHED, "Einsum"], rank=[6, 8], batches={"matrix": BATCHES["matrix"]}, fed=[False]),
)
def product(case: Case, op: str, rank: int, batches: tuple[Shape, Shape], fed: bool) -> Outputs:
    """Kernels stop at rank 5 or 6, so a converter must merge axes or decline."""
    a, b = (coarse(case.draw, [*batch[: rank - 2], 2, 2]) for batch in batches)
    x, y = case.input(a), operand(case, b, fed)
    if op == "Einsum":
        return ops.Einsum(inputs=[x, y], equation="...ij,...jk->...ik")
    return call(op, x, y)


@suite("high_rank", grid(rank=[5, 6, 7], fed=BOTH))
def flattened_product(case: Case, rank: int, fed: bool) -> Outputs:
    """As `tf.tensordot` spells it. Without the reshapes, the product would have too many axes."""
    rows = [2, 3, 1, 2, 2, 2][: rank - 1]
    x = ops.Reshape(tensor=case.input(coarse(case.draw, [*rows, 4])), shape=[-1, 4])
    y = ops.MatMul(a=x, b=operand(case, coarse(case.draw, [4, 3]), fed))
    return ops.Reshape(tensor=y, shape=[*rows, 3])


@suite(
    "high_rank",
    table("rank axes", (7, [1, 4]), (7, [6]), (8, [0, 2, 4, 6]), op=["Prod", "Sum", "Max"]),
)
def reduced(case: Case, op: str, rank: int, axes: Shape) -> Outputs:
    return call(op, case.input(coarse(case.draw, [2] * rank)), case.constant(axes, "int32"))
