"""Single ops at the sizes that real networks give them. Images are square, at batch 1."""

import math
from typing import Any

from generators import Case, Outputs, Shape, Tensor, call, ops, table
from generators.grids import Grid
from generators.registry import Builder, Recipe

SUITE = "kernels"


def _image(case: Case, size: int, channels: int) -> Tensor:
    return case.random_input([1, size, size, channels])


def _weights(case: Case, shape: Shape, terms: int) -> Tensor:
    return case.constant(case.draw.normal(shape, deviation=1 / math.sqrt(terms)))


def _window(stride: int) -> dict[str, Any]:
    return {"strides": [1, stride, stride, 1], "padding": "SAME"}


def conv(case: Case, window: int, stride: int, size: int, channels: Shape) -> Outputs:
    weights = _weights(case, [window, window, *channels], window**2 * channels[0])
    return ops.Conv2D(input=_image(case, size, channels[0]), filter=weights, **_window(stride))


def transposed_conv(case: Case, window: int, stride: int, size: int, channels: Shape) -> Outputs:
    inputs, outputs = channels
    return ops.Conv2DBackpropInput(
        input_sizes=[1, size * stride, size * stride, outputs],
        filter=_weights(case, [window, window, outputs, inputs], inputs),
        out_backprop=_image(case, size, inputs),
        **_window(stride),
    )


def depthwise(case: Case, window: int, stride: int, size: int, channels: int) -> Outputs:
    weights = _weights(case, [window, window, channels, 1], window**2)
    x = _image(case, size, channels)
    return ops.DepthwiseConv2dNative(input=x, filter=weights, **_window(stride))


def matmul(case: Case, m: int, k: int, n: int) -> Outputs:
    return ops.MatMul(a=case.random_input([m, k]), b=_weights(case, [k, n], k))


def batch_matmul(case: Case, batch: int, m: int, k: int, n: int) -> Outputs:
    return ops.BatchMatMulV2(x=case.random_input([batch, m, k]), y=case.random_input([batch, k, n]))


def pool(case: Case, op: str, window: int, stride: int, size: int, channels: int) -> Outputs:
    return call(op, _image(case, size, channels), ksize=[1, window, window, 1], **_window(stride))


def reduce(case: Case, op: str, shape: Shape, axes: Shape) -> Outputs:
    return call(op, case.random_input(shape), case.constant(axes, "int32"))


def transpose(case: Case, shape: Shape, order: Shape) -> Outputs:
    return ops.Transpose(x=case.random_input(shape), perm=case.constant(order, "int32"))


def resize(case: Case, op: str, size: int, channels: int) -> Outputs:
    doubled = case.constant([2 * size, 2 * size], "int32")
    return call(op, _image(case, size, channels), doubled, half_pixel_centers=True)


def concat(case: Case, size: int, channels: Shape) -> Outputs:
    return ops.ConcatV2(values=[_image(case, size, count) for count in channels], axis=3)


def unary(case: Case, op: str, shape: Shape) -> Outputs:
    return call(op, case.random_input(shape))


def binary(case: Case, op: str, x: Shape, y: Shape) -> Outputs:
    return call(op, case.random_input(x), case.random_input(y))


_POINTS: dict[Builder, Grid] = {
    conv: table(
        "window stride size channels",
        (1, 1, 56, [24, 144]),
        (1, 1, 56, [64, 256]),
        (1, 1, 14, [512, 512]),
        (1, 1, 7, [960, 160]),
        (1, 2, 28, [256, 512]),
        (3, 1, 56, [64, 64]),
        (3, 1, 14, [256, 256]),
        (3, 2, 56, [64, 128]),
        (3, 2, 224, [3, 32]),
        (7, 2, 224, [3, 64]),
    ),
    transposed_conv: table(
        "window stride size channels",
        (2, 2, 32, [128, 64]),
        (4, 2, 32, [64, 32]),
    ),
    depthwise: table(
        "window stride size channels",
        (3, 1, 112, 32),
        (3, 1, 14, 512),
        (3, 2, 56, 144),
        (5, 1, 14, 672),
        (5, 2, 56, 72),
    ),
    matmul: table(
        "m k n",
        (1, 1280, 1000),
        (128, 384, 1536),
        (256, 256, 256),
        (1024, 1024, 1024),
    ),
    batch_matmul: table("batch m k n", (12, 128, 32, 128)),
    pool: table(
        "op window stride size channels",
        ("MaxPool", 3, 2, 112, 64),
        ("MaxPool", 2, 2, 56, 128),
        ("AvgPool", 3, 1, 28, 192),
    ),
    reduce: table(
        "op shape axes",
        ("Mean", [1, 56, 56, 96], [1, 2]),
        ("Sum", [512, 768], [1]),
        ("Max", [512, 768], [0]),
    ),
    transpose: table(
        "shape order",
        ([1, 56, 56, 64], [0, 3, 1, 2]),
        ([4, 128, 12, 32], [0, 2, 1, 3]),
    ),
    resize: table(
        "op size channels",
        ("ResizeBilinear", 32, 64),
        ("ResizeNearestNeighbor", 32, 64),
    ),
    concat: table("size channels", (56, [64, 32])),
    unary: table(
        "op shape",
        ("Softmax", [12, 128, 128]),
        ("Sigmoid", [1, 56, 56, 96]),
        ("Tanh", [128, 1536]),
        ("Erf", [128, 1536]),
    ),
    binary: table(
        "op x y",
        ("AddV2", [1, 56, 56, 64], [1, 56, 56, 64]),
        ("Mul", [1, 28, 28, 240], [1, 1, 1, 240]),
    ),
}


def recipes() -> list[Recipe]:
    return [
        Recipe(SUITE, builder, point) for builder, points in _POINTS.items() for point in points
    ]
