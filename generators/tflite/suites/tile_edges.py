"""Windowed ops, products and reductions with one long axis, which show a fault at a tile's edge."""

import math

import numpy as np

from generators import Array, Shape, grid
from generators import long_axes as long
from generators.long_axes import LONG, Layer, coarse
from generators.tflite import layers
from generators.tflite.case import Case, Outputs, typed
from generators.tflite.families import BYTES, builtins
from generators.tflite.layers import Weights
from generators.tflite.model import Tensor
from generators.tflite.quantization import Quantization, covering, limits, unit_range
from generators.tflite.suites.images import pooled
from generators.tflite.windows import Window, convolve, filter_form

PLAIN = ("float32", *BYTES)
WEIGHTED = (*PLAIN, "hybrid")


def window_of(layer: Layer) -> Window:
    return Window(layer.image, layer.size, layer.padding, layer.strides)


def holding(case: Case, values: Array, dtype: str, fed: bool = True) -> Tensor:
    """`values` as the activations of a layer of `dtype`."""
    if dtype not in BYTES:
        return case.operand(values, None, fed)
    quantization = covering(dtype, float(values.min()) - 0.5, float(values.max()))
    return case.operand(quantization.quantize(values, dtype), quantization, fed)


def parameters(case: Case, x: Tensor, form: Weights) -> tuple[Tensor, Tensor]:
    if x.quantization is None and form.dtype is None:
        weights, bias = coarse(case.draw, form.shape), coarse(case.draw, [form.channels])
        return case.constant(weights), case.constant(bias)
    return layers.parameters(case, x, form)


def weights_of(dtype: str) -> str | None:
    return "int8" if dtype == "hybrid" else None


SQUARES = {name: layer for name, layer in long.VECTOR_PLANES.items() if "3x3" in name}


@builtins("conv", "CONV_2D", grid(dtype=WEIGHTED, axis=long.PLANES | long.FILTERS))
@builtins("conv", "CONV_2D", grid(dtype=["int8"], axis=long.VECTOR_PLANES))
@builtins(
    "depthwise",
    "DEPTHWISE_CONV_2D",
    grid(dtype=WEIGHTED, axis=long.PLANES),
    grid(dtype=["int8"], axis=long.VECTOR_PLANES),
    grid(dtype=["float32", "uint8"], axis=SQUARES),
)
def long_convolution(case: Case, op: str, dtype: str, axis: Layer) -> Outputs:
    x = holding(case, coarse(case.draw, axis.input_shape), dtype)
    filters = axis.filters if op == "CONV_2D" else axis.channels
    form = filter_form(op, axis.size, axis.channels, filters, dtype=weights_of(dtype))
    return convolve(case, op, x, *parameters(case, x, form), window_of(axis))


@builtins("other_conv", "TRANSPOSE_CONV", grid(dtype=PLAIN, axis=long.PLANES | long.FILTERS))
def long_transposed(case: Case, op: str, dtype: str, axis: Layer) -> Outputs:
    window = window_of(axis)
    x = holding(case, coarse(case.draw, [axis.batch, *window.positions(), axis.filters]), dtype)
    share = min(1, math.prod(window.positions()) / math.prod(axis.size))
    w, b = parameters(case, x, Weights([axis.channels, *axis.size, axis.filters], share=share))
    return layers.apply(case, op, case.indices(axis.input_shape), w, x, b, **window.options())


@builtins(
    "other_conv",
    "CONV_3D CONV_3D_TRANSPOSE",
    grid(dtype=["float32"], axis=long.VOLUMES | long.VOLUME_FILTERS),
)
def long_volume(case: Case, op: str, dtype: str, axis: Layer) -> Outputs:
    window = window_of(axis)
    w = case.constant(coarse(case.draw, [*axis.size, axis.channels, axis.filters]))
    if op == "CONV_3D":
        inputs = [case.input(coarse(case.draw, axis.input_shape)), w]
    else:
        x = case.input(coarse(case.draw, [axis.batch, *window.positions(), axis.filters]))
        inputs = [case.indices(axis.input_shape), w, x]
    return case.op(op, *inputs, like=dtype, **window.options(dilated=True))


@builtins("image", "L2_POOL_2D", grid(dtype=["float32"], axis=long.PLANES))
@builtins(
    "image",
    "AVERAGE_POOL_2D MAX_POOL_2D",
    grid(dtype=PLAIN, axis=long.PLANES),
    grid(dtype=["int8"], axis=SQUARES),
)
def long_pool(case: Case, op: str, dtype: str, axis: Layer) -> Outputs:
    x = holding(case, long.pooled_values(case.draw, axis), dtype)
    return pooled(case, op, x, window_of(axis))


