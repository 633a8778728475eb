"""Functions and blocks that graphs spell in many nodes and runtimes fuse, with near misses."""

import math
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from generators import Case, Outputs, Tensor, call, grid, ops, suite
from generators.windows import factors

Formula = Callable[[Tensor], Tensor]


def tanh_gelu(x: Tensor, cube: Tensor, coefficient: float = 0.044715) -> Tensor:
    return 0.5 * x * (1.0 + tf.tanh(math.sqrt(2 / math.pi) * (x + coefficient * cube)))


def swish_with_gradient(x: Tensor) -> Tensor:
    """tf.nn.silu leaves an IdentityN where its custom gradient was."""
    return ops.IdentityN(input=[x * tf.sigmoid(1.0 * x), x])[0]


ACTIVATIONS: dict[str, Formula] = {
    "gelu_erf": lambda x: 0.5 * x * (1.0 + tf.math.erf(x / math.sqrt(2))),
    "gelu_erf_regrouped": lambda x: x * (0.5 * (tf.math.erf(x * math.sqrt(0.5)) + 1.0)),
    "gelu_erfc": lambda x: 0.5 * x * tf.math.erfc(-x * math.sqrt(0.5)),
    "gelu_tanh": lambda x: tanh_gelu(x, tf.pow(x, 3.0)),
    "gelu_tanh_by_products": lambda x: tanh_gelu(x, x * x * x),
    "swish": lambda x: tf.sigmoid(x) * x,
    "swish_identity_n": swish_with_gradient,
    "hard_swish": lambda x: x * tf.nn.relu6(x + 3.0) * (1 / 6),
    "hard_swish_divided": lambda x: x * (tf.nn.relu6(x + 3.0) / 6.0),
    "hard_sigmoid": lambda x: tf.nn.relu6(x + 3.0) * (1 / 6),
    "leaky_relu_by_maximum": lambda x: tf.maximum(x * 0.2, x),
    "mish": lambda x: x * tf.tanh(tf.nn.softplus(x)),
}
NEAR_MISSES: dict[str, Formula] = {
    "gelu_erf_of_0.707": lambda x: 0.5 * x * (1.0 + tf.math.erf(x * 0.707)),
    "gelu_erf_subtracted": lambda x: 0.5 * x * (1.0 - tf.math.erf(x / math.sqrt(2))),
    "gelu_erfc_not_negated": lambda x: 0.5 * x * tf.math.erfc(x * math.sqrt(0.5)),
    "gelu_tanh_of_0.045": lambda x: tanh_gelu(x, tf.pow(x, 3.0), 0.045),
    "gelu_tanh_squared": lambda x: tanh_gelu(x, tf.pow(x, 2.0)),
    "swish_of_1.702": lambda x: x * tf.sigmoid(1.702 * x),
    "hard_swish_of_0.1667": lambda x: x * tf.nn.relu6(x + 3.0) * 0.1667,
    "hard_swish_of_2.99": lambda x: x * tf.nn.relu6(x + 2.99) * (1 / 6),
    "hard_swish_uncapped": lambda x: x * tf.nn.relu(x + 3.0) * (1 / 6),
    "leaky_relu_steeper_than_1": lambda x: tf.maximum(x * 1.5, x),
}


@suite("fused_activations", grid(formula=ACTIVATIONS | NEAR_MISSES))
def activation(case: Case, formula: Formula) -> Outputs:
    x = np.concatenate(
        [case.draw.normal([59], deviation=2.5), [0, 3, -3, 12, -12, 100, -100, math.nan]]
    )
    return formula(case.input(x, "float32"))


GATES: dict[str, Formula] = {
    "swish": tf.sigmoid,
    "hard_swish": ACTIVATIONS["hard_sigmoid"],
    "gelu": lambda x: 0.5 * (1.0 + tf.math.erf(x / math.sqrt(2))),
}


@suite("fused_activations", grid(gate=GATES, miss=["other_input", "gate_fetched"]))
def gated(case: Case, gate: Formula, miss: str) -> Outputs:
    x = case.input(case.draw.normal([2, 19], deviation=2))
    opening = gate(x)
    return case.random_input([2, 19]) * opening if miss == "other_input" else [x * opening, opening]


