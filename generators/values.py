"""Input makers. Each is aimed at a kind of fault that real ports have."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from generators import dtypes

Array = npt.NDArray[Any]
Shape = Sequence[int]

# Lengths below, at and above vectors of 4, 8 and 16 lanes, and one past a loop unrolled to 64.
TAIL_SIZES = (1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 67)

_WORDS = (b"", b"a", b"assay", b"two words", b"\x00inner", b'"<&>\n', "naïve".encode(), b"\xff\xfe")


def array(values: Any, dtype: str) -> Array:
    """`values`, a scalar or nested lists, as an array of `dtype`."""
    return np.array(values, dtype=dtypes.to_numpy(dtype))


def special(dtype: str) -> Array:
    """The edges of `dtype`, as a vector: zeros, ones, extremes, infinities and NaN.

    Denormals are left out, since a backend may flush them.
    """
    if dtype in dtypes.FLOATS:
        info = dtypes.float_info(dtype)
        sizes = [0.0, float(info.tiny), 0.5, 1.0, 2.0, float(info.max), math.inf]
        return array([*sizes, *(-size for size in sizes), math.nan], dtype)
    if dtype in dtypes.INTEGERS:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        middle = [low + 1, -2, -1] if low < 0 else [high // 2, high // 2 + 1]
        return array([0, 1, 2, high - 1, high, *middle, *([low] if low else [])], dtype)
    if dtype in dtypes.COMPLEX:
        return array([0, 1, -1, 1j, -1j, 1 + 1j, -2 + 0.5j, -0.5 - 2j], dtype)
    return array({"bool": [False, True], "string": _WORDS}[dtype], dtype)


class Draw:
    """Random arrays from one seeded stream. Complex dtypes draw their two parts separately."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def typical(self, shape: Shape, dtype: str = "float32") -> Array:
        """Ordinary values of any dtype: standard normal floats, and integers up to 9 in size."""
        if dtype in ("bool", "string"):
            return self.choice(shape, special(dtype))
        if dtype in dtypes.INTEGERS:
            return self.uniform(shape, dtype, -9 if dtype in dtypes.SIGNED else 0, 9)
        return self.normal(shape, dtype)

    def normal(
        self, shape: Shape, dtype: str = "float32", mean: float = 0, deviation: float = 1
    ) -> Array:
        """Normally distributed floats. A large `mean` shows cancellation and a skipped max."""
        real, imaginary = self.rng.normal(mean, deviation, (2, *shape))
        return _from_parts(real, imaginary, dtype)

    def uniform(self, shape: Shape, dtype: str, low: float, high: float) -> Array:
        """Numbers from `low` to `high`, both included."""
        if dtype in dtypes.INTEGERS:
            numpy_dtype = dtypes.to_numpy(dtype)
            return np.asarray(self.rng.integers(int(low), int(high), shape, numpy_dtype, True))
        real, imaginary = self.rng.uniform(low, high, (2, *shape))
        return _from_parts(real, imaginary, dtype)

    def nonzero(self, shape: Shape, dtype: str = "float32") -> Array:
        """Numbers of either sign that stay clear of zero: divisors, and terms that all matter."""
        if dtype in dtypes.INTEGERS:
            sizes = self.rng.integers(1, 9, shape, endpoint=True)
            return array(sizes * self._signs(shape) if dtype in dtypes.SIGNED else sizes, dtype)
        real, imaginary = self.rng.uniform(0.5, 2, (2, *shape)) * self._signs((2, *shape))
        return _from_parts(real, imaginary, dtype)

    def wide(self, shape: Shape, dtype: str = "float32", octaves: int | None = None) -> Array:
        """Integers from the whole range, or floats of either sign from 2^-octaves to 2^octaves.

        The default is nearly half of the exponent range, so that a product of two stays normal.
        """
        if dtype in dtypes.INTEGERS:
            return self.uniform(shape, dtype, np.iinfo(dtype).min, np.iinfo(dtype).max)
        octaves = octaves or dtypes.float_info(dtype).maxexp // 2 - 1
        both = (2, *shape)
        sizes = np.ldexp(self.rng.uniform(1, 2, both), self.rng.integers(-octaves, octaves, both))
        real, imaginary = sizes * self._signs(both)
        return _from_parts(real, imaginary, dtype)

    def distinct(self, shape: Shape, dtype: str = "float32") -> Array:
        """1, 2, 3, ... shuffled, so that a misplaced element shows and nothing ties.

        Values repeat only where the dtype has too few. They compress well, too.
        """
        count = math.prod(shape)
        limit = {"bool": 2, "int8": 127, "uint8": 255, "bfloat16": 256, "float16": 2048}
        numbers = self.rng.permutation(count) % limit.get(dtype, count + 1) + 1
        if dtype == "string":
            return array([b"s%d" % number for number in numbers], dtype).reshape(shape)
        if dtype == "bool":
            return array(numbers == 1, dtype).reshape(shape)
        return _from_parts(numbers, -numbers - 0.5, dtype).reshape(shape)

    def choice(self, shape: Shape, values: Array) -> Array:
        """Elements of the vector `values`, with repeats, so that ties are common."""
        return values[self.rng.integers(len(values), size=math.prod(shape))].reshape(shape)

    def sprinkle(self, base: Array, values: npt.ArrayLike) -> Array:
        """A copy of `base` with each of `values`, such as NaN or Inf, at a place of its own."""
        extras = np.asarray(values, dtype=base.dtype).ravel()
        result = base.copy()
        result.flat[self.rng.choice(base.size, extras.size, replace=False)] = extras
        return result

    def _signs(self, shape: Shape) -> Array:
        return np.asarray(self.rng.choice([-1, 1], tuple(shape)))


def _from_parts(real: Array, imaginary: Array, dtype: str) -> Array:
    return np.asarray(real + 1j * imaginary if dtype in dtypes.COMPLEX else real).astype(
        dtypes.to_numpy(dtype)
    )
