"""Elementwise ops of two operands that broadcast, and ClipByValue."""

from dataclasses import dataclass

import numpy as np

from generators import (
    Array,
    Case,
    Outputs,
    Shape,
    Tensor,
    call,
    dtypes,
    forbidden,
    grid,
    ops,
    suite,
    values,
)
from generators.dtypes import ALL, COMPLEX, FLOATS, INDICES, INTEGERS, NUMBERS, REALS, SIGNED

INEXACT = FLOATS + COMPLEX
WIDE_FLOATS = ("float32", "float64")


@dataclass(frozen=True)
class Binary:
    suite: str
    dtypes: tuple[str, ...]  # Those that TensorFlow has a CPU kernel for.

    @property
    def usual_dtype(self) -> str:
        return next(dtype for dtype in ("float32", "int32", "bool") if dtype in self.dtypes)


OPS = {
    "Add": Binary("add", (*INEXACT, *SIGNED, "uint8", "string")),
    "AddV2": Binary("add", NUMBERS),
    "Sub": Binary("sub", NUMBERS),
    "Mul": Binary("mul", NUMBERS),
    "MulNoNan": Binary("mul", INEXACT),
    "Div": Binary("div", NUMBERS),
    "RealDiv": Binary("div", INEXACT),
    "DivNoNan": Binary("div", INEXACT),
    "FloorDiv": Binary("rounded_div", REALS),
    "TruncateDiv": Binary("rounded_div", REALS),
    "Mod": Binary("mod", WIDE_FLOATS + INDICES),
    "FloorMod": Binary("mod", REALS),
    "TruncateMod": Binary("mod", WIDE_FLOATS + INDICES),
    "Pow": Binary("pow", INEXACT + SIGNED),
    "Atan2": Binary("atan2", FLOATS),
    "Maximum": Binary("maximum_minimum", REALS),
    "Minimum": Binary("maximum_minimum", REALS),
    "SquaredDifference": Binary("squared_difference", INEXACT + INDICES),
    "Equal": Binary("equality", ALL),
    "NotEqual": Binary("equality", ALL),
    "Less": Binary("ordering", REALS),
    "LessEqual": Binary("ordering", REALS),
    "Greater": Binary("ordering", REALS),
    "GreaterEqual": Binary("ordering", REALS),
    "LogicalAnd": Binary("logical", ("bool",)),
    "LogicalOr": Binary("logical", ("bool",)),
    "BitwiseAnd": Binary("bitwise", INTEGERS),
    "BitwiseOr": Binary("bitwise", INTEGERS),
    "BitwiseXor": Binary("bitwise", INTEGERS),
    "LeftShift": Binary("shifts", INTEGERS),
    "RightShift": Binary("shifts", INTEGERS),
}

DIVISIONS = ("Div", "FloorDiv", "TruncateDiv", "Mod", "FloorMod", "TruncateMod")

# The ops that runtimes write a vector loop for, for each way of broadcasting.
VECTORIZED = ("AddV2", "Sub", "Mul", "RealDiv", "Maximum", "Minimum", "SquaredDifference")

Shapes = tuple[Shape, Shape]

BASIC_SHAPES: list[Shapes] = [([], []), ([2, 0, 1], [3]), ([2, 1, 5], [3, 1])]
MORE_SHAPES: list[Shapes] = [
    ([67], []),
    ([], [35]),
    ([1, 1, 1], [9]),
    ([2, 2, 2, 17], [17]),
    ([7], [3, 7]),
    ([3, 9], [3, 1]),
    ([5, 1], [1, 16]),
    ([2, 3, 2, 4], [2, 1, 1, 4]),
    ([2, 3, 2, 3], [3, 1, 1]),
    ([2, 1, 2, 1, 3], [1, 2, 1, 2, 1]),
    ([1, 2, 1, 2, 2, 1, 1, 3], [2, 1, 1, 3]),
]


