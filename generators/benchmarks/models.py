"""Whole float32 networks at batch 1: built by Keras, given seeded weights, and frozen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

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

    def draw_inputs(self, network: keras.Model, draw: Draw, batch: int) -> Array:
        return draw.uniform([batch, *network.input_shape[1:]], "float32", *self.input_range)


def classifier(name: str, side: int = 224) -> keras.Model:
    return getattr(keras.applications, name)(weights=None, input_shape=(side, side, 3))


def encoder(layers: int = 6, width: int = 384, heads: int = 12, tokens: int = 128) -> keras.Model:
    """A transformer encoder over embedded tokens, normalized after each residual sum."""
    x = embedded = keras.Input((tokens, width))
    for _ in range(layers):
        attended = keras.layers.MultiHeadAttention(heads, width // heads)(x, x)
        x = keras.layers.LayerNormalization()(x + attended)
        hidden = keras.layers.Dense(4 * width, activation="gelu")(x)
        x = keras.layers.LayerNormalization()(x + keras.layers.Dense(width)(hidden))
    return keras.Model(embedded, x, name="encoder")


def lstm(layers: int = 2, width: int = 256, steps: int = 100, features: int = 80) -> keras.Model:
    """An acoustic model, which labels each frame. Keras exports each layer as a While loop."""
    x = frames = keras.Input((steps, features))
    for _ in range(layers):
        x = keras.layers.LSTM(width, return_sequences=True)(x)
    return keras.Model(frames, keras.layers.Dense(32)(x), name="lstm")


def unet(levels: int = 4, width: int = 16, side: int = 256) -> keras.Model:
    """A U-Net that halves the image `levels` times, and doubles it by transposed convolutions."""

    def convolve_twice(x: keras.KerasTensor, channels: int) -> keras.KerasTensor:
        for _ in range(2):
            x = keras.layers.Conv2D(channels, 3, padding="same", use_bias=False)(x)
            x = keras.layers.ReLU()(keras.layers.BatchNormalization()(x))
        return x

    x = image = keras.Input((side, side, 3))
    skipped = []
    for level in range(levels):
        skipped.append(convolve_twice(x, width << level))
        x = keras.layers.MaxPooling2D()(skipped[-1])
    x = convolve_twice(x, width << levels)
    for skip in reversed(skipped):
        channels = skip.shape[-1]
        x = keras.layers.Conv2DTranspose(channels, 2, strides=2)(x)
        x = convolve_twice(keras.layers.Concatenate()([skip, x]), channels)
    return keras.Model(image, keras.layers.Conv2D(2, 1)(x), name="unet")


MODELS = {
    "mobilenet_v1": Model(partial(classifier, "MobileNet")),
    "mobilenet_v2": Model(partial(classifier, "MobileNetV2")),
    "mobilenet_v3_large": Model(partial(classifier, "MobileNetV3Large"), (0, 255)),
    "efficientnet_b0": Model(partial(classifier, "EfficientNetB0"), (0, 255)),
    "resnet50": Model(partial(classifier, "ResNet50")),
    "encoder": Model(encoder),
    "lstm": Model(lstm),
    "unet": Model(unet),
    "inception_v3": Model(partial(classifier, "InceptionV3", 299)),
}


def build_model(model: Model) -> BuiltCase:
    network, draw = prepare(model)
    x = model.draw_inputs(network, draw, 1)
    frozen = freeze(network)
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


def prepare(model: Model) -> tuple[keras.Model, Draw]:
    """The network with its final weights, and the stream to draw its inputs from."""
    keras.backend.clear_session()  # Restarts the numbering of layers.
    keras.utils.set_random_seed(0)
    draw = Draw(np.random.default_rng(0))
    network = model.create()
    _vary_scales_and_shifts(network, draw)
    _fit_batch_norms(network, model.draw_inputs(network, draw, _FITTING_BATCH))
    return network, draw


def freeze(network: keras.Model) -> Any:
    """A concrete function at batch 1, whose weights are constants and whose loops stay While."""
    function = tf.function(lambda x: network(x, training=False), autograph=False)
    spec = tf.TensorSpec([1, *network.input_shape[1:]], tf.float32, name="x")
    return convert_variables_to_constants_v2(
        function.get_concrete_function(spec), lower_control_flow=False
    )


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
