"""Max and average pools. No window holds NaN, or only -Inf: TensorFlow leaves those open."""

import math
from typing import Any

import numpy as np

from generators import Case, Outputs, Shape, Tensor, call, dtypes, forbidden, grid, ops, suite
from generators.windows import Window, image_axes, operand, via_channels_last

PLANES = {
    "1x1_stride2": Window([3, 4], [1, 1], strides=[2, 2]),
    "2x2_stride2": Window([4, 6], [2, 2], "VALID", [2, 2]),
    "2x2_stride2_overhang": Window([5, 3], [2, 2], strides=[2, 2]),
    "2x2_stride2_leftover": Window([5, 7], [2, 2], "VALID", [2, 2]),
    "3x3": Window([4, 5], [3, 3]),
    "3x3_stride2_even": Window([6, 4], [3, 3], strides=[2, 2]),
    "3x3_stride2_odd": Window([5, 7], [3, 3], strides=[2, 2]),
    "3x2_strides_1x2": Window([4, 7], [3, 2], strides=[1, 2]),
    "1x4_strides_2x1": Window([3, 6], [1, 4], strides=[2, 1]),
    "2x2_stride3": Window([7, 5], [2, 2], strides=[3, 3]),
    "5x4": Window([6, 5], [5, 4]),
    "larger_than_image": Window([2, 3], [5, 7]),
    "global": Window([7, 5], [7, 5], "VALID"),
}
EXPLICIT = {
    "explicit": Window([4, 5], [3, 3], [(2, 0), (1, 2)], [2, 2]),
    "explicit_1_each": Window([4, 4], [3, 3], [(1, 1), (1, 1)], [2, 2]),
}
VOLUMES = {
    "2x2x2_stride2": Window([4, 2, 5], [2, 2, 2], "VALID", [2, 2, 2]),
    "3x3x3": Window([3, 2, 4], [3, 3, 3]),
    "uneven": Window([4, 3, 5], [3, 1, 2], strides=[2, 1, 3]),
    "global": Window([2, 3, 4], [2, 3, 4], "VALID"),
}
SMALL = {"2x3": Window([3, 3], [2, 3], strides=[2, 1])}
UNEVEN = {"3x2_strides_1x2": PLANES["3x2_strides_1x2"]}
CHANNELS = [1, 4, 7, 8, 9, 15, 16, 17, 33, 67]
MAX_POOL_DTYPES = ["float16", "bfloat16", "float64", *dtypes.SIGNED, "uint8", "uint16"]


def pool(op: str, x: Tensor, window: Window, nchw: bool = False, **more: Any) -> Any:
    return call(op, x, ksize=image_axes(1, window.size, 1, nchw), **window.attributes(nchw), **more)


def pool_in_layout(case: Case, op: str, x: Tensor, window: Window, nchw: bool) -> Tensor:
    y = pool(op, x, window, nchw)
    if nchw:
        case.equivalent(y, lambda: via_channels_last(x, nchw, lambda t: pool(op, t, window)))
    return y


@suite(
    "max_pool",
    grid(window=PLANES | EXPLICIT, negative=[True]),
    grid(window=SMALL, channels=CHANNELS),
    grid(window=UNEVEN | EXPLICIT, nchw=[True]),
    grid(window=SMALL, dtype=MAX_POOL_DTYPES, negative=[True]),
)
@suite(
    "max_pool3d",
    grid(window=VOLUMES, negative=[True]),
    grid(window={"uneven": VOLUMES["uneven"]}, nchw=[True]),
    grid(window={"uneven": VOLUMES["uneven"]}, dtype=["bfloat16"]),
)
def maximum(
    case: Case,
    window: Window,
    *,
    channels: int = 3,
    negative: bool = False,
    dtype: str = "float32",
    nchw: bool = False,
) -> Outputs:
    """Negative values show padding that is taken for zeros."""
    x = case.draw.distinct(image_axes(2, window.image, channels, nchw), dtype)
    op = "MaxPool" if len(window.image) == 2 else "MaxPool3D"
    return pool_in_layout(case, op, case.input(-x if negative else x), window, nchw)


@suite("max_pool")
def extremes(case: Case) -> Outputs:
    """A running maximum must start below every finite value."""
    x = -np.abs(case.draw.wide([1, 4, 5, 9], octaves=126))
    x[:, :2, :2, :3] = np.finfo("float32").min
    x = case.draw.sprinkle(x, [math.inf, -math.inf])
    return pool("MaxPool", case.input(x), Window([4, 5], [2, 2], "VALID"))