def ordinary(case: Case, op: str, shapes: Shapes, dtype: str) -> tuple[Array, Array]:
    """Operands inside the op's domain."""
    draw, (left, right) = case.draw, shapes
    if OPS[op].suite in ("equality", "ordering", "logical") or dtype == "string":
        few = draw.distinct([3], dtype)
        return draw.choice(left, few), draw.choice(right, few)
    if op == "Pow" and dtype not in COMPLEX:
        return draw.uniform(left, dtype, 0.25, 4), draw.uniform(right, dtype, *exponents(dtype))
    if OPS[op].suite == "shifts":
        return draw.wide(left, dtype), draw.uniform(right, dtype, 0, np.iinfo(dtype).bits - 1)
    if dtype in INTEGERS:
        return draw.wide(left, dtype), draw.nonzero(right, dtype)
    if dtype in COMPLEX:
        return draw.nonzero(left, dtype), draw.nonzero(right, dtype)
    return draw.normal(left, dtype, deviation=4), draw.nonzero(right, dtype)


def exponents(dtype: str) -> tuple[int, int]:
    return (0, 40) if dtype in INTEGERS else (-3, 3)


def special_pairs(op: str, dtype: str) -> tuple[Array, Array]:
    """Every pair of special values for which the result is the same on all platforms."""
    left = right = values.special(dtype)
    if OPS[op].suite == "shifts":  # A count outside the width is implementation-defined.
        right = values.array([0, 1, np.iinfo(dtype).bits - 1], dtype)
    elif op == "Pow" and dtype in INTEGERS:
        right = values.array([0, 1, 2, 3, 63, 127], dtype)
    elif op == "Pow" and dtype in COMPLEX:
        left = left[(left.real > 0) | (left.imag != 0)]
    elif op in (*DIVISIONS, "RealDiv") and dtype not in FLOATS:
        right = right[right != 0]
    elif op == "FloorDiv":  # The floor of a negative quotient depends on whether it is flushed.
        left = left[np.abs(left) != dtypes.float_info(dtype).tiny]
        right = right[np.abs(right) != dtypes.float_info(dtype).max]
    return np.repeat(left, len(right)), np.tile(right, len(left))


def all_values(case: Case, op: str, dtype: str) -> Outputs:
    parts = [ordinary(case, op, ([19], [19]), dtype), special_pairs(op, dtype)]
    if dtype in REALS and OPS[op].suite not in ("pow", "shifts", "mod", "rounded_div"):
        divisors = case.draw.wide([12], dtype)
        divisors[divisors == 0] = 1
        parts.append((case.draw.wide([12], dtype), divisors))
    return call(op, *(case.input(np.concatenate(side)) for side in zip(*parts, strict=True)))


def broadcast(case: Case, op: str, shapes: Shapes) -> Tensor:
    return call(op, *map(case.input, ordinary(case, op, shapes, OPS[op].usual_dtype)))


def tails(case: Case, op: str) -> Outputs:
    return [broadcast(case, op, ([size], [size])) for size in (3, 4, 9, 16, 31)]


def constant_operand(case: Case, op: str, shape: Shape) -> Outputs:
    x = case.input(case.draw.nonzero([3, 11]))
    constant = case.constant(case.draw.nonzero(shape))
    return [call(op, x, constant), call(op, constant, x)]


def division_by_zero(case: Case, op: str, dtype: str) -> Outputs:
    divisors = case.draw.sprinkle(case.draw.nonzero([9], dtype), [0])
    return call(op, case.random_input([9], dtype), case.input(divisors))


for name, row in OPS.items():
    suite(row.suite, grid(op=[name], dtype=row.dtypes))(all_values)
    suite(row.suite, grid(op=[name], shapes=BASIC_SHAPES))(broadcast)
    if name in VECTORIZED:
        mismatched = [([2, 3], [2]), ([0], [4])]
        suite(row.suite, grid(op=[name], shapes=MORE_SHAPES))(broadcast)
        suite(row.suite, forbidden("no broadcast", op=[name], shapes=mismatched))(broadcast)
        suite(row.suite, grid(op=[name]))(tails)
        suite(row.suite, grid(op=[name], shape=[[], [11]]))(constant_operand)
    if name in DIVISIONS:
        integers = [dtype for dtype in ("uint8", *INDICES) if dtype in row.dtypes]
        suite(row.suite, forbidden("division by zero", op=[name], dtype=integers))(division_by_zero)


