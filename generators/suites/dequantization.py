"""Dequantize, of weights in quantized constants and of fed integers."""

import numpy as np
import tensorflow as tf

from generators import Array, Case, Outputs, Shape, Tensor, forbidden, grid, ops, refused, suite

STORED_AS = {
    "quint8": "uint8",
    "qint8": "int8",
    "quint16": "uint16",
    "qint16": "int16",
    "qint32": "int32",
}
MODES = ["MIN_COMBINED", "MIN_FIRST", "SCALED"]
# Where a range is symmetric, MIN_FIRST has to round a tie.
RANGES = {
    "lopsided": (-1.3, 2.1),
    "mostly_negative": (-6.0, 0.7),
    "symmetric": (-1.0, 1.0),
    "inexact_symmetric": (-0.3, 0.3),
    "positive": (0.9, 6.0),
    "from_zero": (0.0, 6.0),
    "one_point": (1.5, 1.5),
}


def integers(case: Case, shape: Shape, dtype: str) -> Array:
    """They start with both ends of the range."""
    limits = np.iinfo(STORED_AS[dtype])
    # In mode SCALED, TensorFlow overflows on an int32 that rounds up to 2^31.
    top = min(limits.max, 2**31 - 128)
    drawn = case.draw.uniform(shape, "float64", limits.min, top).astype(limits.dtype)
    ends = [limits.min, top, 0][: drawn.size]
    drawn.reshape(-1)[: len(ends)] = ends
    return drawn


def quantized(case: Case, shape: Shape, dtype: str, form: str = "fed") -> Tensor:
    stored = integers(case, shape, dtype)
    if form == "fed":
        return ops.Bitcast(input=case.input(stored), type=dtype)
    if form == "cast":
        return ops.Cast(x=case.input(stored), DstT=dtype)
    proto = tf.make_tensor_proto([], dtype)
    proto.tensor_shape.CopyFrom(tf.TensorShape(shape).as_proto())
    if form == "packed":
        proto.tensor_content = stored.tobytes()
    else:
        proto.int_val.extend(stored.ravel().tolist())
    return ops.Const(value=proto, dtype=dtype)


@suite(
    "dequantize",
    grid(dtype=STORED_AS.keys(), mode=MODES, form=["fed"]),
    grid(dtype=STORED_AS.keys(), mode=["MIN_COMBINED"], form=["packed", "listed", "cast"]),
    grid(dtype=["qint8", "quint8", "qint16"], mode=["SCALED"], form=["fed"], narrow=[True]),
    grid(dtype=["quint8"], mode=["MIN_FIRST"], form=["fed"], shape=[[], [0, 3], [2, 3, 5]]),
    grid(dtype=["quint8", "qint16"], mode=["MIN_COMBINED"], form=["fed"], result=["bfloat16"]),
    refused("it gives only float32", dtype="quint8", mode="SCALED", form="fed", result="bfloat16"),
)
def dequantize(
    case: Case,
    dtype: str,
    mode: str,
    form: str,
    shape: Shape = (19,),
    narrow: bool = False,
    result: str = "float32",
) -> Outputs:
    x = quantized(case, shape, dtype, form)
    return [
        ops.Dequantize(
            input=x,
            min_range=low,
            max_range=high,
            mode=mode,
            narrow_range=narrow,
            dtype=result,
            name=name,
        )
        for name, (low, high) in RANGES.items()
    ]


@suite(
    "dequantize",
    grid(dtype=["quint8", "qint8"], mode=["MIN_COMBINED", "SCALED"], axis=[0, 1, 2]),
    grid(dtype=["qint8"], mode=["SCALED"], axis=[1], form=["packed"]),
    forbidden("the ranges do not fit the axis", dtype=["qint8"], axis=[0, 3], count=[4]),
)
def per_channel(
    case: Case, dtype: str, axis: int, mode: str = "SCALED", form: str = "fed", count: int = 0
) -> Outputs:
    shape = [2, 3, 5]
    ranges = [count or shape[axis]]
    return ops.Dequantize(
        input=quantized(case, shape, dtype, form),
        min_range=case.input(case.draw.uniform(ranges, "float32", -4, -0.5), name="min"),
        max_range=case.input(case.draw.uniform(ranges, "float32", 0.5, 4), name="max"),
        mode=mode,
        axis=axis,
    )


@suite("dequantize", grid(mode=MODES, text=[False, True]))
def weights(case: Case, mode: str, text: bool) -> Outputs:
    """As a frozen graph holds them, behind an Identity."""
    if text:
        case.store_as_text()
    stored = ops.Identity(input=quantized(case, [9, 17], "quint8", "packed"))
    w = ops.Dequantize(input=stored, min_range=-0.8, max_range=0.9, mode=mode)
    return ops.MatMul(a=case.random_input([3, 9]), b=w)


@suite("dequantize")
def embedding(case: Case) -> Outputs:
    """The rows are picked and moved while they are still quantized."""
    table, ids = quantized(case, [7, 6], "quint8", "packed"), case.input([5, 0, 5], "int32")
    rows = ops.Reshape(tensor=ops.GatherV2(params=table, indices=ids, axis=0), shape=[-1])
    return [
        ops.Dequantize(input=rows, min_range=-2.0, max_range=1.0),
        ops.Cast(x=rows, DstT="float32"),
        ops.Bitcast(input=rows, type="int8"),
    ]
