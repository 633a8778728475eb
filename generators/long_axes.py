"""Thin shapes with one axis that crosses the tiles of 32, 64, 128 and 256 that kernels work in."""

from dataclasses import dataclass

import numpy as np

from generators.values import Array, Draw, Shape

LONG = 261
# Each side of each tile's edge, and the end of the tail.
EDGES = (31, 32, 63, 64, 127, 128, 255, 256, LONG - 1)


@dataclass(frozen=True)
class Layer:
    """A convolution's or a pool's sizes. Only a convolution has `filters`."""

    image: Shape
    size: Shape
    padding: str = "SAME"
    stride: int = 1
    batch: int = 1
    channels: int = 2
    filters: int = 2

    @property
    def strides(self) -> Shape:
        return [self.stride] * len(self.image)

    @property
    def input_shape(self) -> Shape:
        return [self.batch, *self.image, self.channels]


def _each_axis(rank: int) -> dict[str, Layer]:
    def along(axis: int, length: int, others: int) -> Shape:
        return [length if i == axis else others for i in range(rank)]

    across = 2 if rank == 2 else 1
    layers = {
        "images": Layer(along(rank - 1, 2, 1), [2] * rank, batch=LONG),
        "channels": Layer(along(rank - 1, 3, 1), along(rank - 1, 2, 1), channels=LONG),
    }
    for axis, name in enumerate(["planes", "rows", "columns"][-rank:]):
        layers[name] = Layer(along(axis, LONG, across), [3] * rank)
        layers[f"window_{name}"] = Layer(
            along(axis, LONG + 1, 1), along(axis, LONG, 1), "VALID", channels=len(EDGES)
        )
    return layers


def _with_vectors() -> dict[str, Layer]:
    layers = {}
    for side, stride in ((1, 1), (3, 1), (3, 2), (5, 1)):
        name, size = f"{side}x{side}_stride{stride}", [side, side]
        for length, height, channels in ((35, 2, 17), (131, 1, 16), (LONG, 1, 8)):
            layers[f"{name}_{length}_columns"] = Layer(
                [height, length * stride], size, stride=stride, channels=channels, filters=channels
            )
        layers[f"{name}_67_rows"] = Layer([67 * stride, 2], size, stride=stride, channels=8)
        layers[f"{name}_131_channels"] = Layer([2, 3], size, stride=stride, channels=131)
    return layers


PLANES = _each_axis(2) | {"strided_columns": Layer([2, 2 * LONG], [2, 3], stride=2, channels=1)}
VOLUMES = _each_axis(3)
FILTERS = {"filters": Layer([2, 2], [2, 2], filters=LONG)}
VOLUME_FILTERS = {"filters": Layer([1, 2, 2], [1, 2, 1], filters=LONG)}
# The windows that have kernels of their own, with enough channels to fill a vector.
VECTOR_PLANES = _with_vectors()

# The images' shape and their new size. The ratios are exact in any float.
RESIZES = {
    "images": ([LONG, 1, 2, 1], [1, 4]),
    "rows": ([1, 131, 2, 2], [262, 2]),
    "columns": ([1, 2, 131, 2], [2, 262]),
    "halved_columns": ([1, 2, 2 * LONG, 2], [1, LONG]),
    "channels": ([1, 1, 2, LONG], [1, 4]),
}

# Rows, depth and columns. A single row or column often has a kernel of its own.
PRODUCTS = [[LONG, 3, 5], [5, LONG, 3], [3, 5, LONG]]
VECTOR_PRODUCTS = [
    *([1, LONG, 17], [1, 9, LONG], [LONG, 9, 1]),
    *([131, 8, 17], [7, 131, 17], [7, 8, 131]),
    [35, 67, 35],
]

# A matrix and the axis to reduce: long terms and long results, along rows and across them.
REDUCTIONS = {
    "terms_in_a_row": ([len(EDGES) + 1, LONG], 1),
    "terms_in_a_column": ([LONG, len(EDGES) + 1], 0),
    "rows": ([LONG, 3], 1),
    "columns": ([3, LONG], 0),
}
# Images whose rows and columns are reduced.
GLOBAL_POOLS = {
    "images": [LONG, 2, 1, 3],
    "rows": [1, LONG, 1, len(EDGES)],
    "columns": [1, 1, LONG, len(EDGES)],
    "channels": [1, 2, 2, LONG],
}


def reductions_along(axis: int) -> dict[str, tuple[list[int], int]]:
    return {name: form for name, form in REDUCTIONS.items() if form[1] == axis}


def coarse(draw: Draw, shape: Shape) -> Array:
    """Terms that all matter, of so few bits that their sums compress too. Products stay near 1."""
    sizes = np.array([0.5, 0.75, 1.25, 2], "float32")
    return draw.choice(shape, np.concatenate([sizes, -sizes]))


def peaked(draw: Draw, shape: Shape, axis: int) -> Array:
    """`coarse` values with a peak of 3 to 6 in each line along `axis`, unlike that of the next.

    Only a peak counts in a maximum, so long lines have theirs at EDGES, and any further lines none.
    """
    x = coarse(draw, shape)
    lines = np.moveaxis(x, axis, -1)
    for number, line in enumerate(np.ndindex(lines.shape[:-1])):
        if shape[axis] < LONG:
            lines[line][number % shape[axis]] = 3 + number % 4
        elif number < len(EDGES):
            lines[line][EDGES[number]] = 5 + number % 2
    return x


def reduced_values(draw: Draw, op: str, shape: Shape, axis: int) -> Array:
    """`peaked` values for the reduction `op` of either format, in which each peak decides."""
    x, name = peaked(draw, shape, axis), op.lower()
    if name.endswith(("any", "all")):
        return np.asarray((x > 4) == name.endswith("any"))
    return -x if name.endswith("min") else x


def pooled_values(draw: Draw, layer: Layer) -> Array:
    if LONG in layer.size:
        return peaked(draw, layer.input_shape, 1 + list(layer.size).index(LONG))
    # A sawtooth that rises at each tile's edge, so that a maximum changes there.
    places = np.indices(layer.input_shape)[np.argmax(layer.input_shape)]
    noise = draw.uniform(layer.input_shape, "int32", 0, 3)
    return np.asarray((places + 3) % 8 - 4 + noise / 4, "float32")
