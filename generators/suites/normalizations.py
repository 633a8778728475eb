"""Biases, softmax, batch norm and local response normalization."""

import math

import numpy as np

from generators import Case, Outputs, Shape, call, dtypes, forbidden, grid, ops, suite
from generators.values import TAIL_SIZES
from generators.windows import image_axes, operand

BOTH = [False, True]
OTHER_FLOATS = ["float16", "bfloat16", "float64"]


@suite(
    "bias_add",
    grid(shape=[[3, n] for n in (1, 4, 7, 8, 17, 67)]),
    # Equal sizes hide the wrong axis from the shape rule.
    grid(shape=[[3, 3, 3], [2, 3, 3, 3], [2, 3, 2, 1, 5]], layout=["NHWC", "NCHW"], fed=[True]),
    grid(shape=[[2, 5]], dtype=dtypes.NUMBERS),
    grid(shape=[[0, 3]]),
)
def bias_add(
    case: Case, shape: Shape, layout: str = "NHWC", fed: bool = False, dtype: str = "float32"
) -> Outputs:
    bias = operand(case, case.draw.nonzero([shape[1 if layout == "NCHW" else -1]], dtype), fed)
    return ops.BiasAdd(value=case.random_input(shape, dtype), bias=bias, data_format=layout)


@suite(
    "bias_add",
    grid(op=["BiasAddV1"], shapes=[[[2, 9], [9]], [[2, 3, 3, 3], [3]]]),
    forbidden(
        "the bias must be a vector with a value per channel",
        op=["BiasAdd", "BiasAddV1"],
        shapes=[[[2, 3], [1]], [[2, 3], [1, 3]]],
    ),
    forbidden("the input needs rank 2", op=["BiasAdd"], shapes=[[[3], [3]]]),
)
def shaped(case: Case, op: str, shapes: tuple[Shape, Shape]) -> Outputs:
    return call(op, *map(case.random_input, shapes))


SOFTMAXES = ["Softmax", "LogSoftmax"]


@suite(
    "softmax",
    grid(op=["Softmax"], shape=[[3, n] for n in TAIL_SIZES]),
    grid(op=["LogSoftmax"], shape=[[3, n] for n in (2, 7, 16, 35)]),
    grid(op=SOFTMAXES, shape=[[5], [2, 3, 3, 3], [19, 2], [1, 301], [0, 3], [3, 0]]),
    # Without the maximum taken off, these overflow or vanish.
    grid(op=SOFTMAXES, shape=[[3, 19]], mean=[-200, 100]),
    grid(op=SOFTMAXES, shape=[[4, 19]], deviation=[10, 300]),
    grid(op=SOFTMAXES, shape=[[3, 5]], dtype=OTHER_FLOATS, deviation=[1]),
    forbidden("the logits are a scalar", op=SOFTMAXES, shape=[[]]),
)
def softmax(
    case: Case, op: str, shape: Shape, *, mean: int = 0, deviation: int = 2, dtype: str = "float32"
) -> Outputs:
    return call(op, case.input(case.draw.normal(shape, dtype, mean, deviation)))


@suite("softmax", grid(op=SOFTMAXES, mask=["-1e9", "-inf"]))
def masked(case: Case, op: str, mask: str) -> Outputs:
    x = case.draw.normal([6, 19])
    x[np.triu_indices(6, 2, 19)] = float(mask)
    return call(op, case.input(x))


@suite("softmax", grid(op=SOFTMAXES))
def rows_far_apart(case: Case, op: str) -> Outputs:
    """Each row needs its own maximum, wherever in the row it lies."""
    x = case.draw.normal([4, 19]) + np.array([[-150], [0], [150], [0]], "float32")
    x[1, 0] = x[3, -1] = 120
    return call(op, case.input(x))


@suite("softmax", grid(op=SOFTMAXES))
def spoilt_rows(case: Case, op: str) -> Outputs:
    x = case.draw.normal([5, 9])
    x[0, 8], x[2, 3], x[3] = math.nan, math.inf, -math.inf
    return call(op, case.input(x))


V1, V2, V3 = "FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"


