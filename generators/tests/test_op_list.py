"""The op table agrees with TensorFlow's own registry."""

import pytest
from google.protobuf import text_format
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.framework import op_def_registry


@pytest.fixture
def ops(assay):
    assert assay("ops", "--format", "pb", "-o", "ops.pb").returncode == 0
    return op_def_pb2.OpList.FromString((assay.folder / "ops.pb").read_bytes()).op


def arguments(listed):
    return [(a.name, a.type, a.type_attr, a.number_attr, a.type_list_attr) for a in listed]


def default(attribute):
    return str(attribute.default_value) if attribute.HasField("default_value") else None


def disagreements(ours, theirs):
    for side in ("input_arg", "output_arg"):
        if arguments(getattr(ours, side)) != arguments(getattr(theirs, side)):
            yield f"{side} should be {arguments(getattr(theirs, side))}"
    unlisted = {attribute.name: attribute for attribute in theirs.attr}
    for attribute in ours.attr:
        real = unlisted.pop(attribute.name, None)
        if real is None:
            yield f"there is no attribute {attribute.name}"
        elif (attribute.type, default(attribute)) != (real.type, default(real)):
            yield f"{real.name} should be {real.type} = {default(real)}"
    for real in unlisted.values():
        yield f"{real.name}: {real.type} = {default(real)} is missing"


def test_the_text_form_is_the_binary_one(assay, ops):
    parsed = text_format.Parse(assay("ops", "--format", "pbtxt").stdout, op_def_pb2.OpList())
    assert parsed.op == ops
    assert "Conv2D" in [op.name for op in ops]


def test_arguments_and_attributes_are_those_of_tensorflow(ops):
    found = [
        f"{op.name}: {problem}"
        for op in ops
        for problem in disagreements(op, op_def_registry.get(op.name))
    ]
    # Assay reads any placeholder whose shape is missing, and its list says so.
    assert found == ["PlaceholderWithDefault: shape should be shape = None"]
