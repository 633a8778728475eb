"""The benchmark generators, on networks small enough for a test."""

import keras
import numpy as np

from generators.benchmarks import kernels, models, quantized
from generators.graphs import GraphDef


def fading_network():
    """With Keras's default statistics, each layer would shrink the signal several times over."""
    x = image = keras.Input((8, 8, 16))
    for _ in range(12):
        x = keras.layers.DepthwiseConv2D(3, padding="same", use_bias=False)(x)
        x = keras.layers.BatchNormalization(center=False)(x)
    return keras.Model(image, x)


def test_fitted_batch_norms_keep_the_signal_alive():
    [output] = models.build_model(models.Model(fading_network)).outputs.values()
    assert output.shape == (1, 8, 8, 16)
    assert 0.3 < np.std(output) < 3


def test_an_encoder_is_frozen_the_same_way_each_time():
    model = models.Model(lambda: models.encoder(layers=1, width=8, heads=2, tokens=4))
    first, second = models.build_model(model), models.build_model(model)
    np.testing.assert_equal(first.outputs, second.outputs)
    ops = {node.op for node in GraphDef.FromString(first.graph).node}
    assert {"Einsum", "Erfc", "Rsqrt", "Softmax"} <= ops
    assert "ReadVariableOp" not in ops


def test_an_lstm_keeps_its_loop():
    model = models.Model(lambda: models.lstm(layers=1, width=4, steps=3, features=2))
    ops = {node.op for node in GraphDef.FromString(models.build_model(model).graph).node}
    assert ops & {"While", "StatelessWhile"}


def test_an_int8_classifier_tells_its_classes_apart():
    layers = [keras.Input((16,)), keras.layers.Dense(1000, activation="softmax")]
    case = quantized.build_model(models.Model(lambda: keras.Sequential(layers)))
    [x], [y] = case.inputs.values(), case.outputs.values()
    assert (x.dtype, y.dtype) == (np.int8, np.int8)
    assert np.count_nonzero(y > -128) > 10


def test_each_kernel_has_a_name_of_its_own():
    names = [recipe.name for recipe in kernels.recipes()]
    assert len(set(names)) == len(names) >= 32  # scripts/measure-alarms takes that many.
