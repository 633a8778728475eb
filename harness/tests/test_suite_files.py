"""Suites as people really save them, and broken ones."""

import json
import zipfile

import numpy as np
import pytest


@pytest.fixture
def files(assay):
    return assay.suite_files("s", {"a": assay.negation(), "b": assay.negation()})


def as_windows_text(contents):
    if isinstance(contents, bytes):
        return contents
    return "\ufeff" + contents.replace("\n", "\r\n") + "\r\n\r\n"


@pytest.mark.parametrize(
    "resave",
    [
        lambda files: (
            {f"s/{name}": contents for name, contents in files.items()}
            | {"s/": "", "s/.DS_Store": "x", "__MACOSX/s/._manifest.json": "x"}
        ),
        lambda files: {name.replace("/", "\\"): contents for name, contents in files.items()},
        lambda files: {f"./{name}": contents for name, contents in files.items()},
        lambda files: {name: as_windows_text(contents) for name, contents in files.items()},
    ],
    ids=["finder", "backslashes", "dot", "windows_text"],
)
def test_a_suite_that_was_saved_again_still_passes(assay, files, resave):
    assay.write_zip("Prüfung 1.ZIP", resave(files))
    assert assay.run(".").statuses("optimized") == {"a": "pass", "b": "pass"}


def test_an_unpacked_suite_is_found_in_a_folder(assay, files):
    with zipfile.ZipFile(assay.write_zip("s.zip", files)) as archive:
        archive.extractall(assay.folder / "deep/er")
    assert assay.run("deep").statuses("optimized") == {"a": "pass", "b": "pass"}
    assert "two suites are named" in assay.run(".").stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"graph": "gone.pb"}, "gone.pb: the suite has no such file"),
        ({"graph": "../s.zip"}, "leads outside the suite"),
        ({"graph": "0/inputs0.npy"}, "0/inputs0.npy: not a binary GraphDef"),
        ({"graph": 3}, '"graph" must be of type string'),
        ({"inputs": {"x": "0/graph.pbtxt"}}, "0/graph.pbtxt: not a .npy file"),
        ({"inputs": {}}, "is needed but not fed"),
        ({"outputs": {"Y": "0/outputs0.npy"}}, 'no node "Y"; close names: "y"'),
        ({"outputs": {"y:1": "0/outputs0.npy"}}, "has 1 outputs"),
        ({"outputs": {}}, "nothing could be checked"),
    ],
)
def test_a_broken_case_is_an_error_and_the_others_run(assay, files, change, cause):
    manifest = json.loads(files["manifest.json"])
    manifest["cases"][0].update(change)
    run = assay.run(assay.write_zip("s.zip", files | {"manifest.json": json.dumps(manifest)}))
    assert run.returncode == 1
    for backend in ("reference", "optimized"):
        assert run.statuses(backend) == {"a": "error", "b": "pass"}
        assert 's.zip: case "a": ' in run.results(backend)["a"]["message"]
        assert cause in run.results(backend)["a"]["message"]


def test_format_1_does_not_cast_an_input(assay):
    case = assay.negation() | {"inputs": {"x": np.array([1.0, 2, 3])}}
    result = assay.run(assay.write_suite("s", {"a": case})).results("optimized")["a"]
    assert result["status"] == "error"
    assert "is float64, but its placeholder takes float32" in result["message"]


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ('{"format": 2, "suite": "s", "cases": []}', "format 2"),
        ('{"format": 1, "suite": "a/b", "cases": []}', "cannot name a suite"),
        ('{"format": 1, "suite": "s", "cases": [{"name": "a"}, {"name": "a"}]}', "two cases"),
        ('{"format": 1,', "manifest.json: parse error"),
        ("[" * 100_000, "nests more than"),
    ],
    ids=["newer", "slash", "twins", "truncated", "deep"],
)
def test_an_unreadable_manifest_exits_2(assay, manifest, cause):
    run = assay.run(assay.write_zip("s.zip", {"manifest.json": manifest}))
    assert run.returncode == 2
    assert cause in run.stderr


def test_a_file_that_is_no_zip_says_what_it_is(assay, files):
    path = assay.write_zip("s.zip", files)
    path.write_bytes(path.read_bytes()[:-30])
    assert "truncated or corrupt" in assay.run(path).stderr
    path.write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n")
    assert "git lfs pull" in assay.run(path).stderr


def test_the_size_limit_refuses_a_file_before_unpacking_it(assay, files):
    suite = assay.write_zip("s.zip", files | {"0/inputs0.npy": bytes(1 << 20)})
    run = assay.run(suite, "--size-limit", "64KiB")
    assert run.statuses("optimized") == {"a": "error", "b": "pass"}
    assert "above the size limit" in run.stdout


def tflite_files(assay, examples):
    """An op-test zip of TensorFlow Lite's whose stored input is not of the placeholder's dtype."""
    text = f"test_cases,{len(examples)}\n"
    for values in examples:
        text += "inputs,1\nname,x\ndtype,int32\nshape,2\nvalues,1.000000000,-2.000000000\n"
        text += f"outputs,1\nname,y\ndtype,float32\nshape,2\nvalues,{values}\n"
    return {
        "manifest.txt": "out/neg_1 out/neg_shape=[2,1],kind='a/b'\n",
        "out/neg_1.pbtxt": assay.negation()["graph"],
        "out/neg_1.inputs": text,
        "report.html": "",
    }


def test_a_tensorflow_lite_zip_is_told_by_its_manifest(assay):
    files = tflite_files(assay, ["-1.000000000,2.000000000"])
    run = assay.run(assay.write_zip("neg.zip", {n: as_windows_text(c) for n, c in files.items()}))
    result = run.results("optimized")["neg_shape=[2,1],kind='a/b'"]
    assert (result["suite"], result["status"]) == ("neg", "pass")
    assert result["parameters"] == {"shape": "[2,1]", "kind": "'a/b'"}


def test_each_of_its_examples_is_judged(assay):
    right, wrong = "-1.000000000,2.000000000", "-1.000000000,inf"
    assert assay.run(assay.write_zip("n.zip", tflite_files(assay, [right, right]))).returncode == 0
    files = tflite_files(assay, [right, wrong, right])
    assert assay.run(assay.write_zip("n.zip", files)).returncode == 1


def test_its_missing_graph_names_the_generator_flag(assay):
    files = tflite_files(assay, ["-1.000000000,2.000000000"])
    del files["out/neg_1.pbtxt"]
    assert "--save_graphdefs" in assay.run(assay.write_zip("neg.zip", files)).stdout
