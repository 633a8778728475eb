"""Operands for the ops that have weights, ordinary or at a corner of quantized arithmetic."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from generators.tflite.case import Case, typed
from generators.tflite.model import Tensor
from generators.tflite.quantization import Quantization, limits, three_digits, zero_point_at
from generators.values import Array, Shape

# Results deviate by about this much, so that they cross both bounds of RELU6.
_DEVIATION = 4


@dataclass(frozen=True)
class Corner:
    """Zero points are "lowest", "highest" or None. `integers` and `scales` name a way to draw."""

    input_zero: str | None = None
    weight_zero: str | None = None
    output_zero: str | None = None
    integers: str = "any"
    scales: str = "close"
    huge_bias: bool = False


TYPICAL = Corner()
# These show a difference or an offset that is held in 8 bits, and padding with 0.
ZERO_POINT_CORNERS = {
    "lowest_zero_points": Corner("lowest", "lowest", "lowest"),
    "highest_zero_points": Corner("highest", "highest", "highest"),
    "opposite_zero_points": Corner("highest", "lowest", "lowest"),
}
# A pair of products that saturates at 16 bits, a narrow accumulator, a left shift, and rounding.
# No case overflows an accumulator.
SUM_CORNERS = {
    "lowest_weights": Corner(integers="extreme"),
    "sums_past_16_bits": Corner("lowest", integers="aligned"),
    "huge_sums": Corner(huge_bias=True),
    "multiplier_above_1": Corner(integers="small"),
    "ties": Corner(integers="small", scales="powers_of_2"),
}
# Scales per tensor taken for scales per channel, the reverse, and a shift by more than 31 bits.
SCALE_CORNERS = {
    "one_scale": Corner(scales="one"),
    "scales_far_apart": Corner(scales="far_apart"),
    "multiplier_near_0": Corner(scales="vanishing"),
}


@dataclass(frozen=True)
class Weights:
    """`axis` runs over the output channels. `dtype` is by default what suits the input."""

    shape: Shape
    axis: int = 0
    dtype: str | None = None
    per_channel: bool = True
    fed: bool = False
    share: float = 1  # Of a channel's weights, those that take part in one sum.

    @property
    def channels(self) -> int:
        return self.shape[self.axis]

    @property
    def depth(self) -> int:
        return math.prod(self.shape) // self.channels

    def along_channels(self, vector: Array) -> Array:
        return vector.reshape([-1 if i == self.axis else 1 for i in range(len(self.shape))])


def layer_input(case: Case, shape: Shape, dtype: str, corner: Corner = TYPICAL) -> Tensor:
    x = case.random(shape, dtype, zero_point=zero_point_at(dtype, corner.input_zero))
    if x.quantization is None:
        return x
    low, high = limits(dtype)
    if corner.integers == "extreme":
        x.value = case.draw.choice(shape, np.array([low, low, high, high, low + 1], dtype))
    elif corner.integers == "aligned":
        x.value = case.spanning(shape, dtype, high - (high - low) // 4, high)
    elif corner.integers == "small":
        x.value = case.spanning(shape, dtype, x.zero_point - 3, x.zero_point + 3)
    if corner.scales == "powers_of_2":
        x.quantization = Quantization.of(0.5, x.zero_point)
    return x


def parameters(
    case: Case, x: Tensor, form: Weights, corner: Corner = TYPICAL, bias_dtype: str | None = None
) -> tuple[Tensor, Tensor]:
    """The weights and the bias of a layer that reads `x`."""
    dtype = form.dtype or {"int16": "int8"}.get(x.dtype, x.dtype)
    if dtype == "float32":
        return case.operand(float_weights(case, form), None, form.fed), float_bias(case, form)

    zero_point = 0
    if dtype == "uint8":
        end = zero_point_at(dtype, corner.weight_zero)
        zero_point = int(case.draw.rng.integers(100, 156)) if end is None else end
    per_channel = form.per_channel and dtype != "uint8" and corner.scales != "one"
    ratios = _scale_ratios(case, form.channels if per_channel else 1, corner)
    centered = _centered_weights(case, form, dtype, zero_point, corner)
    if corner.scales == "far_apart":
        centered = np.round(centered / form.along_channels(ratios)).astype(int)

    # The deviation of the sums, in units of the input's step times the weights' step.
    steps = x.value.astype(float) - x.zero_point
    terms = form.depth * form.share
    sizes = centered * form.along_channels(ratios)
    spread = (steps.std() or abs(steps.mean()) or 1) * math.sqrt(np.mean(sizes**2) * terms)
    if corner.huge_bias:
        spread = 2.0 ** (35 if x.dtype == "int16" else 30)
    input_scale = x.scale if x.quantization else 1
    scale = three_digits(_DEVIATION / (input_scale * (spread or 1)))
    scales = ratios * (0.25 if corner.scales == "powers_of_2" else scale)

    integers = (centered + zero_point).astype("int8" if dtype == "int4" else dtype)
    weights = case.operand(integers, Quantization.of(scales, zero_point, form.axis), form.fed)
    weights.dtype = dtype
    if x.quantization is None:
        return weights, float_bias(case, form)

    bias = case.draw.nonzero([form.channels]).astype(float) * spread / 2 / np.maximum(ratios, 0.5)
    if corner.huge_bias:
        # The two ends leave room for the products, and for an offset of the input's zero point.
        most = 2 * spread - 2 * form.depth * 255 * 255
        bias = case.draw.rng.permutation(np.linspace(-most, most, form.channels))
    else:
        # Cancels each channel's mean, and moves results to the side that the output can hold.
        sums = np.moveaxis(centered, form.axis, 0).reshape(form.channels, -1).sum(axis=1)
        side = {"lowest": 1.5, "highest": -1.5, None: 0}[corner.output_zero]
        bias += side * spread - steps.mean() * sums * form.share
    assert weights.quantization is not None
    quantization = Quantization.of(np.array(weights.quantization.scales) * input_scale)
    bias_dtype = bias_dtype or ("int64" if x.dtype == "int16" else "int32")
    return weights, case.constant(np.round(bias).astype(bias_dtype), quantization)


def apply(
    case: Case, op: str, *inputs: Tensor | None, corner: Corner = TYPICAL, **options: Any
) -> Tensor:
    """The layer itself, with the output's quantization that `corner` asks for."""
    x = inputs[2 if op == "TRANSPOSE_CONV" else 0]
    assert x is not None
    if corner.scales == "powers_of_2":
        # A multiplier of 1/2, so that every odd sum is a tie.
        like = typed(x.dtype, Quantization.of(0.25, x.zero_point))
        return case.op(op, *inputs, like=like, **options)
    zero_point = zero_point_at(x.dtype, corner.output_zero)
    return case.rescaling(op, *inputs, zero_point=zero_point, **options)


