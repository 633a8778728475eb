"""Convolutions: plain, grouped, depthwise, three-dimensional and transposed."""

from typing import Any

import numpy as np
import tensorflow as tf

from generators import Case, Outputs, Shape, Tensor, call, forbidden, grid, ops, suite
from generators.windows import Window, factors, image_axes, operand, via_channels_last

# Strides are equal on both axes, as the depthwise op demands.
SQUARE_STRIDES = {
    "1x1": Window([3, 5], [1, 1]),
    "1x1_stride2": Window([5, 4], [1, 1], strides=[2, 2]),
    "1x1_padded": Window([2, 3], [1, 1], [(1, 0), (0, 2)]),
    "3x3": Window([4, 5], [3, 3]),
    "3x3_valid": Window([5, 6], [3, 3], "VALID"),
    "3x3_stride2_even": Window([6, 4], [3, 3], strides=[2, 2]),
    "3x3_stride2_odd": Window([5, 7], [3, 3], strides=[2, 2]),
    "3x3_stride2_valid": Window([6, 7], [3, 3], "VALID", [2, 2]),
    "3x3_on_one_pixel": Window([1, 1], [3, 3]),
    "3x1_stride2": Window([6, 5], [3, 1], strides=[2, 2]),
    "1x4": Window([2, 7], [1, 4]),
    "2x2_stride3": Window([7, 5], [2, 2], strides=[3, 3]),
    "4x2": Window([5, 3], [4, 2]),
    "5x5": Window([4, 6], [5, 5]),
    "5x5_stride2": Window([6, 7], [5, 5], strides=[2, 2]),
    "as_large_as_input": Window([3, 4], [3, 4], "VALID"),
    "explicit": Window([4, 5], [3, 2], [(2, 0), (1, 3)], [2, 2]),
    "dilated": Window([5, 6], [3, 3], dilations=[2, 2]),
    "dilated_unequally": Window([7, 6], [2, 3], "VALID", dilations=[3, 2]),
    "dilated_past_image": Window([3, 4], [3, 2], dilations=[4, 3]),
    "dilated_stride2": Window([7, 6], [3, 2], strides=[2, 2], dilations=[2, 3]),
}
PLANES = SQUARE_STRIDES | {
    "strides_2x1": Window([5, 4], [2, 3], strides=[2, 1]),
    "strides_1x3": Window([4, 8], [3, 3], "VALID", [1, 3]),
    "7x7_stride2": Window([8, 7], [7, 7], strides=[2, 2]),
}
VOLUMES = {
    "1x1x1": Window([2, 2, 3], [1, 1, 1]),
    "3x3x3": Window([3, 2, 4], [3, 3, 3]),
    "2x3x1_valid": Window([3, 4, 2], [2, 3, 1], "VALID"),
    "strided": Window([4, 3, 5], [3, 2, 2], strides=[2, 1, 3]),
    "strided_valid": Window([3, 5, 4], [1, 2, 3], "VALID", [1, 2, 2]),
    "dilated": Window([4, 3, 5], [2, 2, 2], dilations=[2, 1, 3]),
}
# Few enough terms for half precision to tell right from wrong.
SHORT = Window([3, 4], [2, 2])
SHORT_VOLUME = Window([2, 3, 2], [2, 2, 1])
SMALL = {"1x1": Window([1, 5], [1, 1]), "3x3": Window([2, 3], [3, 3])}
OTHER_FLOATS = ["float16", "bfloat16", "float64"]
DEPTHWISE = "DepthwiseConv2dNative"


def some(*names: str) -> dict[str, Window]:
    return {name: PLANES[name] for name in names}


LAYOUT_PLANES = some("1x1", "3x3_stride2_even", "explicit", "dilated_unequally")
# Windows that overlap, leave gaps, or leave the last pixels out.
OVERLAPS = (
    "3x3",
    "3x3_stride2_odd",
    "3x3_stride2_valid",
    "2x2_stride3",
    "4x2",
    "5x5_stride2",
    "strides_1x3",
)


