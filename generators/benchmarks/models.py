"""Whole float32 networks at batch 1: built by Keras, given seeded weights, and frozen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import keras
import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from generators import oracle
from generators.build import BuiltCase
from generators.case import tensor_name
from generators.values import Array, Draw

_FITTING_BATCH = 8


@dataclass(frozen=True)
class Model:
    create: Callable[[], keras.Model]
    # Some of Keras's networks rescale their input themselves, and so take raw pixels.
    input_range: tuple[float, float] = (-1, 1)


def classifier(name: str) -> keras.Model:
    return getattr(keras.applications, name)(weights=None, input_shape=(224, 224, 3))


def encoder(layers: int = 6, width: int = 384, heads: int = 12, tokens: int = 128) -> keras.Model:
    """A transformer encoder over embedded tokens, normalized after each residual sum."""
    x = embedded = keras.Input((tokens, width))
    for _ in range(layers):
        attended = keras.layers.MultiHeadAttention(heads, width // heads)(x, x)
        x = keras.layers.LayerNormalization()(x + attended)
        hidden = keras.layers.Dense(4 * width, activation="gelu")(x)
        x = keras.layers.LayerNormalization()(x + keras.layers.Dense(width)(hidden))
    return keras.Model(embedded, x, name="encoder")


MODELS = {
    "mobilenet_v1": Model(partial(classifier, "MobileNet")),
    "mobilenet_v2": Model(partial(classifier, "MobileNetV2")),
    "mobilenet_v3_large": Model(partial(classifier, "MobileNetV3Large"), (0, 255)),
    "efficientnet_b0": Model(partial(classifier, "EfficientNetB0"), (0, 255)),
    "resnet50": Model(partial(classifier, "ResNet50")),
    "encoder": Model(encoder),
}


def build(name: str) -> BuiltCase:
    return build_model(MODELS[name])


def build_model(model: Model) -> BuiltCase:
    keras.backend.clear_session()  # Restarts the numbering of layers.
    keras.utils.set_random_seed(0)
    draw = Draw(np.random.default_rng(0))
    network = model.create()
    shape = network.input_shape[1:]

    _vary_scales_and_shifts(network, draw)
    _fit_batch_norms(network, draw.uniform([_FITTING_BATCH, *shape], "float32", *model.input_range))
    return _freeze(network, draw.uniform([1, *shape], "float32", *model.input_range))


def _vary_scales_and_shifts(network: keras.Model, draw: Draw) -> None:
    """Keras starts them at one and zero, where a runtime that dropped them would still pass."""
    for weight in network.trainable_weights:
        if weight.name == "gamma":
            weight.assign(draw.uniform(weight.shape, "float32", 0.6, 1.2))
        elif weight.name in ("beta", "bias"):
            weight.assign(draw.normal(weight.shape, deviation=0.2))


def _fit_batch_norms(network: keras.Model, batch: Array) -> None:
    """With the default statistics, activations shrink layer by layer into denormals."""
    for layer in network.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
        elif isinstance(layer, keras.layers.Dropout):
            layer.rate = 0.0
    network(batch, training=True)


def _freeze(network: keras.Model, x: Array) -> BuiltCase:
    function = tf.function(lambda x: network(x, training=False), autograph=False)
    frozen = convert_variables_to_constants_v2(
        function.get_concrete_function(tf.TensorSpec(x.shape, x.dtype, name="x"))
    )
    graph_def = frozen.graph.as_graph_def()
    feeds = {tensor_name(frozen.inputs[0]): x}
    fetch = tensor_name(frozen.outputs[0])
    return BuiltCase(
        name="batch=1",
        parameters={"batch": 1},
        graph_file="graph.pb",
        graph=graph_def.SerializeToString(deterministic=True),
        inputs=feeds,
        outputs={fetch: oracle.run(graph_def, feeds, [fetch])[0]},
        error=None,
        from_equivalent=False,
    )
