"""Honest habits of LiteRT's kernels pass, and wrong results beside them do not."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from small_models import model, tensor, write_suite
from speaking import BACKENDS, command


def quantized(shape, name, scale, zero_point=0, dtype="INT8", **fields):
    parameters = schema.QuantizationParametersT(scale=[scale], zeroPoint=[zero_point])
    return tensor(shape, name, dtype, quantization=parameters, **fields)


def dequantization(ulps_of_offset=0):
    """The built-in kernel rounds q * scale and zero * scale before it subtracts."""
    q, scale = np.arange(96, 128, dtype=np.int8), np.float32(0.0094)
    tensors = [quantized([32], "q", scale, 127), tensor([32], "y")]
    reals = (q - np.float32(127)) * scale + ulps_of_offset * np.spacing(127 * scale)
    graph = model([("DEQUANTIZE", [0], [1])], tensors, [0], [1])
    return {"graph": graph, "inputs": {"q": q}, "outputs": {"y": reals}}


def comparison(stored=(True, False, True, False)):
    """The kernels find the first pair equal: it is 0.02 steps apart, and the third 0.98."""
    tensors = [
        quantized([4], "a", 0.007839),
        quantized([4], "b", 0.007841),
        tensor([4], "y", "BOOL"),
    ]
    return {
        "graph": model([("LESS", [0, 1], [2])], tensors, [0, 1], [2]),
        "inputs": {"a": np.int8([80, 0, -81, 81]), "b": np.int8([80, 0, -80, 80])},
        "outputs": {"y": np.array(stored)},
    }


def overflow(stored=-107):
    """30000 * 30000 + 2**31 - 1 wraps to -1.25e9, in steps of 2**30 / 92."""
    tensors = [
        quantized([1, 1], "x", 300),
        quantized([1, 1], "features", 1, value=np.int8(1)),
        quantized([1, 1], "times", 1, dtype="INT16", value=np.int16(30000)),
        quantized([1], "bias", 1, dtype="INT32", value=np.int32(2**31 - 1)),
        quantized([1, 1], "memory", 1, dtype="INT16", isVariable=True),
        quantized([1, 1], "y", 2**30 / 92),
    ]
    options = schema.SVDFOptionsT(rank=1, fusedActivationFunction=1)
    return {
        "graph": model([("SVDF", [0, 1, 2, 3, 4], [5], options)], tensors, [0], [5]),
        "inputs": {"x": np.int8([[100]])},
        "outputs": {"y": np.int8([[stored]])},
    }


def faint_channels(operator):
    """XNNPACK starts each sum from the bias, so it rounds at that scale for each term."""
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, [1, 5, 5, 64]).astype(np.float32)
    is_depthwise = operator == "DEPTHWISE_CONV_2D"
    weights = random.normal(0, 1e-5, [1 if is_depthwise else 64, 5, 5, 64]).astype(np.float32)
    bias = random.uniform(0.5, 1, 64).astype(np.float32)
    tensors = [
        tensor(x.shape, "x"),
        tensor(weights.shape, value=weights),
        tensor([64], value=bias),
        tensor([1, 1, 1, 64], "y"),
    ]
    window = {"padding": schema.Padding.VALID, "strideW": 1, "strideH": 1}
    terms = np.float64(x) * weights
    if is_depthwise:
        options, axes = schema.DepthwiseConv2DOptionsT(depthMultiplier=1, **window), (0, 1, 2)
    else:
        options, axes = schema.Conv2DOptionsT(**window), (1, 2, 3)
    return {
        "graph": model([(operator, [0, 1, 2], [3], options)], tensors, [0], [3]),
        "inputs": {"x": x},
        "outputs": {"y": np.float32(terms.sum(axes) + bias).reshape(1, 1, 1, 64)},
    }


def test_xnnpack_may_start_its_sums_from_the_bias(assay):
    cases = {operator: faint_channels(operator) for operator in ("CONV_2D", "DEPTHWISE_CONV_2D")}
    run = assay.run(write_suite(assay, cases), "--worker", f"it={command('litert')}", "--jobs", 1)
    assert run.statuses("it") == dict.fromkeys(cases, "pass"), run.stdout


def test_xnnpack_may_break_a_detectors_ties_its_own_way(assay):
    suite = BACKENDS.parent / "testdata/networks.zip"
    run = assay.run(suite, "--filter", "*/detector", "--worker", f"it={command('litert')}")
    assert run.statuses("it")["detector"] in ("pass", "inconclusive"), run.stdout


@pytest.mark.parametrize("backend", ["litert_builtin", "litert_reference"])
def test_litert_does_not_fail(assay, backend):
    cases = {make.__name__: make() for make in (dequantization, comparison, overflow)}
    run = assay.run(write_suite(assay, cases), "--worker", f"it={command(backend)}", "--jobs", 1)
    # As for floats, a final boolean that rounding may flip cannot be judged.
    assert run.statuses("it") == dict.fromkeys(cases, "pass") | {"comparison": "inconclusive"}


def test_results_that_go_further_are_rejected(assay):
    cases = {
        "eight ulps": dequantization(8),
        "equal values differ": comparison([True, True, True, False]),
        "a step apart is equal": comparison([True, False, False, False]),
        "saturated": overflow(127),
    }
    run = assay.run(write_suite(assay, cases), "--backend", "reference")
    assert run.statuses("reference") == dict.fromkeys(cases, "fail"), run.stdout
