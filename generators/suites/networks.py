"""Small whole networks whose outputs say little of their layers.

The mutation check puts a fault into each layer of these in turn. Each has an axis that is longer
than a tile of 32.
"""

import math

import numpy as np
import tensorflow as tf

from generators import Case, Outputs, Shape, Tensor, grid, ops, suite


def weights(case: Case, shape: Shape, gain: float = 1) -> Tensor:
    """They keep the scale of what they multiply, times `gain`."""
    deviation = gain / math.sqrt(math.prod(shape[:-1]))
    return case.constant(case.draw.normal(shape, deviation=deviation))


def biased(case: Case, x: Tensor, gain: float = 1) -> Tensor:
    return tf.nn.bias_add(x, weights(case, [x.shape[-1]], 0.3 * gain))


def dense(case: Case, x: Tensor, width: int, gain: float = 1) -> Tensor:
    return biased(case, tf.matmul(x, weights(case, [x.shape[-1], width], gain)), gain)


def convolution(case: Case, x: Tensor, size: int, width: int) -> Tensor:
    filters = weights(case, [size, size, x.shape[-1], width])
    return biased(case, tf.nn.conv2d(x, filters, 1, "SAME"))


def undecided(case: Case, features: Tensor) -> Tensor:
    """A classifier that is nearly uniform, as one with untrained weights is."""
    return tf.nn.softmax(dense(case, features, 12, gain=0.02))


def layer_norm(x: Tensor) -> Tensor:
    centred = x - tf.reduce_mean(x, -1, keepdims=True)
    return centred * tf.math.rsqrt(tf.reduce_mean(tf.square(centred), -1, keepdims=True) + 1e-3)


@suite("networks", grid(masked={"-1e4": -1e4, "-1e9": -1e9}))
def encoder(case: Case, masked: float) -> Outputs:
    batch, length, heads, width = 2, 6, 2, 8
    tokens = case.input(case.draw.uniform([batch * length], "int32", 0, 15), name="tokens")
    mask = case.input(np.arange(length) < np.array([[6], [4]]), "float32", name="mask")
    x = tf.gather(case.constant(case.draw.normal([16, width])), tokens)

    def by_head(rows: Tensor) -> Tensor:
        return tf.transpose(tf.reshape(rows, [batch, length, heads, -1]), [0, 2, 1, 3])

    query, key, value = (by_head(dense(case, x, width)) for _ in range(3))
    logits = tf.matmul(query, key, adjoint_b=True) * math.sqrt(heads / width)
    attention = tf.nn.softmax(logits + (1 - tf.reshape(mask, [batch, 1, 1, length])) * masked)
    context = tf.reshape(tf.transpose(tf.matmul(attention, value), [0, 2, 1, 3]), [-1, width])
    x = layer_norm(x + dense(case, context, width))
    hidden = dense(case, x, 35)
    x += dense(case, 0.5 * hidden * (1 + tf.math.erf(hidden * math.sqrt(0.5))), width)

    kept = tf.reshape(x, [batch, length, width]) * tf.reshape(mask, [batch, length, 1])
    return undecided(case, tf.reduce_sum(kept, 1) / tf.reduce_sum(mask, 1, keepdims=True))


@suite("networks", grid())
def audio_front_end(case: Case) -> Outputs:
    frame_count, size, bands = 5, 64, 8
    samples = case.draw.normal([frame_count, size], deviation=0.3)
    samples[2] = 0
    frames = case.input(samples) * case.constant(np.hanning(size), "float32")
    spectrum = ops.ComplexAbs(x=ops.RFFT(input=frames, fft_length=[size]))

    centres = np.linspace(0, size / 2, bands)
    distances = np.abs(np.arange(size // 2 + 1)[:, None] - centres) / centres[1]
    triangles = case.constant(np.maximum(1 - distances, 0), "float32")
    log_bands = tf.math.log(tf.matmul(tf.square(spectrum), triangles) + 0.01)
    loudness = tf.sqrt(tf.reduce_sum(tf.square(frames), 1, keepdims=True))

    features = tf.reshape(tf.concat([log_bands, loudness], 1), [1, frame_count, bands + 1, 1])
    pooled = tf.nn.avg_pool2d(tf.nn.relu(convolution(case, features, 3, 4)), 3, 2, "SAME")
    return undecided(case, tf.reduce_mean(pooled, [1, 2]))


@suite("networks", grid())
def lstm(case: Case) -> Outputs:
    steps, batch, features, units = 3, 4, 5, 9
    kernel, bias = weights(case, [features + units, 4 * units], 1.5), weights(case, [4 * units])
    hidden = case.random_input([batch, units], name="hidden")
    cell = case.random_input([batch, units], name="cell")
    for x in tf.unstack(case.random_input([steps, batch, features])):
        gates = tf.nn.bias_add(tf.matmul(tf.concat([x, hidden], 1), kernel), bias)
        admit, forget, candidate, emit = tf.split(gates, 4, 1)
        cell = tf.sigmoid(forget) * cell + tf.sigmoid(admit) * tf.tanh(candidate)
        hidden = tf.sigmoid(emit) * tf.tanh(cell)
    return undecided(case, hidden)


@suite("networks", grid())
def detector(case: Case) -> Outputs:
    """The background is flat but for its last bits, so most scores nearly tie."""
    rows, columns = 2, 35
    image = case.draw.normal([1, rows, columns, 2], mean=0.5, deviation=1e-7)
    image[:, :, 30:] = case.draw.normal([1, rows, 5, 2])
    x = tf.nn.relu6(convolution(case, case.input(image), 3, 6))
    filters = weights(case, [3, 3, 6, 1], 3)
    x = tf.nn.leaky_relu(tf.nn.depthwise_conv2d(x, filters, [1, 1, 1, 1], "SAME"))
    x = tf.nn.max_pool2d(x, [rows, 1], 1, "VALID")

    scores = tf.sigmoid(tf.reshape(convolution(case, x, 1, 1), [columns]))
    shifts, log_sizes = tf.split(tf.reshape(convolution(case, x, 1, 4), [columns, 4]), 2, 1)
    anchors = np.stack([np.ones(columns), np.arange(columns) / 4], 1)
    centres, reaches = shifts + case.constant(anchors, "float32"), tf.exp(log_sizes * 0.2)
    boxes = tf.concat([centres - reaches, centres + reaches], 1)

    best_scores, best = tf.math.top_k(scores, 20)
    best_boxes = tf.gather(boxes, best)
    kept = tf.image.non_max_suppression(best_boxes, best_scores, 5, iou_threshold=0.5)
    return [tf.gather(values, kept) for values in (best_boxes, best_scores, best)]
