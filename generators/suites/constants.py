"""Const, in every way that a TensorProto can hold its values."""

import numpy as np
import tensorflow as tf

from generators import Array, Case, Outputs, Shape, Tensor, dtypes, grid, ops, suite, values

# The repeated field of each dtype. The other integers share int_val.
FIELDS = {
    "float16": "half_val",
    "bfloat16": "half_val",
    "float32": "float_val",
    "float64": "double_val",
    "int64": "int64_val",
    "uint32": "uint32_val",
    "uint64": "uint64_val",
    "complex64": "scomplex_val",
    "complex128": "dcomplex_val",
    "bool": "bool_val",
    "string": "string_val",
}


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([128 + number % 128]) + varint(number // 128)


def encoded(elements: Array, shape: Shape, dtype: str, packed: bool = False) -> Tensor:
    """A Const that lists `elements`, which may be fewer than `shape` holds."""
    proto = tf.make_tensor_proto(values.array([], dtype))
    proto.tensor_shape.CopyFrom(tf.TensorShape(shape).as_proto())
    if packed and dtype == "string":
        proto.tensor_content = b"".join([*(varint(len(e)) for e in elements), *elements])
    elif packed:
        proto.tensor_content = elements.tobytes()
    else:
        if dtype in dtypes.HALVES:
            elements = elements.view(np.uint16)
        elif dtype in dtypes.COMPLEX:
            elements = elements.view(dtypes.part_of(dtype))
        getattr(proto, FIELDS.get(dtype, "int_val")).extend(elements.tolist())
    return ops.Const(value=proto, dtype=dtype)


@suite("const", grid(dtype=dtypes.ALL, form=["binary", "text"]))
def listed(case: Case, dtype: str, form: str) -> Outputs:
    """Every element, in the dtype's own field and as raw bytes."""
    if form == "text":
        case.store_as_text()
    special = values.special(dtype)
    return [encoded(special, special.shape, dtype, packed) for packed in (False, True)]


@suite("const")
def long_packed_strings(case: Case) -> Outputs:
    """A length of 128 or more takes two bytes."""
    strings = values.array([b"a" * 127, b"", b"b" * 128, b"c" * 300], "string")
    return encoded(strings, [2, 2], "string", packed=True)


@suite("const", grid(dtype=dtypes.ALL))
def abbreviated(case: Case, dtype: str) -> Outputs:
    """The last element listed fills the rest, and zero does if there is none."""
    elements = case.draw.distinct([2], dtype)
    return [encoded(elements[:count], [2, 3], dtype) for count in (0, 1, 2)]


@suite("const", grid(dtype=["float32", "int64", "string"], shape=[[], [0], [2, 0, 3], [1] * 8]))
def shapes(case: Case, dtype: str, shape: Shape) -> Outputs:
    return encoded(case.draw.distinct(shape, dtype).ravel(), shape, dtype)


@suite("const", grid(dtype=["int32", "float32", "float64"]))
def beside_a_computed_output(case: Case, dtype: str) -> Outputs:
    constant = case.constant(case.draw.nonzero([2, 3], dtype))
    return [constant, ops.Mul(x=case.random_input([2, 3], dtype), y=constant)]


@suite("const", grid(dtype=["int32", "float32", "float64"]))
def folded_output(case: Case, dtype: str) -> Outputs:
    a, b = (case.constant(case.draw.nonzero(shape, dtype)) for shape in ([2, 3], [3]))
    return ops.Sub(x=ops.Square(x=a), y=b)
