"""Small formulas, as TensorFlow's Python operators spell them."""

from collections.abc import Callable

import tensorflow as tf

from generators import Case, Outputs, Tensor, grid, suite

Formula = Callable[[Tensor, Tensor], Tensor]

FORMULAS: dict[str, Formula] = {
    "a+b": lambda a, b: a + b,
    "a+a+a": lambda a, _: a + a + a,
    "3-a": lambda a, _: 3 - a,
    "-a*b+2": lambda a, b: -a * b + 2,
    "(a+b)*(a-b)": lambda a, b: (a + b) * (a - b),
    "a/b": lambda a, b: a / b,
    "7/b-a/2": lambda a, b: 7 / b - a / 2,
    "horner": lambda a, _: ((2 * a - 3) * a + 5) * a - 7,
    "sum(a*b)": lambda a, b: tf.reduce_sum(a * b),
    "a-sum(b,1)": lambda a, b: a - tf.reduce_sum(b, 1, keepdims=True),
    "count(a>b)": lambda a, b: tf.reduce_sum(tf.cast(a > b, a.dtype)),
}
DTYPES = ["int32", "float32", "float64"]


@suite("formulas", grid(formula=FORMULAS, dtype=DTYPES))
def fed(case: Case, formula: Formula, dtype: str) -> Outputs:
    a, b = (case.loose_input(case.draw.nonzero([3, 7], dtype), name=name) for name in "ab")
    return formula(a, b)


@suite("formulas", grid(operands=["scalars", "constants"], dtype=DTYPES))
def degenerate(case: Case, operands: str, dtype: str) -> Outputs:
    if operands == "scalars":
        a, b = (case.input(case.draw.nonzero([], dtype), name=name) for name in "ab")
    else:
        a, b = (case.constant(case.draw.nonzero([2, 3], dtype), name=name) for name in "ab")
    return [FORMULAS[name](a, b) for name in ("-a*b+2", "7/b-a/2", "sum(a*b)")]


@suite("formulas", grid(dtype=["float32", "float64"]))
def classify_quotients(case: Case, dtype: str) -> Outputs:
    quotients = case.input([0, 1, -1, 0, 6], dtype) / case.input([0, 0, 0, 2, 3], dtype)
    return [quotients, tf.math.is_nan(quotients), tf.math.is_finite(quotients)]
