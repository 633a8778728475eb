"""Suites that hold .tflite models: format 2, and the converted models of upstream's op tests."""

import json
import re
import zipfile
from io import BytesIO

import numpy as np
import pytest


@pytest.fixture
def lite(assay):
    """The files of a suite with one case, "a": a float NEG from the conformance suite."""
    with zipfile.ZipFile(assay.testdata / "tflite_unary.zip") as archive:
        cases = json.loads(archive.read("manifest.json"))["cases"]
        case = next(c for c in cases if "NEG" in c["name"] and "float32" in c["name"])
        names = [case["graph"], *case["inputs"].values(), *case["outputs"].values()]
        return {**case, "name": "a"}, {name: archive.read(name) for name in names}


def run_case(assay, case, files, suite_format=2):
    manifest = json.dumps({"format": suite_format, "suite": "s", "cases": [case]})
    suite = assay.write_zip("s.zip", files | {"manifest.json": manifest})
    return assay.run(suite).results("optimized")["a"]


def test_a_tensor_may_be_keyed_by_its_index(assay, lite):
    case, files = lite
    (x,), (y,) = case["inputs"].values(), case["outputs"].values()
    result = run_case(assay, case | {"inputs": {"#0": x}, "outputs": {"#1": y}}, files)
    assert (result["status"], result["ops"]) == ("pass", ["NEG"])
    assert result["outputs"][0]["name"] == "#1"


def test_format_1_cannot_hold_one(assay, lite):
    result = run_case(assay, *lite, suite_format=1)
    assert result["status"] == "error"
    assert 'needs "format": 2' in result["message"]


def test_a_truncated_model_is_an_error_that_names_the_file(assay, lite):
    case, files = lite
    result = run_case(assay, case, files | {case["graph"]: files[case["graph"]][:100]})
    assert result["status"] == "error"
    assert f"{case['graph']}: the .tflite is truncated" in result["message"]


def test_a_model_with_a_zip_after_it_is_no_suite(assay, lite):
    case, files = lite
    labels = assay.write_zip("labels.zip", {"labels.txt": "cat"}).read_bytes()
    (assay.folder / "m.tflite").write_bytes(files[case["graph"]] + labels)
    assert (
        "a TensorFlow Lite model; `assay record` makes a suite" in assay("run", "m.tflite").stderr
    )


def test_an_op_test_runs_its_converted_model_if_asked_or_if_it_has_no_other(assay, lite):
    case, files = lite
    (x,), (y,) = case["inputs"], case["outputs"]
    shape = np.load(BytesIO(files[case["inputs"][x]])).shape
    tensor = "name,{}\ndtype,float32\nshape," + ",".join(map(str, shape)) + "\nvalues,{}\n"
    values = {sign: ",".join([f"{sign}1.000000000"] * int(np.prod(shape))) for sign in ("", "-")}
    converted = {
        "manifest.txt": "a\n",
        "a.bin": files[case["graph"]],
        "a.inputs": f"test_cases,1\ninputs,1\n{tensor.format(x, values[''])}"
        f"outputs,1\n{tensor.format(y, values['-'])}",
    }
    both = converted | {"a.pbtxt": assay.negation(node=y)["graph"].replace('"x"', f'"{x}"')}
    nameless = {"a.inputs": re.sub(r"name,.*\n", "", converted["a.inputs"])}
    # Only the converted model tells which of this graph's two results is meant.
    forked = {"a.pbtxt": both["a.pbtxt"] + f'node {{ name: "other" op: "Abs" input: "{x}" }}'}
    for contents, flags, op in [
        (converted, [], "NEG"),
        (converted | nameless, [], "NEG"),
        (converted | nameless | forked, [], "Neg"),
        (both, [], "Neg"),
        (both, ["--converted"], "NEG"),
    ]:
        result = assay.run(assay.write_zip("neg.zip", contents), *flags).results("optimized")["a"]
        assert (result["status"], result["ops"]) == ("pass", [op])
