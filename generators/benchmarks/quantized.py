"""Whole networks as full-integer .tflite models, quantized by TensorFlow's converter."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from generators.benchmarks import models
from generators.build import BuiltCase
from generators.errors import GeneratorError
from generators.tflite import oracle
from generators.values import Array

_NETWORKS = "mobilenet_v1 mobilenet_v2 mobilenet_v3_large efficientnet_b0 resnet50 encoder"
MODELS = {f"{name}_int8": models.MODELS[name] for name in _NETWORKS.split()}

_CALIBRATION_BATCH = 4
_SCORE_DEVIATION = 2
_LOGIT_DEVIATION = 4
# A class far above the others would leave them nothing.
_HIGHEST_LOGIT = 10
# An output with fewer says too little of the layers before it.
_FEWEST_LEVELS = 8


def build_model(model: models.Model) -> BuiltCase:
    network, draw = models.prepare(model)
    samples = model.draw_inputs(network, draw, _CALIBRATION_BATCH)
    _sharpen_attention(network, samples)
    _spread_logits(network, samples)
    contents = _convert(network, samples)

    interpreter = oracle.load(contents)
    interpreter.allocate_tensors()
    [feed], [fetch] = interpreter.get_input_details(), interpreter.get_output_details()
    x = _quantize(model.draw_inputs(network, draw, 1), *feed["quantization"])
    interpreter.set_tensor(feed["index"], x)
    interpreter.invoke()
    y = interpreter.get_tensor(fetch["index"])
    if (levels := len(np.unique(y))) < _FEWEST_LEVELS:
        raise GeneratorError(f"the output of {network.name} has only {levels} different values")
    return BuiltCase(
        name="batch=1",
        parameters={"batch": 1},
        graph_file="model.tflite",
        graph=contents,
        inputs={feed["name"]: x},
        outputs={fetch["name"]: y},
        error=None,
        from_equivalent=False,
    )


def _sharpen_attention(network: keras.Model, samples: Array) -> None:
    """Untrained, each token attends to all alike, and int8 rounds those weights to one value."""
    for layer in network.layers:
        if isinstance(layer, keras.layers.MultiHeadAttention):
            x = keras.Model(network.input, layer.input[0])(samples)
            _, attention = layer(x, x, return_attention_scores=True)
            factor = _SCORE_DEVIATION / np.log(attention).std(axis=-1).mean()
            layer.query_dense.set_weights([factor * w for w in layer.query_dense.get_weights()])


def _spread_logits(network: keras.Model, samples: Array) -> None:
    """Untrained, a classifier gives each class about 1/1000, and int8 rounds all of those to 0."""
    if getattr(network.layers[-1], "activation", None) is not keras.activations.softmax:
        return
    logits = np.log(network(samples)).mean(axis=0)
    factor = _LOGIT_DEVIATION / logits.std()
    excess = np.maximum(factor * (logits - logits.mean()) - _HIGHEST_LOGIT, 0)
    head = next(layer for layer in reversed(network.layers) if layer.weights)
    kernel, bias = head.get_weights()
    head.set_weights([factor * kernel, factor * bias - excess])


def _convert(network: keras.Model, samples: Array) -> bytes:
    converter: Any = tf.lite.TFLiteConverter.from_concrete_functions([models.freeze(network)])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([sample[np.newaxis]] for sample in samples)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def _quantize(x: Array, scale: float, zero_point: int) -> Array:
    return np.asarray(np.clip(np.rint(x / scale) + zero_point, -128, 127), np.int8)
