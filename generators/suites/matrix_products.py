"""MatMul, the batched products and Einsum."""

import numpy as np

from generators import Case, Outputs, Shape, call, dtypes, forbidden, grid, ops, suite
from generators.windows import factors, operand

BOTH = [False, True]
OTHER_DTYPES = ["float16", "bfloat16", "float64", *dtypes.INDICES, *dtypes.COMPLEX]


def oriented(batch: Shape, rows: int, columns: int, flipped: bool) -> Shape:
    return [*batch, columns, rows] if flipped else [*batch, rows, columns]


@suite(
    "matmul",
    # Each is rows, depth and columns. Square ones hide an ignored transpose from the shape rule.
    grid(sizes=[[4, 4, 4], [9, 17, 19]], flip_a=BOTH, flip_b=BOTH, fed=BOTH),
    grid(sizes=[[rows, 3, 17] for rows in (1, 2, 4, 5, 6, 7, 8, 12, 13, 15, 29)]),
    grid(sizes=[[7, 3, n] for n in (1, 2, 4, 8, 9, 12, 15, 16, 24, 31, 32, 33, 48, 64, 67)]),
    grid(sizes=[[5, depth, 9] for depth in (1, 2, 4, 7, 8, 9, 16, 33, 67)]),
    grid(sizes=[[1, 35, 131], [1, 67, 1], [35, 19, 1]], flip_b=BOTH, fed=BOTH),
    # Past the blocks that a kernel cuts each axis into.
    grid(sizes=[[3, 1100, 5], [7, 300, 35], [261, 5, 3], [2, 4, 530]], fed=BOTH),
    grid(sizes=[[3, 5, 4]], dtype=OTHER_DTYPES),
    grid(sizes=[[3, 5, 4]], dtype=["complex64"], flip_a=[True], flip_b=[True]),
    grid(sizes=[[0, 3, 2], [2, 3, 0], [2, 0, 3]]),
)
def matmul(
    case: Case,
    sizes: Shape,
    *,
    flip_a: bool = False,
    flip_b: bool = False,
    fed: bool = False,
    dtype: str = "float32",
) -> Outputs:
    rows, depth, columns = sizes
    if depth == 0:
        case.allow_zeros()
    a = case.input(factors(case, oriented([], rows, depth, flip_a), dtype))
    b = operand(case, factors(case, oriented([], depth, columns, flip_b), dtype), fed)
    return ops.MatMul(a=a, b=b, transpose_a=flip_a, transpose_b=flip_b)


@suite("matmul", grid(flip_b=BOTH))
def constant_on_the_left(case: Case, flip_b: bool) -> Outputs:
    b = case.input(factors(case, oriented([], 5, 9, flip_b)))
    return ops.MatMul(a=case.constant(factors(case, [7, 5])), b=b, transpose_b=flip_b)


@suite("matmul")
def gram_matrix(case: Case) -> Outputs:
    x = case.input(factors(case, [6, 9]))
    return ops.MatMul(a=x, b=x, transpose_a=True)


@suite("matmul", grid(value=["nan", "inf"], side=[0, 1]))
def special_element(case: Case, value: str, side: int) -> Outputs:
    """It spoils one row or column only, and skipping the zero that it meets would hide a NaN."""
    a, b = factors(case, [7, 5]), factors(case, [5, 9])
    a[3, 0], b[0, 4] = (float(value), 0) if side == 0 else (0, float(value))
    return ops.MatMul(a=case.input(a), b=case.constant(b))


@suite("matmul", grid(dtype=["float32", "float64", *dtypes.INDICES]))
def wide_range(case: Case, dtype: str) -> Outputs:
    """Floats beyond half precision, and integers that wrap."""
    a, b = (case.draw.wide(shape, dtype, octaves=30) for shape in ([5, 4], [4, 7]))
    return ops.MatMul(a=case.input(a), b=case.constant(b))


@suite("matmul", grid(depth=[64, 600]))
def positive_terms(case: Case, depth: int) -> Outputs:
    """Nothing cancels, so the error of a narrow accumulator adds up."""
    a, b = np.abs(factors(case, [2, depth])), np.abs(factors(case, [depth, 3]))
    return ops.MatMul(a=case.input(a), b=case.constant(b))


BATCHES = [[[], []], [[3], []], [[], [2]], [[2, 1], [3]], [[1, 3], [2, 1]], [[2, 1, 2], [1, 2, 1]]]
V1, V2, V3 = "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"


