"""Elementwise ops of one operand, activations included."""

import math
from dataclasses import dataclass

import numpy as np

from generators import Array, Case, Outputs, Shape, Tensor, call, dtypes, grid, ops, suite, values
from generators.dtypes import COMPLEX, FLOATS, INTEGERS, NUMBERS, REALS, SIGNED

INEXACT = FLOATS + COMPLEX


@dataclass(frozen=True)
class Unary:
    suite: str
    dtypes: tuple[str, ...]  # Those that TensorFlow has a CPU kernel for.
    domain: tuple[float, float] = (-6, 6)  # Where the function is real, and worth a close look.
    edges: tuple[float, ...] = ()  # Where implementations change method, saturate or overflow.


SMALL = (1e-7, -1e-7, 1e-4, -1e-4, 0.01, -0.01)
LARGE = (9, -9, 17, -17, 45, -45, 80, -80, 100, -100, 200, -200, 1000, -1000)
NEAR_ONE = (0.9, 0.99, 1.01, 1.1, -0.9, -0.99)
TURNS = (1.5, -1.6, 3.125, -4.75, 6.25, 25, -100, 1000)
TIES = (1.5, 2.5, 3.5, -1.5, -2.5, -3.5, 0.49999997, -0.49999997, 4194304.5, 8388609, 3e9, -3e9)
POSITIVE = (0.05, 20)

OPS = {
    "Abs": Unary("signs", FLOATS + SIGNED),
    "Neg": Unary("signs", INEXACT + SIGNED),
    "Sign": Unary("signs", INEXACT + SIGNED),
    "Square": Unary("square", NUMBERS),
    "Sqrt": Unary("roots", INEXACT, POSITIVE),
    "Rsqrt": Unary("roots", INEXACT, POSITIVE),
    "Reciprocal": Unary("reciprocal", INEXACT),
    "Inv": Unary("reciprocal", INEXACT),
    "Exp": Unary("exp", INEXACT, edges=SMALL + LARGE),
    "Expm1": Unary("exp", INEXACT, edges=SMALL + LARGE),
    "Log": Unary("log", INEXACT, POSITIVE, NEAR_ONE),
    "Log1p": Unary("log", INEXACT, (-0.9, 5), SMALL + NEAR_ONE),
    "Sin": Unary("trigonometry", INEXACT, edges=SMALL + TURNS),
    "Cos": Unary("trigonometry", INEXACT, edges=SMALL + TURNS),
    "Tan": Unary("trigonometry", INEXACT, (-1.4, 1.4), SMALL + TURNS),
    "Asin": Unary("inverse_trigonometry", INEXACT, (-0.95, 0.95), SMALL + NEAR_ONE),
    "Acos": Unary("inverse_trigonometry", INEXACT, (-0.95, 0.95), SMALL + NEAR_ONE),
    "Atan": Unary("inverse_trigonometry", INEXACT, edges=SMALL + LARGE),
    "Sinh": Unary("hyperbolic", INEXACT, edges=SMALL + LARGE),
    "Cosh": Unary("hyperbolic", INEXACT, edges=SMALL + LARGE),
    "Asinh": Unary("inverse_hyperbolic", INEXACT, edges=SMALL + LARGE),
    "Acosh": Unary("inverse_hyperbolic", INEXACT, (1.1, 10), NEAR_ONE),
    "Atanh": Unary("inverse_hyperbolic", INEXACT, (-0.95, 0.95), SMALL + NEAR_ONE),
    "Tanh": Unary("tanh", INEXACT, (-4, 4), SMALL + LARGE),
    "Sigmoid": Unary("sigmoid", INEXACT, edges=SMALL + LARGE),
    "Erf": Unary("erf", FLOATS, (-3, 3), SMALL + LARGE),
    "Erfc": Unary("erf", FLOATS, (-3, 3), SMALL + LARGE),
    "Floor": Unary("rounding", FLOATS, edges=TIES),
    "Ceil": Unary("rounding", FLOATS, edges=TIES),
    "Round": Unary("rounding", FLOATS, edges=TIES),
    "Rint": Unary("rounding", ("float32", "float64"), edges=TIES),
    "Relu": Unary("relu", REALS),
    "Relu6": Unary("relu", REALS, (-3, 9), (5.9, 6, 6.1)),
    "LeakyRelu": Unary("leaky_relu", FLOATS),
    "Elu": Unary("elu", FLOATS, edges=SMALL + LARGE),
    "Selu": Unary("elu", FLOATS, edges=SMALL + LARGE),
    "Softplus": Unary("softplus", FLOATS, edges=SMALL + LARGE),
    "Softsign": Unary("softsign", FLOATS, edges=SMALL + LARGE),
    "Invert": Unary("bitwise", INTEGERS),
}

