"""Dtypes by name, in the groups that TensorFlow's kernels are registered for."""

from typing import Any

import ml_dtypes
import numpy as np

HALVES = ("float16", "bfloat16")
FLOATS = (*HALVES, "float32", "float64")
SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
INTEGERS = (*SIGNED, *UNSIGNED)
INDICES = ("int32", "int64")
COMPLEX = ("complex64", "complex128")
REALS = (*FLOATS, *INTEGERS)
NUMBERS = (*REALS, *COMPLEX)
ALL = (*NUMBERS, "bool", "string")


def to_numpy(dtype: str) -> np.dtype[Any]:
    """The NumPy dtype that holds `dtype`. Strings are objects of type `bytes`."""
    return np.dtype({"bfloat16": ml_dtypes.bfloat16, "string": object}.get(dtype, dtype))


def float_info(dtype: str) -> "np.finfo[Any]":
    """The limits of a float dtype, or of a complex dtype's parts."""
    return ml_dtypes.finfo(to_numpy(dtype))  # type: ignore[no-untyped-call]


def part_of(dtype: str) -> str:
    """The dtype of a complex number's real and imaginary parts."""
    return {"complex64": "float32", "complex128": "float64"}[dtype]