@suite(
    "fused_batch_norm",
    grid(op=[V1, V2], layout=["NHWC", "NCHW"]),
    grid(op=[V3], layout=["NHWC", "NCHW"], fed=BOTH),
    grid(op=[V3], layout=["NDHWC", "NCDHW"]),
    grid(op=[V3], channels=[1, 4, 7, 8, 9, 16, 17, 35]),
    grid(op=[V2, V3], dtype=dtypes.HALVES),
    # Small variances make epsilon matter. None leaves it at its default.
    grid(op=[V1, V3], epsilon=[None, 1e-5, 1e-3], variance=[1e-4]),
    grid(op=[V3], variance=[0.0, 1e6]),
    grid(op=[V3], mean=[100]),
)
def inference(
    case: Case,
    op: str,
    *,
    layout: str = "NHWC",
    channels: int = 3,
    fed: bool = False,
    dtype: str = "float32",
    epsilon: float | None = 1e-3,
    variance: float = 1,
    mean: float = 0,
) -> Outputs:
    """The reserve spaces are not fetched, since TensorFlow leaves them uninitialized."""
    draw, spatial = case.draw, [1, 2, 3][5 - len(layout) :]
    x = draw.normal(image_axes(2, spatial, channels, layout[1] == "C"), dtype, mean)
    statistics = {
        "scale": draw.nonzero([channels]),
        "offset": draw.normal([channels]),
        "mean": draw.normal([channels], mean=mean),
        "variance": draw.uniform([channels], "float32", variance / 4, variance * 2),
    }
    operands = [operand(case, value, fed, name) for name, value in statistics.items()]
    options = {"epsilon": epsilon, "data_format": layout, "is_training": False}
    return list(call(op, case.input(x), *operands, **options)[: 3 if fed else 1])


@suite(
    "fused_batch_norm",
    grid(op=[V1, V2], factor=[0.25]),
    grid(op=[V3], layout=["NHWC", "NCHW"], factor=[1.0, 0.25]),
    grid(op=[V3], layout=["NDHWC", "NCDHW"]),
    grid(op=[V3], dtype=dtypes.HALVES),
    grid(op=[V3], mean=[300]),
)
def training(
    case: Case,
    op: str,
    *,
    layout: str = "NHWC",
    factor: float = 1,
    dtype: str = "float32",
    mean: float = 1,
) -> Outputs:
    draw, spatial = case.draw, [1, 2, 3][5 - len(layout) :]
    x = case.input(draw.normal(image_axes(2, spatial, 5, layout[1] == "C"), dtype, mean))
    estimates = [0 if factor == 1 else 5]
    operands = [draw.nonzero([5]), draw.normal([5]), draw.normal(estimates)]
    operands.append(draw.uniform(estimates, "float32", 0.5, 2))
    options = {"exponential_avg_factor": factor, "data_format": layout}
    return list(call(op, x, *map(case.constant, operands), **options)[:5])


@suite(
    "fused_batch_norm",
    forbidden("each vector needs a value per channel", short=["scale", "variance"]),
)
def wrong_length(case: Case, short: str) -> Outputs:
    vectors = {
        name: case.constant(np.ones(1 if name == short else 3, "float32"))
        for name in ("scale", "offset", "mean", "variance")
    }
    return ops.FusedBatchNormV3(x=case.random_input([1, 2, 2, 3]), is_training=False, **vectors).y


@suite(
    "lrn",
    grid(channels=[13]),
    grid(channels=[1, 9], depth_radius=[0, 2, 20]),
    grid(channels=[17], depth_radius=[2], bias=[2.0], alpha=[0.3], beta=[0.5, 0.75, 1.0, 2.0]),
    grid(channels=[5], depth_radius=[1], bias=[-50.0], beta=[1.0, 2.0]),
    grid(channels=[5], depth_radius=[1], dtype=["float16"]),
    forbidden("the radius is negative", channels=[3], depth_radius=[-1]),
)
def lrn(case: Case, channels: int, dtype: str = "float32", **attributes: float) -> Outputs:
    return ops.LRN(input=case.input(case.draw.nonzero([2, 1, 2, channels], dtype)), **attributes)