def float_weights(case: Case, form: Weights) -> Array:
    """Terms that all matter. Many are drawn from a few values, to compress."""
    if math.prod(form.shape) <= 64:
        drawn = case.draw.nonzero(form.shape)
    else:
        few = case.draw.nonzero([3])
        drawn = case.draw.choice(form.shape, np.concatenate([few, -few]))
    return drawn * np.float32(1.5 / math.sqrt(form.depth))


def float_bias(case: Case, form: Weights) -> Tensor:
    return case.constant(case.draw.nonzero([form.channels]))


def dense(case: Case, x: Tensor, units: int, **options: Any) -> Tensor:
    """An ordinary fully connected layer."""
    form = Weights([units, x.shape[-1]], per_channel=False)
    return apply(case, "FULLY_CONNECTED", x, *parameters(case, x, form), **options)


def _scale_ratios(case: Case, count: int, corner: Corner) -> Array:
    if count == 1 or corner.scales == "powers_of_2":
        return np.ones(count)
    if corner.scales == "far_apart":
        # Larger scales get smaller integers, so that every channel stays in range.
        return np.asarray(2.0 ** case.draw.rng.permutation(np.linspace(0, 6.5, count)))
    ratios = case.draw.rng.integers(8, 21, count) / 14
    if corner.scales == "vanishing":
        # As in a pruned network. The multipliers need shifts on both sides of 31 bits.
        ratios[::2] *= 2.0 ** -np.linspace(14, 34, len(ratios[::2])).round()
    return ratios


def _centered_weights(
    case: Case, form: Weights, dtype: str, zero_point: int, corner: Corner
) -> Array:
    low, high = (limit - zero_point for limit in limits(dtype))
    if corner.integers == "extreme":
        return case.draw.choice(form.shape, np.array([low, low, low, high, low + 1]))
    if corner.integers == "aligned":
        # Within a channel, all products have one sign.
        signs = form.along_channels(np.resize([1, -1], form.channels))
        largest = min(high, -low)
        return case.spanning(form.shape, "int64", largest * 3 // 4, largest) * signs
    if corner.integers == "small":
        return case.spanning(form.shape, "int64", -2, 2)
    # The specification keeps signed weights symmetric; only the corner above goes further.
    low += dtype != "uint8"
    if math.prod(form.shape) > 200:
        return case.draw.choice(form.shape, np.linspace(low, high, 6).astype(int))
    return case.spanning(form.shape, "int64", low, high)