def convolve(
    case: Case, op: str, window: Window, shapes: tuple[int, int, Shape], **options: Any
) -> Tensor:
    """`shapes` is the batch, the input's channels, and the filter's last two sizes."""
    batch, channels, filter_channels = shapes
    dtype, nchw = options.get("dtype", "float32"), options.get("nchw", False)
    x = case.input(factors(case, image_axes(batch, window.image, channels, nchw), dtype))
    weights = factors(case, [*window.size, *filter_channels], dtype)
    y = call(op, x, operand(case, weights, options.get("fed", False)), **window.attributes(nchw))
    if not nchw and (op == "Conv2D" or not window.dilations):
        return y

    def plain(images: Tensor) -> Tensor:
        spread, attributes = window.undilated(weights)
        return call(op, images, spread, **attributes)

    return case.equivalent(y, lambda: via_channels_last(x, nchw, plain))


@suite(
    "conv2d",
    grid(window=PLANES),
    grid(window=LAYOUT_PLANES | some("3x3", "as_large_as_input"), fed=[True]),
    grid(window=LAYOUT_PLANES | some("strides_2x1"), nchw=[True]),
    grid(window=SMALL, outputs=[1, 4, 7, 8, 9, 15, 16, 17, 24, 33, 48, 67], batch=[1]),
    grid(window=SMALL, inputs=[1, 4, 5, 8, 17, 33]),
    grid(window=SMALL, inputs=[130], outputs=[19]),
    grid(window=some("3x3", "3x3_stride2_odd"), inputs=[16], outputs=[32], batch=[1]),
    grid(window={f"3x3_width{n}": Window([2, n], [3, 3]) for n in (1, 2, 7, 13, 29)}, batch=[3]),
    grid(window={"3x3_large": Window([13, 14], [3, 3])}, inputs=[8], outputs=[8], batch=[1]),
    grid(window={"2x2": SHORT}, dtype=[*OTHER_FLOATS, "int32"], inputs=[2]),
    grid(window=some("3x3"), batch=[0]),
)
def conv2d(
    case: Case, window: Window, batch: int = 2, inputs: int = 3, outputs: int = 5, **options: Any
) -> Outputs:
    return convolve(case, "Conv2D", window, (batch, inputs, [inputs, outputs]), **options)


@suite(
    "conv2d",
    grid(
        window=some("1x1", "3x3_stride2_even"),
        groups=[[2, 3, 2], [3, 2, 1], [2, 1, 9], [5, 1, 1], [4, 1, 2], [2, 8, 17]],
    ),
    grid(window=some("dilated_unequally", "explicit"), groups=[[3, 2, 2]], fed=[True]),
    grid(window=some("3x3"), groups=[[2, 2, 3]], nchw=[True]),
)
def grouped(case: Case, window: Window, groups: Shape, **options: Any) -> Outputs:
    """`groups` is their count, and the input and output channels of each."""
    count, inputs, outputs = groups
    shapes = (2, count * inputs, [inputs, count * outputs])
    return convolve(case, "Conv2D", window, shapes, **options)


@suite(
    "depthwise_conv2d",
    grid(window=SQUARE_STRIDES, channels=[5]),
    grid(window=LAYOUT_PLANES | some("3x3", "3x1_stride2", "5x5"), multiplier=[2], fed=[True]),
    grid(window=LAYOUT_PLANES, multiplier=[2], nchw=[True]),
    grid(window={"3x3": SMALL["3x3"]}, channels=[1, 4, 7, 8, 9, 15, 16, 17, 32, 33, 67]),
    grid(window=some("3x3_stride2_even", "5x5"), channels=[8, 19, 35], batch=[1]),
    grid(window={"3x3": SMALL["3x3"]}, channels=[1, 2, 9], multiplier=[3, 8, 17], batch=[1]),
    grid(window={f"3x3_width{n}": Window([3, n], [3, 3]) for n in (1, 2, 7, 8, 13, 29)}),
    grid(window={"7x7": Window([8, 9], [7, 7])}, batch=[1]),
    grid(window={"2x2": SHORT}, dtype=OTHER_FLOATS, multiplier=[2]),
    grid(window=some("3x3"), batch=[0]),
)
def depthwise_conv2d(
    case: Case,
    window: Window,
    batch: int = 2,
    channels: int = 3,
    multiplier: int = 1,
    **options: Any,
) -> Outputs:
    return convolve(case, DEPTHWISE, window, (batch, channels, [channels, multiplier]), **options)