@suite(
    "fused_layer_norm",
    grid(spelling=["moments", "divided", "batch_norm", "rms"], width=[8, 35]),
    grid(spelling=["moments", "divided", "batch_norm"], width=[19], mean=[300]),
    # Small deviations make epsilon matter.
    grid(spelling=["moments"], width=[19], deviation=[0.002], epsilon=[1e-12, 1e-5]),
    grid(
        spelling=["moments", "divided"],
        width=[4],
        miss=["rows", "two_axes", "mean_fetched", "gain_per_row", "dims_dropped"],
    ),
    grid(spelling=["divided"], width=[4], miss=["epsilon_outside"], epsilon=[0.01]),
)
def layer_norm(
    case: Case,
    spelling: str,
    width: int,
    *,
    mean: float = 0.5,
    deviation: float = 1,
    epsilon: float = 1e-3,
    miss: str = "",
) -> Outputs:
    shape = [4, 4] if miss == "dims_dropped" else [2, 4 if miss else 2, width]
    x = case.input(case.draw.normal(shape, "float32", mean * deviation, deviation))
    gain = case.constant(case.draw.nonzero([width, 1] if miss == "gain_per_row" else [width]))
    offset = case.constant(case.draw.normal([width]))
    axes = {"rows": [1], "two_axes": [1, 2]}.get(miss, [-1])

    def average(values: Tensor) -> Tensor:
        return tf.reduce_mean(values, axes, keepdims=miss != "dims_dropped")

    if spelling == "rms":
        return x * tf.math.rsqrt(average(tf.square(x)) + epsilon) * gain
    if spelling == "batch_norm":
        return (
            tf.reshape(normalize_rows(tf.reshape(x, [1, -1, width, 1]), epsilon), shape) * gain
            + offset
        )
    centre = average(x)
    if spelling == "moments":
        variance = average(tf.math.squared_difference(x, tf.stop_gradient(centre)))
        scale = tf.math.rsqrt(variance + epsilon) * gain
        y = x * scale + (offset - centre * scale)
    else:
        centred = x - centre
        variance = average(tf.square(centred))
        outside = miss == "epsilon_outside"
        spread = tf.sqrt(variance) + epsilon if outside else tf.sqrt(variance + epsilon)
        y = centred / spread * gain + offset
    return [y, centre] if miss == "mean_fetched" else y


def normalize_rows(x: Tensor, epsilon: float) -> Tensor:
    """Keras 2 does layer norm as a training batch norm, with a channel for each row."""
    ones, nothing = tf.ones([x.shape[1]]), tf.zeros([0])
    operands = x, ones, tf.zeros([x.shape[1]]), nothing, nothing
    return call("FusedBatchNormV3", *operands, epsilon=epsilon, data_format="NCHW").y


def convolution(case: Case, x: Tensor, outputs: int) -> Tensor:
    """1x1, with a bias, and scaled to keep the size of its input."""
    weights = factors(case, [1, 1, x.shape[-1], outputs]) / np.float32(math.sqrt(x.shape[-1]))
    y = ops.Conv2D(input=x, filter=case.constant(weights), strides=[1, 1, 1, 1], padding="SAME")
    return ops.BiasAdd(value=y, bias=case.constant(case.draw.normal([outputs])))


def excite(case: Case, x: Tensor, gate: Formula, squeeze: str = "mean") -> Tensor:
    if squeeze == "pool":
        pooled = ops.AvgPool(value=x, ksize=[1, *x.shape[1:3], 1], strides=[1] * 4, padding="VALID")
    elif squeeze == "reshaped":
        pooled = tf.reshape(tf.reduce_mean(x, [1, 2]), [-1, 1, 1, x.shape[-1]])
    else:
        pooled = tf.reduce_mean(x, [1] if squeeze == "columns" else [1, 2], keepdims=True)
    return x * gate(convolution(case, tf.nn.relu(convolution(case, pooled, 3)), x.shape[-1]))


@suite(
    "fused_blocks",
    grid(squeeze=["mean", "reshaped", "pool", "columns"], gate={"sigmoid": tf.sigmoid}),
    grid(squeeze=["mean"], gate={"hard_sigmoid": ACTIVATIONS["hard_sigmoid"]}),
)
def squeeze_and_excite(case: Case, squeeze: str, gate: Formula) -> Outputs:
    return excite(case, case.random_input([2, 2, 3, 9]), gate, squeeze)


