"""TensorFlow imports a graph that the C++ API saved, and it means what the calls said."""

import subprocess

import numpy as np
import pytest
import tensorflow as tf
from google.protobuf import text_format


def arithmetic(a, b, anything):
    divide = tf.truncatediv if a.dtype.is_integer else tf.realdiv

    def number(value):
        return tf.constant(value, a.dtype)

    joined = tf.concat([tf.transpose(a), tf.reshape(a, [3, -1])], 1)
    return {
        "tensors": -(a + b) * a - divide(a, b),
        "scalars": (1 + a) * 2
        - divide(3 - a, number(4))
        + divide(number(50), b)
        + 6 * (a - 7)
        + (b + 8),
        "extremes": abs(a - b),
        "cast": tf.cast(a, tf.int64),
        "is_nan": tf.constant(np.isnan(anything)),
        "is_finite": tf.constant(np.isfinite(anything)),
        "sums": tf.reduce_sum(a) + tf.reduce_sum(a, -1, keepdims=True) + tf.reduce_sum(b),
        "means": tf.reduce_mean(a) + tf.reduce_mean(a, 0),
        "maxima": tf.reduce_max(a) + tf.reduce_max(a, 0),
        "argmax": tf.argmax(a, 1),
        "moved": tf.pad(joined, [[1, 0], [0, 2]]),
        "gather": tf.gather(a, [2, 0], axis=1),
        "matmul": tf.matmul(a, a, transpose_a=True),
        "batch_matmul": tf.matmul(a, b, transpose_b=True),
        "cumsum": tf.cumsum(a, 1, reverse=True),
    }


def network(a, image, weights, c):
    nn = tf.nn
    return {
        "functions": tf.exp(a / 8) + tf.math.log(a * a) + abs(a) + 1 / abs(a),
        "activations": nn.relu(a) + nn.relu6(a) + nn.sigmoid(a) + nn.tanh(a) + nn.softmax(a),
        "conv2d": nn.conv2d(image, weights, [2, 1], "SAME"),
        "dilated": nn.conv2d(image, weights, 1, "VALID", dilations=[1, 2]),
        "depthwise": nn.depthwise_conv2d(image, weights, [1, 2, 2, 1], "VALID"),
        "max_pool": nn.max_pool2d(image, [2, 3], [1, 2], "VALID"),
        "avg_pool": nn.avg_pool2d(image, [3, 2], [2, 1], "SAME"),
        "bias_add": image + c,
        "batch_norm": nn.batch_normalization(image, c + 2, c * c, c + 1, c, 0.5),
    }


def run_in_tensorflow(path, feeds, fetches):
    graph_def = tf.compat.v1.GraphDef()
    if path.suffix == ".pbtxt":
        text_format.Parse(path.read_text(), graph_def)
    else:
        graph_def.ParseFromString(path.read_bytes())
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(graph_def, name="")
        return session.run(
            {name: f"{name}:0" for name in fetches}, {f"{name}:0": x for name, x in feeds.items()}
        )


@pytest.mark.parametrize("file", ["graph.pb", "graph.pbtxt"])
@pytest.mark.parametrize("dtype", ["int32", "float32", "float64"])
def test_a_saved_graph_runs_in_tensorflow(assay, dtype, file):
    subprocess.run([assay.bin / "api_showcase", dtype, assay.folder / file], check=True)
    random = np.random.default_rng(0)

    def draw(*shape):
        return (random.uniform(1, 9, shape) * random.choice([-1, 1], shape)).astype(dtype)

    feeds = {"a": draw(2, 3), "b": draw(4, 2, 3), "any": draw(3)}
    if dtype != "int32":
        feeds["any"][:2] = np.nan, np.inf
    expected = arithmetic(*map(tf.constant, feeds.values()))
    if dtype != "int32":
        more = {"image": draw(2, 6, 7, 3), "filter": draw(2, 3, 3, 2), "channel": draw(3)}
        expected |= network(*map(tf.constant, [feeds["a"], *more.values()]))
        feeds |= more

    for name, actual in run_in_tensorflow(assay.folder / file, feeds, expected).items():
        wanted = expected[name].numpy()
        np.testing.assert_allclose(actual, wanted, rtol=1e-5, atol=1e-4, err_msg=name, strict=True)