@suite("max_pool", grid(depth=[2, 3, 6]))
def over_channels(case: Case, depth: int) -> Outputs:
    x = case.input(case.draw.distinct([2, 2, 3, 6]))
    return ops.MaxPool(input=x, ksize=[1, 1, 1, depth], strides=[1, 1, 1, depth], padding="VALID")


@suite(
    "max_pool",
    grid(window=UNEVEN | {"2x2_stride2": PLANES["2x2_stride2"]}, fed=[False, True]),
)
def v2(case: Case, window: Window, fed: bool) -> Outputs:
    return ops.MaxPoolV2(
        input=case.input(-case.draw.distinct([2, *window.image, 5])),
        ksize=operand(case, np.array([1, *window.size, 1], "int32"), fed, "ksize"),
        strides=operand(case, np.array([1, *window.strides, 1], "int32"), fed, "strides"),
        padding=window.padding,
    )


@suite(
    "max_pool_with_argmax",
    grid(window=UNEVEN | SMALL, include_batch=[False, True], ties=[False, True]),
    grid(window={"global": PLANES["global"]}, index=["int32"]),
    grid(window=SMALL, dtype=[*MAX_POOL_DTYPES, "uint32", "uint64"]),
)
def max_pool_with_argmax(
    case: Case,
    window: Window,
    *,
    include_batch: bool = False,
    ties: bool = False,
    index: str = "int64",
    dtype: str = "float32",
) -> Outputs:
    shape = [2, *window.image, 3]
    x = case.draw.distinct(shape, dtype)
    images = case.input(-(x % 2 + 1) if ties else x)
    options: dict[str, Any] = {"include_batch_in_index": include_batch, "Targmax": index}
    return list(pool("MaxPoolWithArgmax", images, window, **options))


@suite(
    "avg_pool",
    grid(window=PLANES),
    grid(window=SMALL, channels=CHANNELS),
    grid(window={"global": Window([3, 3], [3, 3], "VALID")}, channels=[8, 19, 67]),
    grid(window=UNEVEN | SMALL, nchw=[True]),
    grid(window=SMALL, dtype=["float16", "bfloat16", "float64"]),
)
@suite(
    "avg_pool3d",
    grid(window=VOLUMES),
    grid(window={"uneven": VOLUMES["uneven"]}, nchw=[True]),
    grid(window={"uneven": VOLUMES["uneven"]}, dtype=["bfloat16"]),
)
def average(
    case: Case, window: Window, channels: int = 3, dtype: str = "float32", nchw: bool = False
) -> Outputs:
    """A mean far from zero shows padding that is counted."""
    x = case.draw.normal(image_axes(2, window.image, channels, nchw), dtype, mean=3)
    op = "AvgPool" if len(window.image) == 2 else "AvgPool3D"
    return pool_in_layout(case, op, case.input(x), window, nchw)


@suite("avg_pool")
def infinity(case: Case) -> Outputs:
    """A sliding sum that subtracts what leaves the window would spread NaN from here."""
    x = case.draw.normal([1, 4, 7, 2])
    x[0, 1, 1, 0] = math.inf
    return pool("AvgPool", case.input(x), Window([4, 7], [2, 3]))


MISTAKES: dict[str, dict[str, Any]] = {
    "input_of_rank_3": {"image": [4, 4, 2]},
    "zero_stride": {"strides": [1, 0, 1, 1]},
    "zero_size": {"ksize": [1, 0, 2, 1]},
    "window_too_large": {"ksize": [1, 7, 2, 1]},
}
MISFIT = "the shape and attributes do not describe a pool"


@suite("max_pool", forbidden(MISFIT, op=["MaxPool"], mistake=MISTAKES))
@suite("avg_pool", forbidden(MISFIT, op=["AvgPool"], mistake=MISTAKES))
def invalid(case: Case, op: str, mistake: dict[str, Any]) -> Outputs:
    attributes = {"ksize": [1, 2, 2, 1], "strides": [1, 1, 1, 1], "padding": "VALID", **mistake}
    shape: Shape = attributes.pop("image", [1, 4, 4, 2])
    return call(op, case.input(np.ones(shape, "float32")), **attributes)