# The ops that runtimes write vector loops for.
VECTORIZED = (
    "Abs",
    "Cos",
    "Elu",
    "Erf",
    "Exp",
    "LeakyRelu",
    "Log",
    "Relu",
    "Relu6",
    "Rsqrt",
    "Sigmoid",
    "Sin",
    "Softplus",
    "Sqrt",
    "Tanh",
)

SHAPES: tuple[Shape, ...] = ([], [2, 0], [2, 1, 3, 1, 2, 3])


def apply(case: Case, op: str, x: Array) -> Tensor:
    return call(op, case.input(x))


def ordinary(case: Case, op: str, shape: Shape) -> Array:
    if "float32" not in OPS[op].dtypes:
        return case.draw.typical(shape, "int32")
    return case.draw.uniform(shape, "float32", *OPS[op].domain)


def all_values(case: Case, op: str, dtype: str) -> Outputs:
    if dtype in COMPLEX:
        # Off the axes, where the sign of a zero picks the side of a branch cut.
        return apply(case, op, case.draw.nonzero([11], dtype))
    special = values.special(dtype)
    if dtype in INTEGERS:
        middle = [case.draw.typical([9], dtype), case.draw.wide([9], dtype)]
    else:
        with np.errstate(over="ignore"):
            edges = values.array(OPS[op].edges, dtype)
        middle = [
            case.draw.uniform([24], dtype, *OPS[op].domain),
            case.draw.wide([8], dtype),
            edges,
        ]
    # The special values meet both the vector loop and its tail.
    return apply(case, op, np.concatenate([special, *middle, special]))


def shapes(case: Case, op: str, shape: Shape) -> Outputs:
    return apply(case, op, ordinary(case, op, shape))


def tails(case: Case, op: str) -> Outputs:
    return [apply(case, op, ordinary(case, op, [size])) for size in (3, 4, 7, 9, 16, 31, 67)]


for name, row in OPS.items():
    suite(row.suite, grid(op=[name], dtype=row.dtypes))(all_values)
    suite(row.suite, grid(op=[name], shape=SHAPES))(shapes)
    if name in VECTORIZED:
        suite(row.suite, grid(op=[name]))(tails)


@suite("leaky_relu", grid(alpha=[0.0, 0.01, 1.0, 2.5, -0.5]))
def slopes(case: Case, alpha: float) -> Outputs:
    x = case.draw.sprinkle(case.draw.normal([3, 7]), [math.nan, math.inf, -math.inf, 0])
    return ops.LeakyRelu(features=case.input(x), alpha=alpha)


@suite("signs", grid(dtype=COMPLEX))
def complex_axes(case: Case, dtype: str) -> Outputs:
    x = case.input(values.special(dtype))
    return [ops.Sign(x=x), ops.Neg(x=x)]


@suite("float_classes", grid(op=["IsNan", "IsInf", "IsFinite"], dtype=FLOATS))
def float_classes(case: Case, op: str, dtype: str) -> Outputs:
    return apply(case, op, np.tile(values.special(dtype), (3, 1)))


@suite("float_classes", grid(x=[math.nan, -math.inf, 1.0, []]))
def scalar_or_empty(case: Case, x: float | list[float]) -> Outputs:
    tensor = case.input(x, "float32")
    return [ops.IsNan(x=tensor), ops.IsInf(x=tensor), ops.IsFinite(x=tensor)]


@suite("logical", grid(shape=[*SHAPES, [67]]))
def logical_not(case: Case, shape: Shape) -> Outputs:
    return ops.LogicalNot(x=case.random_input(shape, "bool"))


@suite("complex", grid(op=["Real", "Imag", "ComplexAbs", "Angle"], dtype=COMPLEX))
def to_real(case: Case, op: str, dtype: str) -> Outputs:
    # The squares of these parts overflow and underflow, though the modulus does neither.
    scale = 2.0 ** (dtypes.float_info(dtype).maxexp * 3 // 4)
    extremes = values.array([(3 - 4j) * scale, (-3 + 4j) / scale], dtype)
    x = np.concatenate([values.special(dtype), case.draw.wide([9], dtype), extremes])
    return call(op, case.input(x), Tout=dtypes.part_of(dtype))


@suite("complex", grid(dtype=COMPLEX, shape=SHAPES))
def conjugate(case: Case, dtype: str, shape: Shape) -> Outputs:
    return ops.Conj(input=case.random_input(shape, dtype))