@suite(
    "batch_matmul",
    grid(op=[V1, V3], adj_x=BOTH, adj_y=BOTH),
    grid(op=[V2], sizes=[[3, 3, 3]], adj_x=BOTH, adj_y=BOTH, fed=[False]),
    grid(op=[V2], batches=BATCHES, fed=BOTH),
    grid(op=[V2], batches=[[[3], []], [[2, 1], [3]]], adj_x=[True], adj_y=BOTH),
    grid(op=[V2], sizes=[[1, 9, 17], [7, 1, 8], [13, 16, 1], [9, 8, 33]], adj_y=BOTH),
    grid(op=[V2], dtype=[*OTHER_DTYPES, "int16"]),
    grid(op=[V1, V2], dtype=["complex64"], adj_x=[True], adj_y=BOTH),
    grid(op=[V2], batches=[[[0], [1]]]),
    forbidden("the batch axes do not broadcast", op=[V2, V3], batches=[[[2], [3]]]),
    forbidden("the first version does not broadcast", op=[V1], batches=[[[1], [3]]]),
)
def batch_matmul(
    case: Case,
    op: str,
    *,
    batches: tuple[Shape, Shape] = ([2], [2]),
    sizes: Shape = (3, 4, 5),
    adj_x: bool = False,
    adj_y: bool = False,
    fed: bool = True,
    dtype: str = "float32",
) -> Outputs:
    rows, depth, columns = sizes
    x = case.input(factors(case, oriented(batches[0], rows, depth, adj_x), dtype))
    y = operand(case, factors(case, oriented(batches[1], depth, columns, adj_y), dtype), fed)
    result = {"Tout": dtype} if op == V3 else {}
    return call(op, x, y, adj_x=adj_x, adj_y=adj_y, **result)


@suite("batch_matmul", grid(left=["int8", "uint8"], right=["int8", "uint8"]))
def widening(case: Case, left: str, right: str) -> Outputs:
    x, y = case.draw.wide([2, 3, 9], left), case.draw.wide([9, 4], right)
    return ops.BatchMatMulV3(x=case.input(x), y=case.constant(y), Tout="int32")


@suite(
    "matmul",
    forbidden("the inner sizes differ", op=["MatMul"], shapes=[[[2, 3], [4, 2]], [[2, 1], [3, 2]]]),
    forbidden("it takes matrices", op=["MatMul"], shapes=[[[3], [3, 2]], [[1, 2, 3], [1, 3, 2]]]),
)
@suite(
    "batch_matmul",
    forbidden("the inner sizes differ", op=[V2], shapes=[[[2, 2, 3], [2, 4, 2]]]),
    forbidden("it takes matrices", op=[V2], shapes=[[[2, 3], [3]]]),
)
def invalid(case: Case, op: str, shapes: tuple[Shape, Shape]) -> Outputs:
    return call(op, *map(case.random_input, shapes))


LETTER_SIZES = {"a": 2, "b": 3, "c": 5, "d": 2, "e": 4, "i": 3, "j": 4, "k": 5, "J": 2, "z": 0}
ONE_INPUT = ["ij->ji", "ijk->kij", "ij->i", "ijk->j", "ij->", "ii->i", "ii->", "iji->ji", "i->ii"]
PRODUCTS = ["ij,jk->ik", "ij,kj->ki", "ji,jk->ik", "i,i->", "i,j->ij", "ij,ij->ij", "ij,j->i"]
RARE = [",ij->ji", "ij,k->i", "ia,jk->ik", "iij,jk->ik", "ij,jk->iik", "ijJ,Jjk->ik", "zj,jk->zk"]
# As Keras writes dense layers and attention.
LAYERS = ["abc,cd->abd", "abc,cde->abde", "abcd,cde->abe", "aecd,abcd->acbe", "acbe,aecd->abcd"]


@suite(
    "einsum",
    grid(equation=ONE_INPUT + PRODUCTS + RARE + LAYERS),
    grid(equation=["ij,kj->ki", *LAYERS[:3]], fed=[False]),
    grid(equation=["aij,ajk->aik"], dtype=OTHER_DTYPES),
    grid(equation=["ij->j"], dtype=["int32", "complex64"]),
)
def einsum(case: Case, equation: str, fed: bool = True, dtype: str = "float32") -> Outputs:
    subscripts = equation.partition("->")[0].split(",")
    first, *rest = (factors(case, [LETTER_SIZES[c] for c in text], dtype) for text in subscripts)
    inputs = [case.input(first), *(operand(case, value, fed) for value in rest)]
    return ops.Einsum(inputs=inputs, equation=equation)


@suite(
    "einsum",
    grid(equation=["...ij,...jk->...ik"], shapes=[[[2, 1, 2, 3], [3, 3, 4]], [[2, 3], [2, 3, 4]]]),
    grid(equation=["...j,jk->...k"], shapes=[[[2, 3, 4], [4, 5]], [[4], [4, 5]]]),
    grid(equation=["i...j,j...->...i"], shapes=[[[2, 3, 1, 4], [4, 5]]]),
    grid(equation=["i...->...", "...i->i...", "i...i->..."], shapes=[[[3, 2, 4, 3]]]),
    forbidden("a subscript has two sizes", equation=["ij,jk->ik"], shapes=[[[2, 1], [3, 2]]]),
    forbidden("a subscript has two sizes", equation=["ii->i"], shapes=[[[2, 3]]]),
    forbidden("the rank differs", equation=["ijk->i"], shapes=[[[2, 3]]]),
    forbidden("the output drops the ellipsis", equation=["...i->i"], shapes=[[[2, 3]]]),
    forbidden("the output is not stated", equation=["ij"], shapes=[[[2, 3]]]),
    forbidden("the ellipses do not broadcast", equation=["...,...->..."], shapes=[[[2], [3]]]),
)
def shaped(case: Case, equation: str, shapes: list[Shape]) -> Outputs:
    inputs = [case.input(factors(case, shape)) for shape in shapes]
    return ops.Einsum(inputs=inputs, equation=equation)
