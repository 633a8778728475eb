"""Cast and Bitcast."""

import numpy as np

from generators import Case, Outputs, Shape, dtypes, forbidden, grid, ops, suite, values
from generators.dtypes import COMPLEX, FLOATS, INTEGERS, NUMBERS, SIGNED

CASTABLE = (*NUMBERS, "bool")
NARROWING = [
    ("float32", "float16"),
    ("float32", "bfloat16"),
    ("float64", "float32"),
    ("complex128", "complex64"),
    ("float64", "float16"),
    ("complex64", "float16"),
    ("complex128", "float32"),
    # TensorFlow rounds these, even with Truncate.
    ("float16", "bfloat16"),
    ("float64", "bfloat16"),
    ("complex64", "bfloat16"),
]


@suite("cast", grid(source=CASTABLE))
def to_every_dtype(case: Case, source: str) -> Outputs:
    """Values that every dtype has room for."""
    if source == "bool":
        x = case.draw.typical([19], source)
    else:
        x = case.draw.sprinkle(case.draw.uniform([19], source, 1, 120), [0])
    tensor = case.input(x)
    return [ops.Cast(x=tensor, DstT=target, name=target) for target in CASTABLE]


@suite("cast", grid(source=FLOATS))
def floats_truncate_toward_zero(case: Case, source: str) -> Outputs:
    sizes = np.array([0.25, 0.5, 0.75, 0.99, 1.5, 2.5, 3.5, 7.9, 100.5, 127])
    x = case.input([*sizes, *-sizes, -128], source)
    return [ops.Cast(x=x, DstT=target, name=target) for target in SIGNED]


@suite("cast", grid(source=["float32", "float64"], target=["int32", "uint32", "int64", "uint64"]))
def largest_floats_that_fit(case: Case, source: str, target: str) -> Outputs:
    limits = np.iinfo(target)
    below_top = np.nextafter(values.array(float(limits.max + 1), source), values.array(0, source))
    x = case.input([below_top, below_top / 2, float(limits.min), 16777216, 3], source)
    return ops.Cast(x=x, DstT=target)


@suite("cast", grid(source=INTEGERS))
def integers_wrap_or_round(case: Case, source: str) -> Outputs:
    x = case.input(np.concatenate([values.special(source), case.draw.wide([8], source)]))
    return [ops.Cast(x=x, DstT=target, name=target) for target in (*INTEGERS, *FLOATS, "bool")]


@suite("cast", grid(source=FLOATS))
def special_floats(case: Case, source: str) -> Outputs:
    x = case.input(values.special(source))
    return [ops.Cast(x=x, DstT=target, name=target) for target in (*FLOATS, *COMPLEX, "bool")]


@suite("cast", grid(pair=NARROWING, truncate=[False, True]))
def narrowing(case: Case, pair: tuple[str, str], truncate: bool) -> Outputs:
    """Values on, just under and just over the ties between neighbours in the narrow dtype."""
    source, target = pair
    steps = np.array([0.25, 0.49, 0.5, 0.51, 0.75, 0.99, 1.5, 2.5, 3.5])
    sizes = 1 + steps * float(dtypes.float_info(target).eps)
    x = np.concatenate([values.array([*sizes, *-sizes], source), case.draw.nonzero([17], source)])
    return ops.Cast(x=case.input(x), DstT=target, Truncate=truncate)


@suite("cast")
def float16_overflow(case: Case) -> Outputs:
    x = case.input([65504, 65519, 65520, 1e5, -65519, -65520], "float32")
    return ops.Cast(x=x, DstT="float16")


@suite("cast", grid(through=["float16", "bfloat16", "int32", "bool"]))
def round_trip(case: Case, through: str) -> Outputs:
    """A rewrite that cancels the two casts loses the rounding."""
    x = case.input(case.draw.normal([21], deviation=10))
    return ops.Cast(x=ops.Cast(x=x, DstT=through), DstT="float32")


@suite("cast", grid(shape=[[], [0, 3], [2, 1, 3, 1, 2, 3], [67]]))
def shapes(case: Case, shape: Shape) -> Outputs:
    return ops.Cast(x=case.input(case.draw.wide(shape, "uint8")), DstT="float32")


@suite("bitcast", grid(source=NUMBERS, shape=[[3]]), grid(source=["float32"], shape=[[], [0, 2]]))
def bitcast(case: Case, source: str, shape: Shape) -> Outputs:
    """To a dtype of each size. A wider one takes up the last axis, and a narrower one adds one."""
    size = dtypes.to_numpy(source).itemsize
    outputs = []
    for target in ("uint8", "float16", "int32", "float32", "int64", "complex128"):
        ratio = dtypes.to_numpy(target).itemsize // size
        full_shape = [*shape, ratio] if ratio > 1 else shape
        # Whichever of these bytes holds a float's exponent, the float is normal.
        safe_bytes = values.array([*range(0x30, 0x50), *range(0xB0, 0xD0)], "uint8")
        raw = case.draw.choice([*full_shape, size], safe_bytes)
        x = raw.view(dtypes.to_numpy(source)).reshape(full_shape)
        outputs.append(ops.Bitcast(input=case.input(x), type=target, name=target))
    return outputs


@suite("bitcast", forbidden("the last axis must hold one wider element", shape=[[], [3], [4, 2]]))
def wrong_last_axis(case: Case, shape: Shape) -> Outputs:
    return ops.Bitcast(input=case.random_input(shape, "uint8"), type="int32")
