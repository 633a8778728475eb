"""The geometry of convolutions and pools, and graphs of them in either layout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from generators.case import Case, Tensor
from generators.values import Array, Shape


@dataclass(frozen=True)
class Window:
    """Every sequence has an entry per spatial axis. Empty strides and dilations are all 1."""

    image: Shape
    size: Shape
    padding: str | Sequence[tuple[int, int]] = "SAME"
    strides: Shape = ()
    dilations: Shape = ()

    def attributes(self, channels_first: bool = False) -> dict[str, Any]:
        """Those that convolutions and pools share."""
        rank = len(self.image)
        attributes: dict[str, Any] = {
            "strides": image_axes(1, self.strides or [1] * rank, 1, channels_first),
            "padding": self.padding,
        }
        if self.dilations:
            attributes["dilations"] = image_axes(1, self.dilations, 1, channels_first)
        if not isinstance(self.padding, str):
            pairs = image_axes((0, 0), self.padding, (0, 0), channels_first)
            attributes |= {"padding": "EXPLICIT", "explicit_paddings": np.ravel(pairs).tolist()}
        if channels_first:
            attributes["data_format"] = {2: "NCHW", 3: "NCDHW"}[rank]
        return attributes

    def undilated(self, weights: Array) -> tuple[Tensor, dict[str, Any]]:
        """A filter with zeros between its taps, and the attributes that make it equivalent."""
        steps = self.dilations or [1] * len(self.size)
        extent = [(size - 1) * step + 1 for size, step in zip(self.size, steps, strict=True)]
        spread = np.zeros([*extent, *weights.shape[-2:]], weights.dtype)
        spread[tuple(slice(None, None, step) for step in steps)] = weights
        return tf.constant(spread), Window(
            self.image, extent, self.padding, self.strides
        ).attributes()


def image_axes(
    batch: Any, spatial: Sequence[Any], channels: Any, channels_first: bool
) -> list[Any]:
    return [batch, channels, *spatial] if channels_first else [batch, *spatial, channels]


def via_channels_last(x: Tensor, channels_first: bool, build: Callable[[Tensor], Tensor]) -> Tensor:
    """Applies `build`, which takes and gives NHWC, to images of either layout."""
    if not channels_first:
        return build(x)
    last = len(x.shape) - 1
    y = build(tf.transpose(x, [0, *range(2, last + 1), 1]))
    return tf.transpose(y, [0, last, *range(1, last)])


def operand(case: Case, value: Array, fed: bool, name: str = "w") -> Tensor:
    """Runtimes pack constant weights once and fed ones on each run, often by different code."""
    return case.input(value, name=name) if fed else case.constant(value, name=name)


def factors(case: Case, shape: Shape, dtype: str = "float32") -> Array:
    """Terms of a dot product that all matter. Many are drawn from a few values, to compress."""
    if np.prod(shape) <= 200:
        return case.draw.nonzero(shape, dtype)
    few = case.draw.nonzero([3], dtype)
    return case.draw.choice(shape, np.concatenate([few, -few]))
