"""`assay explain` and `assay fuzz`, on a worker whose fault lies in one op."""

import json
import shlex
import subprocess
import sys

import pytest


@pytest.fixture
def faulty(assay):
    """The real worker, behind a filter that turns every Relu of a request into a Tanh."""
    swap = r"""
import os
while chunk := os.read(0, 1 << 20):
    os.write(1, chunk.replace(b"\x12\x04Relu", b"\x12\x04Tanh"))"""
    (assay.folder / "swap.py").write_text(swap)
    worker = shlex.quote(str(assay.bin / "assay-worker"))
    return "--worker", f"faulty={shlex.quote(sys.executable)} swap.py | {worker}"


@pytest.fixture
def model(assay):
    graph = assay.negation()["graph"] + "".join(
        f'node {{ name: "{name}" op: "{op}" input: "{source}" }}'
        for name, op, source in [("a", "Exp", "y"), ("b", "Relu", "a"), ("c", "Sin", "b")]
    )
    (assay.folder / "model.pbtxt").write_text(graph)
    assay("record", "model.pbtxt", "--shape", "x=5", "--output", "c", "-o", "model.zip")
    return "model.zip"


def test_explain_writes_the_wrong_node_as_a_case_that_still_fails(assay, model, faulty):
    done = assay("explain", model, "--case", "model", *faulty)
    assert done.returncode == 0, done.stderr
    assert 'The first wrong node is node "b" (Relu)' in done.stdout
    assert "has 1 node:" in done.stdout
    assert assay.run("reduced.zip").returncode == 0
    suggested = done.stdout.split("Run it with:\n")[1]
    rerun = subprocess.run(suggested, shell=True, cwd=assay.folder, capture_output=True)
    assert rerun.returncode == 1


def test_explain_writes_nothing_for_a_case_that_passes(assay, model):
    done = assay("explain", model)
    assert (done.returncode, "nothing to explain" in done.stdout) == (1, True)
    assert not (assay.folder / "reduced.zip").exists()
    assert "name one backend" in assay("explain", model, "--backend", "reference").stderr


def test_a_graph_depends_only_on_its_seed_and_number(assay):
    def last_graph(name, *flags):
        assay("fuzz", *flags, "--save", name)
        case = json.loads((assay.folder / name / "manifest.json").read_text())["cases"][-1]
        files = [case["graph"], *case["inputs"].values()]
        return [(assay.folder / name / file).read_bytes() for file in files]

    alone = last_graph("alone", "--seed", 5, "--first", 9, "--count", 1)
    assert alone == last_graph("batch", "--seed", 5, "--count", 10)
    assert alone != last_graph("other", "--seed", 6, "--count", 10)


def test_fuzz_saves_each_failure_reduced(assay, faulty):
    done = assay("fuzz", "--count", 100, *faulty, "-o", "found")
    saved = list((assay.folder / "found").iterdir())
    assert done.returncode == 1
    assert f"{len(saved)} fail" in done.stdout.splitlines()[-1]
    assert done.stdout.count("(Relu).\nThe smallest piece that still fails has 1 node") == len(
        saved
    )
    assert assay.run("found").returncode == 0