@suite("sub", grid(dtype=["float32", "int32"]))
def seven_alternating_axes(case: Case, dtype: str) -> Outputs:
    x = case.draw.distinct([2, 1, 2, 1, 2, 1, 2], dtype)
    y = case.draw.distinct([2, 1, 2, 1, 2, 1], dtype) * 100
    # TensorFlow's kernels broadcast over five groups of axes at most.
    return case.equivalent(
        ops.Sub(x=case.input(x), y=case.input(y)),
        lambda: call("Sub", *map(case.constant, np.broadcast_arrays(x, y))),
    )


@suite("sub", grid(op=["Sub", "Mul", "RealDiv"]))
def same_operand_twice(case: Case, op: str) -> Outputs:
    x = case.input(values.special("float32"))
    return call(op, x, x)


@suite("pow", grid(exponent=[0.0, 1.0, 2.0, 3.0, -1.0, -2.0, 0.5, -0.5]))
def constant_exponent(case: Case, exponent: float) -> Outputs:
    # Runtimes replace these with products and roots, which differ at -0 and -Inf.
    x = np.concatenate([values.special("float32"), case.draw.nonzero([12])])
    return ops.Pow(x=case.input(x), y=case.constant(exponent, "float32"))


@suite("pow", forbidden("an integer exponent is negative", dtype=INDICES))
def negative_exponent(case: Case, dtype: str) -> Outputs:
    return ops.Pow(x=case.input([2, 3], dtype), y=case.input([1, -1], dtype))


@suite(
    "equality",
    grid(op=["Equal", "NotEqual"], size=[2, 3], strict=[False]),
    forbidden("no broadcast", op=["Equal", "NotEqual"], size=[2], strict=[True]),
)
def incompatible_shapes(case: Case, op: str, size: int, strict: bool) -> Outputs:
    case.allow_zeros()
    x, y = case.input([1, 2, 3], "int32"), case.input([1, 5, 3][:size], "int32")
    return call(op, x, y, incompatible_shape_error=strict)


@suite("complex", grid(dtype=COMPLEX, shapes=BASIC_SHAPES))
def from_parts(case: Case, dtype: str, shapes: Shapes) -> Outputs:
    real, imaginary = (case.random_input(shape, dtypes.part_of(dtype)) for shape in shapes)
    return ops.Complex(real=real, imag=imaginary, Tout=dtype)


@suite(
    "activation_gradients",
    grid(op=["SigmoidGrad", "TanhGrad"], dtype=INEXACT, shapes=[([3, 7], [3, 7])]),
    grid(op=["SigmoidGrad", "TanhGrad"], dtype=["float32"], shapes=[([], []), ([0], [0])]),
    forbidden(
        "the shapes differ", op=["SigmoidGrad", "TanhGrad"], dtype=["float32"], shapes=[([3], [2])]
    ),
)
def activation_gradients(case: Case, op: str, dtype: str, shapes: Shapes) -> Outputs:
    y = case.input(case.draw.uniform(shapes[0], dtype, 0, 1))
    return call(op, y, case.random_input(shapes[1], dtype))


@suite(
    "clip_by_value",
    grid(dtype=[*INEXACT, *SIGNED, "uint8", "uint16"], shape=[[3, 7]], bounds=[([], [])]),
    grid(dtype=["float32", "int32"], shape=[[19]], bounds=[([19], []), ([], [19]), ([19], [19])]),
    grid(dtype=["float32"], shape=[[], [0, 2]], bounds=[([], [])]),
    forbidden("bounds do not broadcast", dtype=["float32"], shape=[[2, 3]], bounds=[([3], [])]),
)
def clip_by_value(case: Case, dtype: str, shape: Shape, bounds: Shapes) -> Outputs:
    return ops.ClipByValue(
        t=case.input(case.draw.uniform(shape, dtype, 0, 12)),
        clip_value_min=case.input(case.draw.uniform(bounds[0], dtype, 2, 5), name="low"),
        clip_value_max=case.input(case.draw.uniform(bounds[1], dtype, 6, 9), name="high"),
    )


@suite("clip_by_value", grid(bounds=[(-1.0, 1.0), (0.0, np.inf), (-np.inf, -0.5), (2.0, 2.0)]))
def constant_bounds(case: Case, bounds: tuple[float, float]) -> Outputs:
    special = values.special("float32")
    x = special[~np.isnan(special)]  # Whether NaN is clipped depends on the CPU.
    return ops.ClipByValue(t=case.input(x), clip_value_min=bounds[0], clip_value_max=bounds[1])
