"""`assay bench`. Wherever a time matters, a worker makes it up."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

COMPARE = Path("/usr/share/benchmark/compare.py")
BRIEF = ["--repetition-time", "0.0001"]


def clockwork(assay, name, time_ns, *options):
    script = Path(__file__).with_name("clockwork_worker.py")
    words = [sys.executable, "-S", script, assay.bin / "assay-worker", time_ns, *options]
    return f"--worker={name}={shlex.join(map(str, words))}"


def bench(assay, *arguments, to="bench.json"):
    done = assay("bench", *arguments, *BRIEF, "--json", to)
    assert done.returncode in (0, 1), done.stderr
    return done, json.loads((assay.folder / to).read_text())


def regressions(report):
    return [c["run_name"] for c in report["changes"] if c["verdict"] == "regression"]


@pytest.fixture
def suite(assay):
    return assay.write_suite("s", {"a/b": assay.negation(), "c": assay.negation(node="laggard")})


def test_rows_hold_the_workers_own_times(assay, suite):
    done, report = bench(assay, suite, clockwork(assay, "w", 30_000), "--repetitions", 3)
    assert done.returncode == 0
    rows = report["benchmarks"]
    assert [(row["run_name"], row["repetition_index"]) for row in rows] == [
        (name, index) for name in ("s/a/b/w", "s/c/w") for index in range(3)
    ]
    assert {(r["real_time"], r["cpu_time"], r["time_unit"], r["iterations"]) for r in rows} == {
        (30_000, 15_000, "ns", 4)
    }


def test_both_built_in_backends_run_by_default(assay, suite):
    done, report = bench(assay, suite)
    assert {row["run_name"] for row in report["benchmarks"]} == {
        f"s/{case}/{backend}" for case in ("a/b", "c") for backend in ("reference", "optimized")
    }
    assert "speed-up of optimized over" in done.stdout


def test_backends_take_turns(assay, suite):
    workers = [clockwork(assay, str(ns), ns, "log=turns") for ns in (200_000, 300_000)]
    done, _ = bench(assay, suite, "--filter", "s/c", *workers, "--repetitions", 8)
    # A round is an untimed and a timed request for each; a last request each checks the outputs.
    turns = (assay.folder / "turns").read_text().split()[-2 - 8 * 4 : -2]
    rounds = {tuple(turns[i : i + 4]) for i in range(0, len(turns), 4)}
    first = ("200000", "200000", "300000", "300000")
    assert rounds == {first, first[::-1]}
    assert re.search(r"300000 +300 us +0.0% +1.50x", done.stdout)


def test_a_wrong_output_gets_no_time(assay):
    suite = assay.write_suite("s", {"right": assay.negation(), "wrong": assay.negation((1, 2, 4))})
    done, report = bench(assay, suite, "--backend", "optimized")
    assert done.returncode == 1
    assert {row["run_name"] for row in report["benchmarks"]} == {"s/right/optimized"}
    assert [(u["run_name"], u["status"]) for u in report["untimed"]] == [
        ("s/wrong/optimized", "fail")
    ]


def test_an_output_that_goes_wrong_later_loses_its_time(assay, suite):
    done, report = bench(assay, suite, clockwork(assay, "w", 30_000, "decay=1"))
    assert (done.returncode, report["benchmarks"]) == (1, [])
    assert "after it had run many times" in done.stdout


def test_a_wrong_output_can_be_timed_but_is_not_counted(assay, suite):
    workers = [clockwork(assay, "w", 30_000), clockwork(assay, "wrong", 15_000, "decay=1")]
    done, report = bench(assay, suite, *workers, "--time-wrong")
    assert done.returncode == 1
    assert {row.get("status") for row in report["benchmarks"]} == {None, "fail"}
    assert re.search(r"wrong +15 us +0.0% +\(0.50x\)", done.stdout)
    assert "s/c/wrong: fail, so its time is not counted: after it had run" in done.stdout
    assert "speed-up" not in done.stdout


def test_a_kept_verdict_holds_only_for_the_same_case_rule_and_outputs(assay):
    def remarks(*options, stored=(-1, -2, -3), worker=()):
        suite = assay.write_suite("s", {"c": assay.negation(stored)})
        flags = [clockwork(assay, "w", 30_000, *worker), "--keep-verdicts", "kept", *options]
        return re.findall(r"s/c/w: (\w+)", bench(assay, suite, *flags)[0].stdout)

    assert remarks() == []
    [kept] = (assay.folder / "kept").iterdir()
    kept.write_text(kept.read_text().replace('"pass"', '"inconclusive"'))
    assert remarks() == remarks("--threads", 2) == ["inconclusive"]
    assert remarks("--atol", 1) == []
    assert remarks(stored=(1, 2, 4)) == ["fail"]
    assert remarks(worker=["decay=1"]) == ["fail"]
    kept.write_text("spoilt")
    assert remarks() == []


def test_a_worker_that_gives_no_time_fails(assay, suite):
    done, report = bench(assay, suite, clockwork(assay, "w", 0))
    assert (done.returncode, report["benchmarks"]) == (1, [])


def product(op, left, right, result, attributes=""):
    """A case of ones whose output is `result`."""
    typed = 'op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }'
    return {
        "graph": f"""node {{ name: "a" {typed} }} node {{ name: "b" {typed} }}
            node {{ name: "y" op: "{op}" input: "a" input: "b" {attributes} }}""",
        "inputs": {"a": np.ones(left, np.float32), "b": np.ones(right, np.float32)},
        "outputs": {"y": result.astype(np.float32)},
    }


def test_flops_come_from_the_graph(assay):
    window = """attr { key: "padding" value { s: "VALID" } }
                attr { key: "strides" value { list { i: [1, 2, 2, 1] } } }"""
    turned = 'attr { key: "transpose_a" value { b: true } }'
    equation = 'attr { key: "equation" value { s: "bik,kj->bij" } }'
    image = (1, 7, 7, 2)
    cases = {
        "conv": product("Conv2D", image, (3, 3, 2, 5), np.full((1, 3, 3, 5), 18), window),
        "depthwise": product(
            "DepthwiseConv2dNative", image, (3, 3, 2, 2), np.full((1, 3, 3, 4), 9), window
        ),
        "matmul": product("MatMul", (7, 2), (7, 3), np.full((2, 3), 7), turned),
        "batch": product("BatchMatMulV2", (2, 7), (5, 7, 3), np.full((5, 2, 3), 7)),
        "einsum": product("Einsum", (5, 2, 7), (7, 3), np.full((5, 2, 3), 7), equation),
    }
    _, report = bench(assay, assay.write_suite("s", cases), "--backend", "optimized")
    # With inputs of ones, the outputs add up to the number of multiply-adds.
    assert {row["run_name"]: row["flops"] for row in report["benchmarks"]} == {
        f"s/{name}/optimized": 2 * case["outputs"]["y"].sum() for name, case in cases.items()
    }
    assert all(row["peak_flops_per_second"] > 0 for row in report["benchmarks"])


def test_peak_memory_is_that_of_the_case(assay):
    ones = np.ones(8_000_000, np.float32)
    large = assay.negation(-ones) | {"inputs": {"x": ones}}
    suite = assay.write_suite("s", {"large": large, "small": assay.negation()})
    _, report = bench(assay, suite, "--backend", "optimized", "--repetitions", 1, "--atol", 0)
    after_large, after_small = (row["peak_memory_bytes"] for row in report["benchmarks"])
    assert 0 < after_small < after_large - 2 * ones.nbytes


def test_profile_lists_the_planned_steps(assay, suite):
    done, report = bench(assay, suite, "--filter", "s/c", "--profile")
    [step] = report["steps"]
    assert (step["run_name"], step["step"], step["op"]) == ("s/c/optimized", "laggard", "Neg [3]")
    assert step["time_ns"] > 0
    assert "Profile of s/c/optimized" in done.stdout
    assert re.search(r"^ *[\d.]+ .?s +100.0%  laggard +Neg \[3]$", done.stdout, re.MULTILINE)


def test_a_backend_as_the_baseline(assay, suite):
    old = [clockwork(assay, "old", 50_000), "--baseline-backend", "old"]
    done, report = bench(assay, suite, clockwork(assay, "new", 51_000, "slow=laggard"), *old)
    assert (done.returncode, regressions(report)) == (1, ["s/c/new"])
    assert re.search(r"REGRESSION +s/c/new +\+104.0%", done.stdout)

    done, report = bench(assay, suite, clockwork(assay, "new", 51_000), *old)
    assert (done.returncode, len(report["changes"]), regressions(report)) == (0, 2, [])


def test_a_file_as_the_baseline(assay, suite):
    bench(assay, suite, clockwork(assay, "w", 50_000), to="old.json")
    slower = [suite, clockwork(assay, "w", 50_000, "slow=laggard"), "--baseline", "old.json"]
    done, report = bench(assay, *slower)
    assert (done.returncode, regressions(report)) == (1, ["s/c/w"])
    assert bench(assay, *slower, "--min-effect", 250)[0].returncode == 0


def test_baselines_that_would_mislead_are_refused(assay, suite):
    def refusal(*arguments):
        done = assay("bench", suite, *arguments)
        assert (done.returncode, done.stdout) == (2, "")
        return done.stderr

    _, report = bench(assay, suite, "--backend", "optimized", to="old.json")
    assert "--threads was 1" in refusal("--baseline", "old.json", "--threads", 2)
    assert "no time for any" in refusal("--baseline", "old.json", "--backend", "reference")
    report["context"]["host_name"] = "elsewhere"
    (assay.folder / "far.json").write_text(json.dumps(report))
    assert "the machine was elsewhere" in refusal("--baseline", "far.json")
    assert "is not what" in refusal("--baseline", suite)
    bench(assay, suite, "--backend", "optimized", "--repetitions", 1, to="once.json")
    assert "too few" in refusal("--baseline", "once.json", "--repetitions", 1)
    assert "cannot read" in refusal("--baseline", "missing.json")

    against = ["--backend", "optimized", "--baseline-backend", "old"]
    assert "no backend of this run" in refusal(*against)
    worker = f"--worker=old={shlex.quote(str(assay.bin / 'assay-worker'))}"
    assert "emulated" in refusal(*against, f"{worker} # qemu-aarch64")


@pytest.mark.skipif(not COMPARE.exists(), reason="needs Debian's libbenchmark-tools")
def test_google_benchmarks_compare_reads_the_json(assay):
    suite = assay.write_suite("s", {"a": assay.negation(), "wrong": assay.negation((1, 2, 4))})
    bench(assay, suite, clockwork(assay, "w", 40_000), to="old.json")
    bench(assay, suite, clockwork(assay, "w", 50_000), to="new.json")
    command = [sys.executable, "-B", COMPARE, "--no-color", "benchmarks", "old.json", "new.json"]
    output = subprocess.check_output(command, cwd=assay.folder, text=True)
    assert re.search(r"s/a/w +\+0.2500 +\+0.2500 +40000 +50000 +20000 +25000", output)
    assert "U Test, Repetitions: 10 vs 10" in output
    assert re.search(r"OVERALL_GEOMEAN +\+0.2500", output)
