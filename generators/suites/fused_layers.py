"""A convolution or matrix product and the steps that runtimes fuse into it, with near misses.

A near miss looks like a pattern, but fusing it in the usual way gives a wrong result.
"""

import math
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from generators import Case, Outputs, Shape, Tensor, call, grid, ops, suite
from generators.windows import Window, factors, operand

# As many rows and columns as channels, so that a vector broadcasts along any of them.
SIDE = 5
LAYERS = ["conv", "depthwise", "matmul"]


def layer_input(case: Case, kind: str, channels: int = SIDE) -> Tensor:
    return case.input(
        factors(case, [SIDE, channels] if kind == "matmul" else [1, 2, SIDE, channels])
    )


def layer(case: Case, kind: str, x: Tensor, fed: bool = False) -> Tensor:
    """A layer that keeps the shape of `x`."""
    channels = x.shape[-1]
    if kind == "matmul":
        return ops.MatMul(a=x, b=operand(case, factors(case, [channels, channels]), fed))
    op, outputs = ("Conv2D", channels) if kind == "conv" else ("DepthwiseConv2dNative", 1)
    weights = operand(case, factors(case, [2, 3, channels, outputs]), fed)
    return call(op, x, weights, strides=[1, 1, 1, 1], padding="SAME")


def vector(case: Case, x: Tensor) -> Tensor:
    return case.constant(case.draw.nonzero([x.shape[-1]]))


def variances(case: Case, x: Tensor) -> Tensor:
    return case.constant(case.draw.uniform([x.shape[-1]], "float32", 0.05, 2))


def batch_norm(case: Case, x: Tensor, **options: object) -> Tensor:
    operands = vector(case, x), vector(case, x), vector(case, x), variances(case, x)
    return call(
        "FusedBatchNormV3", x, *operands, **{"epsilon": 1e-3, "is_training": False, **options}
    ).y


def spelt_batch_norm(case: Case, x: Tensor) -> Tensor:
    """As tf.nn.batch_normalization writes it."""
    gain = tf.math.rsqrt(variances(case, x) + 1e-3) * vector(case, x)
    return x * gain + (vector(case, x) - vector(case, x) * gain)


STEPS: dict[str, Callable[[Case, Tensor], Tensor]] = {
    "bias": lambda case, x: ops.BiasAdd(value=x, bias=vector(case, x)),
    "fed_bias": lambda case, x: ops.BiasAdd(value=x, bias=case.random_input([x.shape[-1]])),
    "add": lambda case, x: vector(case, x) + x,
    "sub": lambda case, x: x - vector(case, x),
    "sub_from": lambda case, x: vector(case, x) - x,
    "scale": lambda case, x: x * vector(case, x),
    "divide": lambda case, x: x / vector(case, x),
    "negate": lambda _, x: x * -0.5,
    "norm": batch_norm,
    "spelt_norm": spelt_batch_norm,
    "training_norm": lambda case, x: batch_norm(case, x, is_training=True),
    "relu": lambda _, x: ops.Relu(features=x),
    "relu6": lambda _, x: ops.Relu6(features=x),
    "relu1": lambda _, x: tf.minimum(tf.maximum(x, -1.0), 1.0),
    "crossed_clamp": lambda _, x: tf.minimum(tf.maximum(x, 2.0), 1.0),
    "floor_per_channel": lambda case, x: tf.maximum(x, vector(case, x)),
    "leaky": lambda _, x: ops.LeakyRelu(features=x, alpha=0.1),
    "tanh": lambda _, x: tf.tanh(x * 0.25),
    "swish": lambda _, x: x * tf.sigmoid(x),
    "residual": lambda case, x: x + case.random_input(x.shape),
    "broadcast_residual": lambda case, x: x + case.random_input([1, *x.shape[1:-1], 1]),
    "scale_rows": lambda case, x: x * case.constant(case.draw.nonzero([SIDE, 1])),
    "add_rows": lambda case, x: x + case.constant(case.draw.nonzero([SIDE, 1])),
    "add_raising_rank": lambda case, x: x + tf.reshape(vector(case, x), [1, 1, 1, 1, -1]),
}


def apply_steps(case: Case, x: Tensor, steps: str) -> list[Tensor]:
    """`x` and the result of each of the steps, whose names are joined by "+"."""
    results = [x]
    for step in steps.split("+"):
        results.append(STEPS[step](case, results[-1]))
    return results


