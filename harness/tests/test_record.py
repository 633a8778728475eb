"""`assay record` and `assay extract`."""

import json
import zipfile

import numpy as np
import pytest


def placeholder(name, *sizes):
    dims = " ".join(f"dim {{ size: {size} }}" for size in sizes)
    return f"""node {{ name: "{name}" op: "Placeholder"
                       attr {{ key: "dtype" value {{ type: DT_FLOAT }} }}
                       attr {{ key: "shape" value {{ shape {{ {dims} }} }} }} }}"""


@pytest.fixture
def record(assay):
    """Records y = a - b and z = -open, in a graph with a placeholder that nothing reads."""
    (assay.folder / "model.pbtxt").write_text(
        placeholder("a", -1, 3)
        + placeholder("b", 3)
        + placeholder("open", -1, -1)
        + placeholder("unread", -1, -1)
        + 'node { name: "y" op: "Sub" input: "a" input: "b" }'
        + 'node { name: "z" op: "Neg" input: "open" }'
    )
    np.save(assay.folder / "a.npy", np.array([[5, 7, 9]], np.float32))
    np.save(assay.folder / "b.npy", np.array([1, 2, 3], np.float32))
    np.save(assay.folder / "y.npy", np.array([[4, 5, 6]], np.float32))
    return lambda flags: assay("record", "model.pbtxt", *flags.split())


def read_folder(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    (case,) = manifest["cases"]
    files = case["inputs"] | case["outputs"]
    return manifest, {name: np.load(folder / file) for name, file in files.items()}


def test_inputs_that_are_not_given_are_random(assay, record):
    done = record("--input b=b.npy --shape open=2,5 --output y --output z -o out/")
    assert done.returncode == 0, done.stderr
    manifest, tensors = read_folder(assay.folder / "out")
    assert (manifest["suite"], manifest["oracle"][:15]) == ("out", "assay reference")
    shapes = {name: tensor.shape for name, tensor in tensors.items()}
    assert shapes == {"a": (1, 3), "b": (3,), "open": (2, 5), "y": (1, 3), "z": (2, 5)}
    assert len(np.unique(tensors["open"])) == 10
    np.testing.assert_array_equal(tensors["y"], tensors["a"] - np.float32([1, 2, 3]))


def test_the_seed_decides_every_byte_of_a_zip(assay, record):
    def recorded(seed):
        assert record(f"--output y --seed {seed} -o s.zip").returncode == 0
        return (assay.folder / "s.zip").read_bytes()

    assert recorded(1) == recorded(1) != recorded(2)
    with zipfile.ZipFile(assay.folder / "s.zip") as archive:
        assert {entry.date_time for entry in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}
    assert assay.run("s.zip").statuses("optimized") == {"model": "pass"}


def test_given_outputs_are_stored_and_checked(assay, record):
    inputs = "--input a=a.npy --input b=b.npy"
    assert record(f"{inputs} --output y=y.npy -o right").stderr == ""
    assert read_folder(assay.folder / "right")[0]["oracle"] == "given .npy files"
    assert "warning" in record(f"{inputs} --output y=a.npy -o wrong.zip").stderr
    assert assay.run("wrong.zip").statuses("reference") == {"model": "fail"}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--output z", "give --shape open="),
        ("--output Y", 'close names: "y"'),
        ("--output y --output y:0", "twice"),
        ("--output y --input a", "NAME=FILE.npy"),
        ("--output y --input a=gone.npy", "gone.npy"),
        ("--output y --shape a=2,x", '"x" is not a size'),
        ("--output y --shape unread=2", "not a placeholder that needs"),
        ("--output y --shape a=2,4", 'node "y" (Sub)'),
        ("--output y=y.npy", "cannot match random inputs"),
    ],
)
def test_a_wrong_call_names_its_cause_and_writes_nothing(assay, record, flags, cause):
    done = record(f"{flags} -o s.zip")
    assert done.returncode == 2
    assert cause in done.stderr
    assert not (assay.folder / "s.zip").exists()


def test_extract_keeps_an_expected_error_and_ignores_paths_in_names(assay):
    case = assay.negation() | {"outputs": {"y": None}, "expect_error": "just because"}
    assay.write_suite("s", {"../../up": case, "other": assay.negation()})
    assert assay("extract", "s.zip", "--case", "../../up", "-o", "one").returncode == 0
    assert sorted(path.name for path in assay.folder.iterdir()) == ["one", "s.zip"]
    assert "just because" in assay.run("one").results("reference")["../../up"]["message"]


def test_extract_leaves_a_folder_that_holds_files_alone(assay):
    assay.write_suite("s", {"a": assay.negation()})
    (assay.folder / "mine").mkdir()
    (assay.folder / "mine/manifest.json").write_text("mine")
    before = sorted(assay.folder.rglob("*"))
    done = assay("extract", "s.zip", "-o", "mine")
    assert (done.returncode, "not empty" in done.stderr) == (2, True)
    assert sorted(assay.folder.rglob("*")) == before


def test_a_tensorflow_lite_case_keeps_the_uncertainty_of_its_decimals(assay):
    example = (
        "inputs,1\nname,x\ndtype,float32\nshape,1\nvalues,0.000012345\n"
        "outputs,1\nname,y\ndtype,float32\nshape,1\nvalues,-0.000012346\n"
    )
    files = {"n.pbtxt": assay.negation()["graph"], "n.inputs": "test_cases,2\n" + example * 2}
    assay.write_zip("lite.zip", files | {"manifest.txt": "n\n"})
    assert assay("extract", "lite.zip", "-o", "one").returncode == 0
    assert assay.run("one").statuses("reference") == {"n#0": "pass", "n#1": "pass"}

    path = assay.folder / "one/manifest.json"
    manifest = json.loads(path.read_text())
    del manifest["cases"][0]["uncertainty"]
    manifest["cases"][1]["uncertainty"] = -1
    path.write_text(json.dumps(manifest))
    assert assay.run("one").statuses("reference") == {"n#0": "fail", "n#1": "error"}


def test_without_an_output_it_lists_the_candidates(assay):
    graph = (
        assay.negation()["graph"]
        + """
        node { name: "scores" op: "Exp" input: "y" }
        node { name: "sizes" op: "Shape" input: "x" }"""
    )
    (assay.folder / "two.pbtxt").write_text(graph)
    done = assay("record", "two.pbtxt", "-o", "two.zip")
    assert done.returncode == 2
    assert done.stderr.endswith("nothing reads are:\n  scores (Exp)\n  sizes (Shape)\n")
