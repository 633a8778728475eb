"""`assay explain` and `assay fuzz`, on a worker whose fault lies in one op."""

import json
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest


def swapping(assay, swaps):
    """The real worker, behind a filter that turns ops of four letters into others."""
    swap = r"""
import os, sys
swaps = [os.fsencode(pair).split(b":") for pair in sys.argv[1:]]
while chunk := os.read(0, 1 << 20):
    for op, other in swaps:
        chunk = chunk.replace(b"\x12\x04" + op, b"\x12\x04" + other)
    os.write(1, chunk)"""
    (assay.folder / "swap.py").write_text(swap)
    worker = shlex.quote(str(assay.bin / "assay-worker"))
    return "--worker", f"faulty={shlex.quote(sys.executable)} swap.py {swaps} | {worker}"


@pytest.fixture
def faulty(assay):
    return swapping(assay, "Relu:Tanh")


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


def test_explain_says_what_it_does_and_saves_the_outputs(assay, model, faulty):
    done = assay("explain", model, *faulty, "--save-outputs", "out")
    assert "judging the whole case" in done.stderr
    assert "shrinking the shapes of fault 1" in done.stderr
    assay("extract", model, "-o", "unpacked")
    (case,) = json.loads((assay.folder / "unpacked/manifest.json").read_text())["cases"]
    a = np.exp(-np.load(assay.folder / "unpacked" / case["inputs"]["x"]))

    def saved(name):
        return np.load(assay.folder / "out" / f"{name}.npy")

    assert saved("0-c.actual") == pytest.approx(np.sin(np.tanh(a)), 1e-5)
    assert saved("0-c.expected") == pytest.approx(np.sin(a), 1e-5)
    assert saved("fault1/0-b.actual") == pytest.approx(np.tanh(a[:1]), 1e-5)
    assert "cannot write" in assay("explain", model, *faulty, "--save-outputs", "out").stderr


@pytest.mark.parametrize("target", ["reduced.zip", "folder"])
def test_explain_goes_on_to_the_other_wrong_nodes(assay, target):
    faulty = swapping(assay, "Relu:Tanh Sinh:Cosh Atan:Sqrt")
    ops = ["Exp", "Relu", "Sin", "Sinh", "Abs", "Relu", "Atan", "Cos"]
    graph = assay.negation(node="n0")["graph"] + "".join(
        f'node {{ name: "n{i + 1}" op: "{op}" input: "n{i}" }}' for i, op in enumerate(ops)
    )
    (assay.folder / "chain.pbtxt").write_text(graph)
    assay("record", "chain.pbtxt", "--shape", "x=70,90", "--output", "n8", "-o", "chain.zip")
    done = assay("explain", "chain.zip", *faulty, "-o", target)
    found = re.findall(r'The (\w+) wrong node is node "(\w+)"', done.stdout)
    assert found == [("first", "n2"), ("next", "n4"), ("next", "n7")]
    assert '1 more of that op fails alone: "n6"' in done.stdout
    assert done.stdout.count("input float32[1,1]") == 3
    cases = ["chain", "chain,fault=2", "chain,fault=3"]
    assert assay.run(target, *faulty).statuses("faulty") == dict.fromkeys(cases, "fail")
    assert assay.run(target).returncode == 0

    done = assay("explain", "chain.zip", *faulty, "--faults", 2)
    assert (done.stdout.count("wrong node is"), "There may be more" in done.stdout) == (2, True)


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