@suite(
    "fused_layers",
    grid(kind=LAYERS, steps=["bias+relu6", "spelt_norm+relu", "bias+residual+relu"]),
    grid(kind=["conv", "depthwise"], steps=["bias+norm+relu6", "norm+swish"]),
    grid(kind=LAYERS, steps=["bias+scale+residual+relu6"], channels=[19]),
    grid(kind=LAYERS, steps=["scale+bias+relu"], fed=[True]),
    grid(kind=["conv"], steps=["sub+divide+relu1", "bias+leaky", "add+add+tanh", "fed_bias+scale"]),
)
@suite(
    "fused_layers_near_misses",
    grid(kind=LAYERS, steps=["scale_rows", "add_rows", "relu+bias", "residual+scale"]),
    grid(kind=["conv", "matmul"], steps=["relu6+negate", "relu+residual", "add_raising_rank"]),
    grid(
        kind=["conv"],
        steps=[
            "bias+sub_from",
            "relu+norm",
            "training_norm",
            "crossed_clamp",
            "relu6+relu1",
            "floor_per_channel",
            "broadcast_residual+relu",
            "residual+residual",
        ],
    ),
)
def after(case: Case, kind: str, steps: str, channels: int = SIDE, fed: bool = False) -> Outputs:
    return apply_steps(case, layer(case, kind, layer_input(case, kind, channels), fed), steps)[-1]


@suite("fused_layers", grid(kind=LAYERS, steps=["scale", "negate"]))
# A shift cannot move into the bias, since it does not reach the padding.
@suite(
    "fused_layers_near_misses",
    grid(kind=["conv", "depthwise"], steps=["add", "norm", "scale_rows"]),
)
def before(case: Case, kind: str, steps: str) -> Outputs:
    x = apply_steps(case, layer_input(case, kind), steps)[-1]
    return apply_steps(case, layer(case, kind, x), "bias+negate")[-1]


@suite(
    "fused_layers_near_misses",
    grid(kind=["conv", "matmul"], step=[0, 1, 2], use=["fetched", "read"]),
)
def intermediate(case: Case, kind: str, step: int, use: str) -> Outputs:
    results = apply_steps(case, layer(case, kind, layer_input(case, kind)), "bias+scale+relu")
    return [results[step], results[-1]] if use == "fetched" else results[-1] * results[step]


@suite("fused_layers", grid(kind=LAYERS, activation=["relu", "relu6"]))
def nan_through_activation(case: Case, kind: str, activation: str) -> Outputs:
    x = factors(case, [SIDE, SIDE] if kind == "matmul" else [1, 2, SIDE, SIDE])
    x.flat[0] = math.nan
    return apply_steps(case, layer(case, kind, case.input(x)), f"bias+{activation}")[-1]


@suite("fused_layers", grid(kind=LAYERS, skip=["input", "itself", "sibling"]))
def shortcut(case: Case, kind: str, skip: str) -> Outputs:
    """Adding in place would overwrite what the layer still reads."""
    x = tf.abs(layer_input(case, kind)) - 1.0
    y = layer(case, kind, x)
    other = layer(case, kind, x) if skip == "sibling" else {"input": x, "itself": y}[skip]
    return tf.nn.relu(y + other)


@suite("fused_layers_near_misses", grid(op=["Conv2D", "DepthwiseConv2dNative"]))
def shared_weights(case: Case, op: str) -> Outputs:
    """Folding a scale into them must not change them for their other reader."""
    x, weights = layer_input(case, "conv", 3), case.constant(factors(case, [2, 2, 3, 2]))
    layers = [call(op, x, weights, strides=[1, 1, 1, 1], padding=p) for p in ("SAME", "VALID")]
    return [batch_norm(case, y) for y in layers]


@suite("fused_layers", grid(flip_b=[False, True]))
def dense_on_sequences(case: Case, flip_b: bool) -> Outputs:
    x = tf.reshape(case.random_input([2, 3, 7]), [-1, 7])
    y = ops.MatMul(a=x, b=case.constant(factors(case, [7, 7])), transpose_b=flip_b)
    return apply_steps(case, tf.reshape(y, [2, 3, 7]), "bias+scale+relu")[-1]


