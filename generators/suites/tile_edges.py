"""Windowed ops, products and reductions with one long axis, which show a fault at a tile's edge."""

from typing import Any

import numpy as np

from generators import Case, Outputs, Shape, call, grid, ops, suite
from generators import long_axes as long
from generators.long_axes import LONG, Layer, coarse
from generators.suites.convolutions import DEPTHWISE, output_size
from generators.suites.matrix_products import oriented
from generators.suites.pools import pool
from generators.suites.segments import SORTED, UNSORTED
from generators.windows import Window, operand


def window_of(layer: Layer) -> Window:
    return Window(layer.image, layer.size, layer.padding, layer.strides)


@suite("conv2d", grid(op=["Conv2D"], axis=long.PLANES | long.FILTERS | long.VECTOR_PLANES))
@suite("conv3d", grid(op=["Conv3D"], axis=long.VOLUMES | long.VOLUME_FILTERS))
@suite("depthwise_conv2d", grid(op=[DEPTHWISE], axis=long.PLANES | long.VECTOR_PLANES))
def long_convolution(case: Case, op: str, axis: Layer) -> Outputs:
    x = case.input(coarse(case.draw, axis.input_shape))
    shape = [*axis.size, axis.channels, 1 if op == DEPTHWISE else axis.filters]
    return call(op, x, case.constant(coarse(case.draw, shape)), **window_of(axis).attributes())


@suite("depthwise_conv2d")
def long_multiplier(case: Case) -> Outputs:
    x, weights = coarse(case.draw, [1, 1, 3, 2]), coarse(case.draw, [1, 2, 2, LONG])
    attributes = Window([1, 3], [1, 2]).attributes()
    return call(DEPTHWISE, case.input(x), case.constant(weights), **attributes)


@suite("conv2d_backprop_input", grid(axis=long.PLANES | long.FILTERS))
@suite("conv3d_backprop_input", grid(axis=long.VOLUMES | long.VOLUME_FILTERS))
def long_transposed(case: Case, axis: Layer) -> Outputs:
    window = window_of(axis)
    return call(
        {2: "Conv2DBackpropInput", 3: "Conv3DBackpropInputV2"}[len(axis.image)],
        case.constant(axis.input_shape, "int32"),
        case.constant(coarse(case.draw, [*axis.size, axis.channels, axis.filters])),
        case.input(coarse(case.draw, [axis.batch, *output_size(window), axis.filters])),
        **window.attributes(),
    )


POOLED_PLANES = long.PLANES | {k: v for k, v in long.VECTOR_PLANES.items() if "3x3" in k}


@suite("max_pool", grid(op=["MaxPool"], axis=POOLED_PLANES))
@suite("max_pool", grid(op=["MaxPoolV2"], axis=long.PLANES))
@suite("avg_pool", grid(op=["AvgPool"], axis=POOLED_PLANES))
@suite("max_pool3d", grid(op=["MaxPool3D"], axis=long.VOLUMES))
@suite("avg_pool3d", grid(op=["AvgPool3D"], axis=long.VOLUMES))
@suite("max_pool_with_argmax", grid(op=["MaxPoolWithArgmax"], axis=long.PLANES))
def long_pool(case: Case, op: str, axis: Layer) -> Outputs:
    return pool(op, case.input(long.pooled_values(case.draw, axis)), window_of(axis))


@suite("resize_bilinear", grid(op=["ResizeBilinear"], axis=long.RESIZES))
@suite("resize_nearest", grid(op=["ResizeNearestNeighbor"], axis=long.RESIZES))
def long_resize(case: Case, op: str, axis: tuple[Shape, Shape]) -> Outputs:
    shape, size = axis
    x = case.input(coarse(case.draw, shape))
    return call(op, x, case.constant(size, "int32"), half_pixel_centers=True)


IMAGES = {
    "images": [LONG, 1, 1, 3],
    "rows": [1, LONG, 1, 3],
    "columns": [1, 1, LONG, 3],
    "channels": [1, 1, 3, LONG],
}


@suite("crop_and_resize", grid(axis=IMAGES))
def long_crop(case: Case, axis: Shape) -> Outputs:
    count, height, width, channels = axis
    corners = case.draw.uniform([count, 4], "int32", 1, 7) / 16 + [0, 0, 0.5, 0.5]
    return ops.CropAndResize(
        image=case.input(case.draw.distinct([1, 2, 2, channels])),
        boxes=case.input(corners, "float32", name="boxes"),
        box_ind=case.constant([0] * count, "int32"),
        crop_size=case.constant([height, width], "int32"),
    )


@suite("lrn", grid(axis=IMAGES))
def long_lrn(case: Case, axis: Shape) -> Outputs:
    return ops.LRN(input=case.input(coarse(case.draw, axis)), depth_radius=2, beta=0.75)