@suite(
    "conv3d",
    grid(window=VOLUMES),
    grid(window={"strided": VOLUMES["strided"]}, fed=[True]),
    grid(window={"strided": VOLUMES["strided"]}, nchw=[True]),
    grid(window={"2x2x1": SHORT_VOLUME}, dtype=OTHER_FLOATS),
    grid(window={"2x2x1": SHORT_VOLUME}, outputs=[17]),
)
def conv3d(case: Case, window: Window, outputs: int = 3, **options: Any) -> Outputs:
    return convolve(case, "Conv3D", window, (2, 2, [2, outputs]), **options)


@suite("conv2d", grid(op=["Conv2D"], size=[1, 3], value=["nan", "inf"]))
@suite("depthwise_conv2d", grid(op=[DEPTHWISE], size=[1, 3], value=["nan", "inf"]))
def special_pixel(case: Case, op: str, size: int, value: str) -> Outputs:
    """Only the windows over one pixel are spoilt, even if a kernel reads more and weights it 0."""
    x = factors(case, [2, 4, 5, 3])
    x[1, 0, 0, 0] = float(value)
    weights = case.constant(factors(case, [size, size, 3, 2]))
    return call(op, case.input(x), weights, **Window([4, 5], [size, size]).attributes())


@suite(
    "conv2d",
    grid(image=[[13, 14]], value=["0.5", "nan", "inf"]),
    grid(image=[[2, 71]], value=["0.5"]),
)
def winograd_sized(case: Case, image: Shape, value: str) -> Outputs:
    """Large enough for Winograd's transform, which must not spread one pixel over its tile."""
    x = factors(case, [1, *image, 33])
    x[0, 1, 5, 2] = float(value)
    weights = case.constant(factors(case, [3, 3, 33, 27]))
    return call("Conv2D", case.input(x), weights, **Window(image, [3, 3]).attributes())


@suite("conv2d", grid(op=["Conv2D"], size=[1, 3]))
@suite("depthwise_conv2d", grid(op=[DEPTHWISE], size=[1, 3]))
def wide_range(case: Case, op: str, size: int) -> Outputs:
    """Values that half precision cannot hold."""
    x = case.input(case.draw.wide([1, 3, 4, 3], octaves=30))
    weights = case.constant(case.draw.wide([size, size, 3, 3], octaves=20))
    return call(op, x, weights, **Window([3, 4], [size, size]).attributes())


@suite(
    "conv2d_backprop_input",
    grid(window=LAYOUT_PLANES | some(*OVERLAPS, "dilated_stride2")),
    grid(window=some("3x3_stride2_even", "explicit", "strides_2x1"), fed=[True]),
    grid(window=some("3x3_stride2_even", "explicit", "strides_2x1"), nchw=[True]),
    grid(window={"2x2_stride2": Window([4, 6], [2, 2], strides=[2, 2])}, inputs=[1, 8, 17]),
    grid(window={"4x4_stride2": Window([4, 6], [4, 4], strides=[2, 2])}, outputs=[1, 9]),
    grid(window=some("3x3_stride2_odd"), sizes=["fed", "spatial"]),
    grid(window={"2x2": SHORT}, dtype=[*OTHER_FLOATS, "int32"]),
)
@suite(
    "conv3d_backprop_input",
    grid(window=VOLUMES),
    grid(window={"strided": VOLUMES["strided"]}, nchw=[True]),
    grid(window={"strided": VOLUMES["strided"]}, sizes=["fed", "int64"], fed=[True]),
    grid(window={"2x2x1": SHORT_VOLUME}, dtype=OTHER_FLOATS),
)
def transposed(
    case: Case,
    window: Window,
    *,
    inputs: int = 3,
    outputs: int = 2,
    sizes: str = "constant",
    dtype: str = "float32",
    fed: bool = False,
    nchw: bool = False,
) -> Outputs:
    op = {2: "Conv2DBackpropInput", 3: "Conv3DBackpropInputV2"}[len(window.image)]
    weights = factors(case, [*window.size, inputs, outputs], dtype)
    gradient = case.input(factors(case, image_axes(2, output_size(window), outputs, nchw), dtype))
    shape = window.image if sizes == "spatial" else image_axes(2, window.image, inputs, nchw)
    given = np.array(shape, "int64" if sizes == "int64" else "int32")
    operands = operand(case, given, sizes == "fed", "sizes"), operand(case, weights, fed), gradient
    y = call(op, *operands, **window.attributes(nchw))
    if not nchw and not window.dilations:
        return y

    def plain(images: Tensor) -> Tensor:
        spread, attributes = window.undilated(weights)
        return call(op, [2, *window.image, inputs], spread, images, **attributes)

    return case.equivalent(y, lambda: via_channels_last(gradient, nchw, plain))


