"""--isa, on `assay` and on its worker."""

import json
import platform
import re
import subprocess

import numpy as np
import pytest


@pytest.fixture
def isas(assay):
    """The sets that a wrong name lists, fastest first."""
    done = assay("run", assay.testdata / "softmax.zip", "--isa", "mmx")
    assert done.returncode == 2
    listed = re.search(r'no instruction set is called "mmx"; this machine has (.+)', done.stderr)
    assert listed, done.stderr
    return listed[1].split(", ")


def test_the_worker_lists_the_same_sets(assay, isas):
    command = [assay.bin / "assay-worker", "--isa", "mmx"]
    done = subprocess.run(command, input="", capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert done.stderr.endswith(f"this machine has {', '.join(isas)}\n")


def test_each_set_reaches_the_backend_and_the_rerun_command(assay, isas):
    suite = assay.write_suite("s", {"wrong": assay.negation((0, 0, 0))})
    for isa in isas:
        run = assay.run(suite, "--isa", isa)
        assert {b["name"]: b["isa"] for b in run.report["backends"]}["optimized"] == isa
        assert f"--backend optimized --isa {isa}" in run.results("optimized")["wrong"]["rerun"]
        assert "--isa" not in run.results("reference")["wrong"]["rerun"]
        assert f"Optimized plan ({isa})" in assay("show", suite, "--isa", isa).stdout


def test_it_warns_where_no_backend_takes_the_set(assay, isas):
    suite = assay.write_suite("s", {"a": assay.negation()})
    run = assay.run(suite, "--backend", "reference", "--isa", isas[0])
    assert run.returncode == 0
    assert "--isa applies only to --backend optimized" in run.stderr


def test_the_bench_knows_the_peak_of_the_chosen_set_alone(assay, isas):
    one = np.ones((1, 1), np.float32)
    graph = assay.negation()["graph"].replace('"Neg" input: "x"', '"MatMul" input: "x" input: "x"')
    suite = assay.write_suite(
        "s", {"a": {"graph": graph, "inputs": {"x": one}, "outputs": {"y": one}}}
    )
    backends = ["--backend", "optimized", "--worker", f"fastest={assay.bin / 'assay-worker'}"]
    brief = ["--repetitions", 1, "--repetition-time", 0.0001]
    done = assay("bench", suite, *backends, *brief, "--isa", isas[-1], "--json", "bench.json")
    assert done.returncode == 0, done.stderr
    rows = json.loads((assay.folder / "bench.json").read_text())["benchmarks"]
    has_peak = {row["run_name"]: bool(row.get("peak_flops_per_second")) for row in rows}
    assert has_peak == {"s/a/optimized": True, "s/a/fastest": len(isas) == 1}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it is about x86-64")
@pytest.mark.parametrize(("cpu", "sets"), [("", "avx2, portable"), (",-xsave", "portable")])
def test_avx2_needs_a_system_that_saves_its_registers(assay, isas, cpu, sets):
    if "portable" not in isas:
        pytest.skip("this build has one set")
    command = ["qemu-x86_64", "-cpu", f"Haswell{cpu}", assay.bin / "assay-worker", "--isa", "mmx"]
    done = subprocess.run(command, input="", capture_output=True, text=True, check=False)
    assert done.stderr.endswith(f"this machine has {sets}\n")