@suite("fused_batch_norm", grid(axis=IMAGES, is_training=[False, True]))
def long_batch_norm(case: Case, axis: Shape, is_training: bool) -> Outputs:
    scale, offset = (coarse(case.draw, axis[-1:]) for _ in range(2))
    mean, variance = np.abs(coarse(case.draw, [2, 0 if is_training else axis[-1]]))
    vectors = map(case.constant, (scale, offset, mean, variance))
    x = case.input(coarse(case.draw, axis))
    return call("FusedBatchNormV3", x, *vectors, is_training=is_training)[0]


@suite(
    "matmul",
    grid(op=["MatMul"], sizes=long.PRODUCTS + long.VECTOR_PRODUCTS),
    grid(op=["MatMul"], sizes=long.PRODUCTS, flipped=[True], fed=[False, True]),
)
@suite(
    "batch_matmul",
    grid(op=["BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"], sizes=long.PRODUCTS, batch=[2]),
    grid(op=["BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"], sizes=[[1, 2, 3]], batch=[LONG]),
    grid(op=["BatchMatMulV2"], sizes=long.PRODUCTS, batch=[2], flipped=[True], fed=[True]),
)
@suite(
    "einsum",
    grid(op=["Einsum"], sizes=long.PRODUCTS, batch=[2], fed=[True]),
    grid(op=["Einsum"], sizes=[[1, 2, 3]], batch=[LONG], fed=[True]),
)
def long_product(
    case: Case, op: str, sizes: Shape, *, batch: int = 0, flipped: bool = False, fed: bool = False
) -> Outputs:
    rows, depth, columns = sizes
    batches = [batch] if batch else []
    a = case.input(coarse(case.draw, oriented(batches, rows, depth, flipped)))
    b = operand(case, coarse(case.draw, oriented(batches, depth, columns, flipped)), fed)
    if op == "Einsum":
        return ops.Einsum(inputs=[a, b], equation="aij,ajk->aik")
    if op == "MatMul":
        return ops.MatMul(a=a, b=b, transpose_a=flipped, transpose_b=flipped)
    result = {"Tout": "float32"} if op == "BatchMatMulV3" else {}
    return call(op, a, b, adj_x=flipped, adj_y=flipped, **result)


@suite("sum", grid(op=["Sum"], axis=long.REDUCTIONS))
@suite("mean", grid(op=["Mean"], axis=long.REDUCTIONS))
@suite("prod", grid(op=["Prod"], axis=long.REDUCTIONS))
@suite("max_min", grid(op=["Max", "Min"], axis=long.REDUCTIONS))
@suite("all_any", grid(op=["All", "Any"], axis=long.REDUCTIONS))
@suite("arg_max_min", grid(op=["ArgMax", "ArgMin"], axis=long.REDUCTIONS))
@suite("cumsum", grid(op=["Cumsum"], axis=long.REDUCTIONS))
@suite("cumprod", grid(op=["Cumprod"], axis=long.REDUCTIONS))
def long_reduction(case: Case, op: str, axis: tuple[Shape, int]) -> Outputs:
    x = case.input(long.reduced_values(case.draw, op, *axis))
    return call(op, x, case.constant(axis[1], "int32"))


@suite("sum", grid(op=["Sum"], axis=long.GLOBAL_POOLS))
@suite("mean", grid(op=["Mean"], axis=long.GLOBAL_POOLS))
@suite("max_min", grid(op=["Max"], axis=long.GLOBAL_POOLS))
def long_global_pool(case: Case, op: str, axis: Shape) -> Outputs:
    x = long.peaked(case.draw, axis, 1 + int(np.argmax(axis[1:3])))
    return call(op, case.input(x), case.constant([1, 2], "int32"))


@suite("softmax", grid(op=["Softmax", "LogSoftmax"], axis=long.reductions_along(1)))
@suite("top_k", grid(op=["TopKV2"], axis=long.reductions_along(1)))
@suite("l2_loss", grid(op=["L2Loss"], axis=long.reductions_along(1)))
def long_rows(case: Case, op: str, axis: tuple[Shape, int]) -> Outputs:
    more = [case.constant(2, "int32")] if op == "TopKV2" else []
    return call(op, case.input(long.peaked(case.draw, *axis)), *more)


SEGMENTS: dict[str, Any] = long.reductions_along(0) | {"segments": ([2 * LONG, 3], 1)}


@suite("segment", grid(op=[f"Segment{name}" for name in SORTED], axis=SEGMENTS))
@suite("unsorted_segment", grid(op=[f"UnsortedSegment{name}" for name in UNSORTED], axis=SEGMENTS))
def long_segments(case: Case, op: str, axis: tuple[Shape, int]) -> Outputs:
    """The rows form one segment, or LONG pairs."""
    rows = axis[0][0]
    ids = np.arange(rows) // (2 if rows > LONG else rows)
    count = [case.constant(ids[-1] + 1, "int32")] if op.startswith("Unsorted") else []
    x = case.input(long.reduced_values(case.draw, op, *axis))
    return call(op, x, case.constant(ids, "int32"), *count)
