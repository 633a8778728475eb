"""--scope, and the scope that a backend states."""

import json
import re

import numpy as np
import pytest


@pytest.fixture
def example(assay):
    scope = assay.testdata.parent / "backends/plugins/example.scope"
    return ["--plugin", assay.bin.parent / "plugins/example.so", "--scope", scope]


@pytest.fixture
def suite(assay):
    def identity(dtype):
        x = np.ones(2, dtype)
        graph = 'node { name: "x" op: "Placeholder" } node { name: "y" op: "Identity" input: "x" }'
        return {"graph": graph, "inputs": {"x": x}, "outputs": {"y": x}}

    cases = {"neg": assay.negation(), "float": identity(np.float32), "int": identity(np.int32)}
    return assay.write_suite("s", cases)


def scope_of(assay, text):
    (assay.folder / "scope.txt").write_text(text)
    return ["--backend", "optimized", "--scope", "scope.txt"]


def test_the_example_is_green_within_its_scope(assay, example):
    run = assay.run(*example, "--jobs", 1)
    assert (run.returncode, run.stderr) == (0, "")
    results, backend = run.report["results"], run.report["backends"][0]
    passed = {use["op"] for r in results if r["status"] == "pass" for use in r["uses"]}
    assert passed >= {op for rule in backend["scope"] for op in rule.split()[0].split(",")}
    left_out = sum(part["cases"] for part in backend["out_of_scope"])
    assert len(results) + left_out == len(assay("list").stdout.splitlines())
    assert f"example was not given {left_out} cases outside its scope" in run.stdout


def test_nine_in_ten_fuzzed_graphs_run_on_the_example(assay, example):
    done = assay("fuzz", *example, "--count", 100, "--save", "graphs.zip")
    assert done.returncode == 0
    assert int(re.findall(r"(\d+) pass", done.stdout)[0]) >= 90
    results = assay.run("graphs.zip", *example).report["results"]
    assert len(results) == 100
    assert {"AddV2", "Relu", "MUL"} <= {op for result in results for op in result["ops"]}
    assert sum(len(result["uses"]) > 1 for result in results) > 50


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("*", []),
        ("Identity # Any dtype", ["Neg float32"]),
        ("Neg,Id* float*", ["Identity int32"]),
        ("Neg\nIdentity int32", ["Identity float32"]),
        ("Neg rank=2|3\nIdentity * rank=0|1", ["Neg float32 rank=1"]),
    ],
)
def test_the_report_says_what_was_left_out(assay, suite, text, left_out):
    run = assay.run(suite, *scope_of(assay, text), "--markdown", "r.md")
    assert run.returncode == 0
    assert len(run.report["results"]) == 3 - len(left_out)
    assert [part["use"] for part in run.report["backends"][0].get("out_of_scope", [])] == left_out
    assert ("outside its scope" in (assay.folder / "r.md").read_text()) == bool(left_out)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Nothing", "scope.txt: the scope names no op"),
        ("Neg\nNeg flaot32", 'line 2: "flaot32" is not a dtype'),
        ("Neg, Identity", "a list has no spaces"),
        ("Neg float32 int32", "is not NAME=VALUE"),
        ("Tile", "optimized has no selected case in its scope"),
    ],
)
@pytest.mark.parametrize("command", ["run", "bench"])
def test_a_scope_that_will_not_do_is_refused(assay, suite, command, text, cause):
    done = assay(command, suite, *scope_of(assay, text))
    assert done.returncode == 2
    assert cause in done.stderr
    assert "PASSED" not in done.stdout


def test_a_misspelt_op_gets_a_warning(assay, suite):
    assert "does not know: Idnetity" in assay.run(suite, *scope_of(assay, "Neg,Idnetity")).stderr


def test_a_backend_states_its_scope_and_the_flag_replaces_it(assay, suite, monkeypatch):
    monkeypatch.setenv("UNRULY_SCOPE", "Identity int32")
    plugin = ["--plugin", assay.bin.parent / "plugins/unruly.so"]
    run = assay.run(suite, *plugin, "--backend", "reference")
    assert run.statuses("unruly") == {"int": "pass"}
    assert len(run.statuses("reference")) == 3
    run = assay.run(suite, *plugin, *scope_of(assay, "Identity float32"))
    assert run.statuses("unruly") == {"float": "pass"}


def test_shards_merge_though_one_has_no_case_in_scope(assay, suite):
    flags = scope_of(assay, "Neg")
    for i in range(2):
        assert assay("run", suite, *flags, "--shard", f"{i}/2", "--json", i).returncode == 0
    done = assay("merge", 0, 1)
    assert done.returncode == 0
    assert "2 cases outside its scope: 1 for Identity float32, 1 for Identity int32" in done.stdout


def test_an_expectation_outside_the_scope_is_kept(assay, suite):
    known = assay.folder / "known.txt"
    known.write_text("optimized s/int fail\n")
    run = assay.run(suite, *scope_of(assay, "Neg"), "--expect", known, "--write-expect", known)
    assert run.returncode == 0
    assert known.read_text() == "optimized s/int fail\n"


def test_bench_keeps_to_the_scope(assay, suite):
    done = assay("bench", suite, *scope_of(assay, "Neg"), "--repetitions", 1, "--json", "t.json")
    assert "2 cases outside its scope" in done.stdout
    rows = json.loads((assay.folder / "t.json").read_text())["benchmarks"]
    assert [row["name"] for row in rows] == ["s/neg/optimized"]


def test_fuzz_says_what_the_scope_leaves_no_room_for(assay):
    done = assay("fuzz", *scope_of(assay, "CONV_2D int8"), "--count", 5)
    assert "No graphdef graph can be drawn" in done.stdout
    assert "within its scope: 5 graphs: 5 pass" in done.stdout
    assert "nothing to fuzz" in assay("fuzz", *scope_of(assay, "While")).stderr