def output_size(window: Window) -> Shape:
    """The spatial size of the convolution's result, from TensorFlow's own shape rule."""
    with tf.Graph().as_default():
        x, weights = tf.zeros([1, *window.image, 1]), tf.zeros([*window.size, 1, 1])
        y = call(f"Conv{len(window.image)}D", x, weights, **window.attributes())
    return list(y.shape[1:-1])


@suite("conv2d_backprop_input", grid(groups=[2, 3]))
def transposed_groups(case: Case, groups: int) -> Outputs:
    window = PLANES["3x3_stride2_even"]
    gradient = case.input(factors(case, [1, *output_size(window), 3 * groups]))
    weights = case.constant(factors(case, [*window.size, 2, 3 * groups]))

    def transpose(channels: int, kernel: Tensor, images: Tensor) -> Tensor:
        sizes = [1, *window.image, channels]
        return call("Conv2DBackpropInput", sizes, kernel, images, **window.attributes())

    def group_by_group() -> Tensor:
        parts = zip(tf.split(weights, groups, 3), tf.split(gradient, groups, 3), strict=True)
        return tf.concat([transpose(2, *part) for part in parts], 3)

    return case.equivalent(transpose(2 * groups, weights, gradient), group_by_group)


MISTAKES: dict[str, dict[str, Any]] = {
    "channels_differ": {"filter": [2, 2, 3, 2]},
    "input_of_rank_3": {"image": [4, 4, 4]},
    "filter_too_large": {"filter": [7, 2, 4, 2], "padding": "VALID"},
    "zero_stride": {"strides": [1, 0, 0, 1]},
    "three_strides": {"strides": [1, 1, 1]},
    "negative_padding": {"padding": "EXPLICIT", "explicit_paddings": [0, 0, -1, 0, 0, 0, 0, 0]},
    "padded_batch": {"padding": "EXPLICIT", "explicit_paddings": [1, 0, 0, 0, 0, 0, 0, 0]},
}
CONV2D_MISTAKES = MISTAKES | {
    "outputs_not_in_groups": {"filter": [2, 2, 2, 3]},
    "zero_dilation": {"dilations": [1, 0, 1, 1]},
}
CONV3D_MISTAKE = {"image": [1, 2, 2, 2, 4], "filter": [1, 1, 1, 3, 2], "strides": [1] * 5}
MISFIT = "the shapes and attributes do not describe a convolution"


@suite("conv2d", forbidden(MISFIT, op=["Conv2D"], mistake=CONV2D_MISTAKES))
@suite("depthwise_conv2d", forbidden(MISFIT, op=[DEPTHWISE], mistake=MISTAKES))
@suite("conv3d", forbidden(MISFIT, op=["Conv3D"], mistake={"channels_differ": CONV3D_MISTAKE}))
def invalid(case: Case, op: str, mistake: dict[str, Any]) -> Outputs:
    attributes = {"strides": [1, 1, 1, 1], "padding": "SAME", **mistake}
    x = case.input(np.ones(attributes.pop("image", [1, 4, 4, 4]), "float32"))
    weights = case.constant(np.ones(attributes.pop("filter", [2, 2, 4, 2]), "float32"))
    return call(op, x, weights, **attributes)


@suite(
    "conv2d_backprop_input",
    forbidden("input_sizes does not convolve to out_backprop", sizes=[[1, 7, 4, 2], [2, 4, 4, 2]]),
)
def wrong_sizes(case: Case, sizes: Shape) -> Outputs:
    return ops.Conv2DBackpropInput(
        input_sizes=case.constant(sizes, "int32"),
        filter=case.constant(factors(case, [2, 2, 2, 3])),
        out_backprop=case.random_input([1, 2, 2, 3]),
        strides=[1, 2, 2, 1],
        padding="SAME",
    )