@suite(
    "fused_blocks",
    grid(activate={"relu6": tf.nn.relu6}, size=[3, 5], stride=[1, 2]),
    grid(activate={name: ACTIVATIONS[name] for name in ("swish", "hard_swish")}, extra=["excite"]),
    grid(activate={"relu6": tf.nn.relu6}, extra=["expansion_fetched"]),
)
def inverted_residual(
    case: Case, activate: Formula, size: int = 3, stride: int = 1, extra: str = ""
) -> Outputs:
    """The depthwise padding is zeros, not what the expansion would make of zeros."""
    x = case.input(factors(case, [2, 6, 5, 3]))
    expanded = activate(convolution(case, x, 18))
    weights = case.constant(factors(case, [size, size, 18, 1]) / np.float32(size))
    y = activate(tf.nn.depthwise_conv2d(expanded, weights, [1, stride, stride, 1], "SAME"))
    y = convolution(case, excite(case, y, tf.sigmoid) if extra == "excite" else y, 3)
    y = x + y if stride == 1 else y
    return [y, expanded] if extra == "expansion_fetched" else y


@suite(
    "fused_blocks",
    grid(product=["einsum", "batch_matmul"], mask=["none", "causal", "per_batch"]),
    grid(
        product=["einsum", "batch_matmul"], mask=["none"], miss=["weights_fetched", "over_queries"]
    ),
)
def attention(case: Case, product: str, mask: str, miss: str = "") -> Outputs:
    length, heads, depth, width = 5, 2, 3, 7
    x = case.random_input([2, length, width])

    def project() -> Tensor:
        weights = case.constant(factors(case, [width, heads, depth]) / np.float32(3))
        return tf.einsum("abc,cde->abde", x, weights) + case.constant(
            case.draw.normal([heads, depth])
        )

    def by_head(values: Tensor) -> Tensor:
        return tf.transpose(values, [0, 2, 1, 3])

    query, key, value = project(), project(), project()
    if product == "einsum":
        scores = tf.einsum("aecd,abcd->acbe", key, query * depth**-0.5)
    else:
        scores = tf.matmul(by_head(query), by_head(key), adjoint_b=True) / depth**0.5
    if mask == "causal":
        scores += case.constant(np.triu(np.full([length, length], -1e9, "float32"), 1))
    elif mask == "per_batch":
        scores += (
            case.input(np.reshape([0, 0, 0, 1, 1, 0, 1, 0, 0, 0], [2, 1, 1, 5]), "float32") * -1e4
        )
    weights = tf.nn.softmax(scores, axis=2 if miss == "over_queries" else -1)
    if product == "einsum":
        mixed = tf.einsum("acbe,aecd->abcd", weights, value)
    else:
        mixed = by_head(tf.matmul(weights, by_head(value)))
    y = tf.einsum("abcd,cde->abe", mixed, case.constant(factors(case, [heads, depth, width])))
    return [y, weights] if miss == "weights_fetched" else y


def reused(x: Tensor, y: Tensor) -> Outputs:
    difference = x - y
    return [tf.tanh(difference) * difference + tf.square(difference), difference]


def long_chain(x: Tensor, y: Tensor) -> Outputs:
    for step in range(12):
        x = tf.maximum(x * 0.75, y - float(step)) + 0.25
    return x


CHAINS: dict[str, Callable[[Tensor, Tensor], Outputs]] = {
    "affine": lambda x, y: (x / 127.5 - 1.0) * y + y,
    "reversed_operands": lambda x, y: 2.0 / (3.0 + tf.abs(y - (1.0 - x))),
    "lstm_gate": lambda x, y: tf.sigmoid(x + 1.0) * y + tf.sigmoid(y) * tf.tanh(x),
    "small_operand_first": lambda x, y: tf.exp(y * 0.5) * x - tf.nn.relu(y),
    "reused": reused,
    "long": long_chain,
}


@suite(
    "fused_chains",
    grid(chain=CHAINS, shapes=[[[67], [67]], [[2, 3, 9], [9]], [[3, 1, 5], [4, 1]]]),
    grid(chain={"lstm_gate": CHAINS["lstm_gate"]}, shapes=[[[3, 701], [3, 1]]]),
)
def elementwise(
    case: Case, chain: Callable[[Tensor, Tensor], Outputs], shapes: list[list[int]]
) -> Outputs:
    x, y = (case.input(factors(case, shape)) for shape in shapes)
    return chain(x, y)
