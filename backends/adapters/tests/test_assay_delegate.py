"""libassay_delegate.so and its faulty variant, in LiteRT's own interpreter."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType, load_delegate
from small_models import model, tensor

RNG = np.random.default_rng(1)


@pytest.fixture
def own(assay):
    return lambda **options: load_delegate(
        str(assay.bin.parent / "lib/libassay_delegate.so"), options
    )


@pytest.fixture
def faulty(assay):
    return lambda **options: load_delegate(
        str(assay.bin.parent / "lib/libfaulty_delegate.so"), options
    )


def load(contents, *delegates):
    return Interpreter(
        model_content=contents,
        experimental_delegates=list(delegates),
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    )


def run(interpreter, *inputs):
    indices = [details["index"] for details in interpreter.get_input_details()]
    for index, value in zip(indices, inputs, strict=True):
        interpreter.resize_tensor_input(index, value.shape)
    interpreter.allocate_tensors()
    for index, value in zip(indices, inputs, strict=True):
        interpreter.set_tensor(index, value)
    interpreter.invoke()
    return [
        interpreter.get_tensor(details["index"]) for details in interpreter.get_output_details()
    ]


def partitions(interpreter):
    """The outputs of each of the delegate's kernels."""
    ops = interpreter._get_ops_details()
    return [op["outputs"].tolist() for op in ops if op["op_name"] == "DELEGATE"]


def floats(*shape):
    return RNG.uniform(-1, 1, shape).astype(np.float32)


def constant(value, **fields):
    return tensor(list(value.shape), dtype=value.dtype.name.upper(), value=value, **fields)


def scaled(scale, zero_point=0):
    return schema.QuantizationParametersT(scale=[scale], zeroPoint=[zero_point])


def float_network():
    """Its options all differ, and LiteRT must run the SIN in its middle."""
    convolution = schema.Conv2DOptionsT(
        padding=schema.Padding.VALID,
        strideW=1,
        strideH=2,
        dilationWFactor=3,
        fusedActivationFunction=schema.ActivationFunctionType.RELU_N1_TO_1,
    )
    operators = [
        ("CONV_2D", [0, 1, 2], [3], convolution),
        ("SIN", [3], [4]),
        ("SOFTMAX", [4], [5], schema.SoftmaxOptionsT(beta=0.5)),
    ]
    operands = [tensor([1, 7, 9, 3]), constant(floats(5, 3, 2, 3)), constant(floats(5))]
    return model(operators, operands + [tensor([1, 3, 6, 5]) for _ in range(3)], [0], [5])


def test_it_agrees_with_litert_at_each_input_size(own):
    contents = float_network()
    interpreter = load(contents, own(threads=2))
    assert partitions(interpreter) == [[3], [5]]
    for shape in [(1, 7, 9, 3), (2, 40, 31, 3), (1, 7, 9, 3)]:
        x = floats(*shape)
        np.testing.assert_allclose(run(interpreter, x), run(load(contents), x), atol=1e-6)


def test_it_passes_the_suites_of_the_builtins_that_have_options(assay, monkeypatch):
    monkeypatch.setenv("ASSAY_PYTHON", sys.executable)
    families = "conv depthwise other_conv matmul image join reduce shape reorder gather normalize"
    suites = {f"tflite_{family}" for family in families.split()}
    paths = [assay.testdata / f"{suite}.zip" for suite in suites]
    library = assay.bin.parent / "lib/libassay_delegate.so"
    results = assay.run(*paths, "--delegate", library, "--jobs", 1).report["results"]
    # LiteRT refuses an invalid model before the delegate sees it.
    never_taken = ("the delegate declined every node", "LiteRT does not load the model")
    taken = [result for result in results if not result.get("message", "").startswith(never_taken)]
    assert [result for result in taken if result["status"] != "pass"] == []
    assert {result["suite"] for result in taken} == suites


def test_a_fed_value_may_decide_a_shape(own):
    tensors = [tensor([6]), tensor([2], dtype="INT32"), tensor([1, 1]), tensor([1, 1])]
    interpreter = load(
        model([("RESHAPE", [0, 1], [2]), ("FLOOR", [2], [3])], tensors, [0, 1], [3]), own()
    )
    assert partitions(interpreter) == [[2]]
    x = floats(6) * 9
    for shape in ([2, 3], [6, 1]):
        (y,) = run(interpreter, x, np.int32(shape))
        assert y.tolist() == np.floor(x).reshape(shape).tolist()