@builtins("image", "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", grid(dtype=PLAIN, axis=long.RESIZES))
def long_resize(case: Case, op: str, dtype: str, axis: tuple[Shape, Shape]) -> Outputs:
    shape, size = axis
    x = holding(case, coarse(case.draw, shape), dtype)
    return case.op(op, x, case.indices(size), half_pixel_centers=True)


@builtins(
    "matmul",
    "FULLY_CONNECTED",
    grid(dtype=WEIGHTED, sizes=long.PRODUCTS + long.VECTOR_PRODUCTS),
)
def long_dense(case: Case, op: str, dtype: str, sizes: Shape) -> Outputs:
    rows, depth, units = sizes
    x = holding(case, coarse(case.draw, [rows, depth]), dtype)
    form = Weights([units, depth], dtype=weights_of(dtype), per_channel=dtype == "int8")
    return layers.apply(case, op, x, *parameters(case, x, form), activation="NONE")


@builtins(
    "matmul",
    "BATCH_MATMUL",
    grid(dtype=["float32", "int8", "hybrid"], sizes=long.PRODUCTS, adj_y=[False, True]),
    grid(dtype=["float32", "int8", "hybrid"], sizes=[[1, 2, 3]], batch=[LONG]),
)
def long_batched(
    case: Case, op: str, dtype: str, sizes: Shape, batch: int = 2, adj_y: bool = False
) -> Outputs:
    rows, depth, columns = sizes
    x = holding(case, coarse(case.draw, [batch, rows, depth]), dtype)
    shape = [batch, columns, depth] if adj_y else [batch, depth, columns]
    if dtype == "hybrid":
        y, _ = layers.parameters(case, x, Weights(shape, dtype="int8", per_channel=False))
    else:
        y = holding(case, coarse(case.draw, shape), dtype)
    return case.rescaling(op, x, y, adj_y=adj_y)


@builtins(
    "reduce",
    "MEAN SUM REDUCE_MAX REDUCE_MIN ARG_MAX ARG_MIN",
    grid(dtype=PLAIN, axis=long.REDUCTIONS),
)
@builtins("reduce", "REDUCE_PROD CUMSUM", grid(dtype=["float32"], axis=long.REDUCTIONS))
@builtins("reduce", "REDUCE_ALL REDUCE_ANY", grid(dtype=["bool"], axis=long.REDUCTIONS))
def long_reduction(case: Case, op: str, dtype: str, axis: tuple[Shape, int]) -> Outputs:
    x = holding(case, long.reduced_values(case.draw, op, *axis), dtype)
    if op.startswith("ARG"):
        return case.op(op, x, case.indices(axis[1]), like="int32", output_type="int32")
    if op == "CUMSUM":
        return case.op(op, x, case.indices(axis[1]), exclusive=False)
    add = case.rescaling if op in ("MEAN", "SUM") else case.op
    return add(op, x, case.indices([axis[1]]), keep_dims=False)


@builtins("reduce", "MEAN", grid(dtype=PLAIN, axis=long.GLOBAL_POOLS))
def long_global_pool(case: Case, op: str, dtype: str, axis: Shape) -> Outputs:
    x = holding(case, long.peaked(case.draw, axis, 1 + int(np.argmax(axis[1:3]))), dtype)
    return case.rescaling(op, x, case.indices([1, 2]), keep_dims=True)


@builtins("reduce", "TOPK_V2", grid(dtype=PLAIN, axis=long.reductions_along(1)))
@builtins(
    "normalize",
    "SOFTMAX LOG_SOFTMAX L2_NORMALIZATION",
    grid(dtype=PLAIN, axis=long.reductions_along(1)),
)
def long_rows(case: Case, op: str, dtype: str, axis: tuple[Shape, int]) -> Outputs:
    x = holding(case, long.peaked(case.draw, *axis), dtype)
    if op == "TOPK_V2":
        return case.op_with_outputs(op, [x, case.indices(2)], [x, "int32"])
    quantization = None
    if dtype in BYTES:
        logarithms = Quantization.of(16 / 256, limits(dtype)[1])
        quantization = logarithms if op == "LOG_SOFTMAX" else unit_range(dtype, op != "SOFTMAX")
    options = {"beta": 1.0} if op == "SOFTMAX" else {}
    return case.op_with_outputs(op, [x], [typed(dtype, quantization)], (), **options)


@builtins(
    "reduce",
    "SEGMENT_SUM UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD "
    "UNSORTED_SEGMENT_SUM",
    grid(dtype=["float32"], axis=long.reductions_along(0)),
)
def long_segments(case: Case, op: str, dtype: str, axis: tuple[Shape, int]) -> Outputs:
    x = holding(case, long.reduced_values(case.draw, op, *axis), dtype)
    count = [case.indices(1)] if op.startswith("UNSORTED") else []
    return case.op(op, x, case.indices([0] * x.shape[0]), *count)