@suite("fused_layers_near_misses")
def bias_after_regrouping(case: Case) -> Outputs:
    y = layer(case, "matmul", case.random_input([3, 6]))
    return apply_steps(case, tf.reshape(y, [6, 3]), "bias+relu")[-1]


@suite("fused_layers_near_misses", grid(op=["BiasAdd", "FusedBatchNormV3"]))
def channels_first_step(case: Case, op: str) -> Outputs:
    y = layer(case, "conv", case.input(factors(case, [1, 3, 2, 3])))
    if op == "BiasAdd":
        return ops.BiasAdd(value=y, bias=vector(case, y), data_format="NCHW")
    return batch_norm(case, y, data_format="NCHW")


PADS = {
    "after": [[0, 0], [0, 1], [0, 1], [0, 0]],
    "around": [[0, 0], [1, 1], [1, 1], [0, 0]],
    "uneven": [[0, 0], [3, 0], [1, 2], [0, 0]],
}
AROUND = {"around": PADS["around"]}
NOT_SPATIAL = {
    "batch": [[1, 0], [1, 1], [1, 1], [0, 0]],
    "channels": [[0, 0], [1, 1], [1, 1], [0, 1]],
}
CONVOLUTIONS = ["Conv2D", "DepthwiseConv2dNative"]


@suite(
    "fused_padding",
    grid(op=CONVOLUTIONS, pads=PADS),
    grid(op=CONVOLUTIONS, pads={"uneven": PADS["uneven"]}, padding=["SAME"]),
    grid(op=CONVOLUTIONS, pads=AROUND, fill=["0", "0.5", "REFLECT"]),
    grid(op=["Conv2D"], pads=NOT_SPATIAL),
    grid(op=["Conv2D"], pads=AROUND, fetched=[True]),
    grid(op=["MaxPool", "AvgPool"], pads=AROUND, padding=["VALID", "SAME"]),
)
def padded(
    case: Case,
    op: str,
    pads: list[Shape],
    *,
    fill: str = "",
    padding: str = "VALID",
    fetched: bool = False,
) -> Outputs:
    """The image is negative, so a pool's own padding differs from these zeros."""
    x, amounts = case.input(-np.abs(factors(case, [1, 4, 6, 3]))), case.constant(pads, "int32")
    if fill == "REFLECT":
        x = ops.MirrorPad(input=x, paddings=amounts, mode=fill)
    else:
        x = call("PadV2", x, amounts, float(fill)) if fill else call("Pad", x, amounts)
    attributes = {"strides": [1, 2, 2, 1], "padding": padding}
    if op in CONVOLUTIONS:
        y = call(op, x, case.constant(factors(case, [3, 3, x.shape[-1], 2])), **attributes)
    else:
        y = call(op, x, ksize=[1, 3, 3, 1], **attributes)
    return [x, y] if fetched else y


@suite(
    "fused_padding",
    grid(op=CONVOLUTIONS, block=[[2, 2], [3, 2]], padding=["SAME", "VALID"]),
    grid(op=["Conv2D"], block=[[2, 2]], miss=["crops", "block", "stride", "inner_padding", "bias"]),
)
def space_to_batch(
    case: Case, op: str, block: Shape, padding: str = "SAME", miss: str = ""
) -> Outputs:
    """A dilated convolution as older TensorFlow wrote it."""
    image = np.array([7, 6])
    margin = np.array(block) if padding == "SAME" else np.zeros(2, int)
    spare = -(image + 2 * margin) % block
    pads = np.stack([margin, margin + spare], 1)
    crops = np.stack([0 * spare, spare], 1)
    x = case.input(factors(case, [2, *image, 2]))
    x = call("SpaceToBatchND", x, case.constant(block, "int32"), case.constant(pads, "int32"))

    strides = [2, 2] if miss == "stride" else []
    window = Window(image.tolist(), [3, 3], "SAME" if miss == "inner_padding" else "VALID", strides)
    y = call(op, x, case.constant(factors(case, [3, 3, 2, 2])), **window.attributes())
    if miss == "bias":
        y = STEPS["bias"](case, y)
    joined = case.constant([4, 1] if miss == "block" else block, "int32")
    cropped = case.constant(crops[:, ::-1] if miss == "crops" else crops, "int32")
    return STEPS["bias"](case, call("BatchToSpaceND", y, joined, cropped))
