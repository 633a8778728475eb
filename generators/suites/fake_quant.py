"""Fake quantization."""

from collections.abc import Sequence

import numpy as np

from generators import Case, Outputs, Shape, forbidden, grid, ops, suite

# Ranges whose zero needs no nudge, a nudge down or up, and ranges that do not hold zero.
RANGES = [[-2, 1], [-1.1, 1.7], [-0.3, 2.2], [0.5, 2], [-2, -0.5]]
FORMS = ["attributes", "tensors"]


@suite(
    "fake_quant",
    grid(form=FORMS, bounds=RANGES, bits=[3, 8], narrow=[False, True]),
    grid(form=FORMS, bits=[2, 16], shape=[[], [2, 3, 5], [0]]),
    forbidden("the bits are not from 2 to 16", form=FORMS, bits=[1, 17]),
    forbidden("min is not below max", form=["attributes"], bounds=[[1, 1], [1, -1]]),
)
def fake_quant(
    case: Case,
    form: str,
    bounds: Sequence[float] = (-1.1, 1.7),
    bits: int = 8,
    narrow: bool = False,
    shape: Shape = (33,),
) -> Outputs:
    x = case.input(case.draw.uniform(shape, "float32", -2.5, 2.5))
    levels = {"num_bits": bits, "narrow_range": narrow}
    if form == "attributes":
        return ops.FakeQuantWithMinMaxArgs(inputs=x, min=bounds[0], max=bounds[1], **levels)
    low, high = (case.input(bound, "float32") for bound in bounds)
    return ops.FakeQuantWithMinMaxVars(inputs=x, min=low, max=high, **levels)


@suite("fake_quant")
def defaults(case: Case) -> Outputs:
    x = case.draw.sprinkle(case.draw.uniform([17], "float32", -8, 8), [np.inf, -np.inf, 0])
    return ops.FakeQuantWithMinMaxArgs(inputs=case.input(x))


@suite(
    "fake_quant",
    grid(shape=[[6], [4, 6], [2, 2, 3, 6]], bits=[4, 8], narrow=[False, True]),
    forbidden("each channel needs a range", shape=[[6, 4]]),
)
def per_channel(case: Case, shape: Shape, bits: int = 8, narrow: bool = False) -> Outputs:
    """The last channel's range is [0, 0], which gives zeros."""
    low, high = np.array([*RANGES, [0, 0]], "float32").T
    return ops.FakeQuantWithMinMaxVarsPerChannel(
        inputs=case.input(case.draw.uniform(shape, "float32", -2.5, 2.5)),
        min=case.constant(low),
        max=case.constant(high),
        num_bits=bits,
        narrow_range=narrow,
    )