def test_a_failure_reaches_the_caller(own):
    tensors = [constant(floats(3)), tensor([1], dtype="INT32"), tensor([1])]
    contents = model([("GATHER", [0, 1], [2], schema.GatherOptionsT())], tensors, [1], [2])
    with pytest.raises(RuntimeError, match=r"Assay's delegate: .*index 7 is not in \[0, 3\)"):
        run(load(contents, own()), np.int32([7]))


def test_a_hybrid_layer_is_taken_only_if_nothing_else_is(own):
    weights = constant(np.eye(4, dtype=np.int8), quantization=scaled(0.5))
    tensors = [tensor([1, 4]), weights, tensor([1, 4]), tensor([1, 4])]
    layer = ("FULLY_CONNECTED", [0, 1, -1], [2], schema.FullyConnectedOptionsT())
    alone = load(model([layer], tensors, [0], [2]), own())
    assert partitions(alone) == [[2]]
    # The layer rounds its input to 127ths of the largest, which these are.
    assert run(alone, np.float32([[2, 4, 6, 254]]))[0].tolist() == [[1, 2, 3, 127]]
    both = load(model([layer, ("TANH", [2], [3])], tensors, [0], [3]), own())
    assert both._get_ops_details()[-1]["inputs"].tolist() == [2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threads": "2x"}, "threads takes a number"),
        ({"isa": "mmx"}, "this machine has"),
        ({"winograd": "yes"}, "takes 0 or 1"),
        ({"fault": "null"}, 'no option is called "fault"'),
    ],
)
def test_a_bad_option_is_named(own, options, message):
    with pytest.raises(ValueError, match=message):
        own(**options)


def quantized_network():
    """relu(x + [1, 2, 3, 4, 5]) is tensor 3, and the output is that reshaped. Steps are 1."""
    relu = schema.FullyConnectedOptionsT(fusedActivationFunction=schema.ActivationFunctionType.RELU)
    tensors = [
        tensor([1, 5], dtype="INT8", quantization=scaled(1)),
        constant(np.eye(5, dtype=np.int8), quantization=scaled(1)),
        constant(np.int32([1, 2, 3, 4, 5]), quantization=scaled(1)),
        tensor([1, 5], dtype="INT8", quantization=scaled(1, 10)),
        constant(np.int32([5])),
        tensor([5], dtype="INT8", quantization=scaled(1, 10)),
    ]
    return model(
        [("FULLY_CONNECTED", [0, 1, 2], [3], relu), ("RESHAPE", [3, 4], [5])], tensors, [0], [5]
    )


@pytest.mark.parametrize(
    ("options", "change"),
    [
        ({}, [0, 0, 0, 0, 0]),
        ({"fault": "step"}, [1, 0, 0, 0, 1]),
        ({"fault": "step", "steps": 3, "period": 2}, [3, 0, 3, 0, 3]),
        ({"fault": "clamp"}, [0, 1, 0, 0, 0]),
        ({"fault": "bias"}, [-1, 0, -3, -4, -5]),
    ],
)
def test_a_planted_fault_changes_just_what_it_says(faulty, options, change):
    x = np.int8([[7, -20, 9, 30, 0]])
    (right,) = run(load(quantized_network()), x)
    interpreter = load(quantized_network(), faulty(tensor=3, **options))
    assert partitions(interpreter) == [[5]]
    assert (run(interpreter, x)[0] - right).tolist() == change


def test_the_faulty_delegate_can_refuse_decline_and_crash(faulty, assay):
    with pytest.raises(ValueError, match="return null"):
        faulty(fault="null")
    assert partitions(load(float_network(), faulty(fault="decline"))) == []

    (assay.folder / "model.tflite").write_bytes(float_network())
    script = """import sys, ai_edge_litert.interpreter as lite
delegate = lite.load_delegate(sys.argv[1], {"fault": "crash"})
lite.Interpreter("model.tflite", experimental_delegates=[delegate])"""
    command = [sys.executable, "-c", script, assay.bin.parent / "lib/libfaulty_delegate.so"]
    assert subprocess.run(command, cwd=assay.folder, check=False).returncode == -signal.SIGSEGV
