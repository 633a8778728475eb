"""`assay run`, `list` and `show`: selection, exit statuses and what the reports say."""

import os
import pty
import subprocess

import numpy as np
import pytest

WRONG = (-1, -2, 5)


def test_reference_and_optimized_run_by_default(assay):
    run = assay.run(assay.write_suite("s", {"a": assay.negation()}))
    assert run.returncode == 0
    assert [backend["name"] for backend in run.report["backends"]] == ["reference", "optimized"]
    for result in run.report["results"]:
        assert (result["suite"], result["case"], result["status"]) == ("s", "a", "pass")
        assert result["time_ns"] > 0
        assert result["fallback_nodes"] == 0
        assert result["outputs"][0]["max_abs"] == 0


def test_a_failure_says_where_and_how_much(assay):
    run = assay.run(assay.write_suite("s", {"a": assay.negation(WRONG)}), "--backend", "optimized")
    assert run.returncode == 1
    output = run.results("optimized")["a"]["outputs"][0]
    assert (output["max_abs"], output["max_rel"], output["worst_index"]) == (8, 1.6, [2])
    assert "1 of 3 elements differ" in run.stdout
    assert "worst at [2]: expected 5, actual -3" in run.stdout


@pytest.mark.parametrize("name", ["plain", "it's [1, 2] $(x) `y`/z", "line\nbreak \x1b[31m"])
def test_the_rerun_command_runs_just_that_case(assay, name):
    suite = assay.write_suite("s", {"good": assay.negation(), name: assay.negation(WRONG)})
    run = assay.run(suite, "--backend", "reference", "--atol", "0.5")
    assert "\x1b" not in run.stdout
    command = run.results("reference")[name]["rerun"]
    assert "--atol 0.5" in command
    again = subprocess.run(["bash", "-c", command], capture_output=True, text=True, check=False)
    assert again.returncode == 1
    assert "0 of 1 pass" in again.stdout


def test_the_fixed_rule_is_an_explicit_choice(assay):
    suite = assay.write_suite("s", {"a": assay.negation((-1, -2, -3.0001))})
    assert assay.run(suite).statuses("optimized") == {"a": "fail"}
    assert assay.run(suite, "--atol", "1e-4").results("optimized")["a"]["rule"] == "fixed"
    assert assay.run(suite, "--atol", "1e-4").returncode == 0
    assert assay.run(suite, "--atol", "0", "--rtol", "1e-6").returncode == 1


def test_an_expected_error_must_happen(assay):
    valid = {**assay.negation(), "outputs": {"y": None}, "expect_error": "because"}
    unfed = {**valid, "inputs": {}}
    misspelt = {**valid, "outputs": {"z": None}}
    run = assay.run(assay.write_suite("s", {"valid": valid, "unfed": unfed, "misspelt": misspelt}))
    for backend in ("reference", "optimized"):
        assert run.statuses(backend) == {"valid": "fail", "unfed": "pass", "misspelt": "error"}


def test_every_missing_op_is_named_at_once(assay):
    case = assay.negation()
    case["graph"] += 'node {name: "a" op: "Frob" input: "y"} node {name: "b" op: "Nix" input: "a"}'
    case["outputs"] = {"b": np.zeros(3, np.float32)}
    run = assay.run(assay.write_suite("s", {"a": case}))
    assert run.returncode == 1
    for result in run.report["results"]:
        assert (result["status"], result["time_ns"]) == ("unsupported", None)
        assert 'Frob (node "a"), Nix (node "b")' in result["message"]


def test_only_star_and_question_mark_are_special_in_a_filter(assay):
    suite = assay.write_suite("s", dict.fromkeys(["v=[1]", "v=1", "d/v=[2]"], assay.negation()))
    assert assay("list", suite, "--filter", "s/v=[1]").stdout == "s/v=[1]\n"
    assert assay("list", suite, "--filter", "*[?]").stdout == "s/v=[1]\ns/d/v=[2]\n"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--filter", "nothing"], "no case is selected"),
        (["--backend", "gpu"], "reference or optimized"),
        (["--backend", "reference", "--backend", "reference"], "two backends"),
        (["--worker", "a/b=true"], "did not start"),
        (["--worker", "w=echo oops >&2; exit 3"], "exited with status 3"),
        (["--shard", "2/2"], "not a shard"),
        (["--atol", "nan"], "not a finite number"),
        (["--jobs", "0"], "above 0"),
        (["missing.zip"], "no such file"),
        (["--write-expect", "missing/known.txt"], "cannot write"),
    ],
)
def test_a_wrong_call_exits_2_before_anything_runs(assay, flags, cause):
    run = assay.run(assay.write_suite("s", {"a": assay.negation()}), *flags)
    assert (run.returncode, run.stdout, run.report) == (2, "", None)
    assert cause in run.stderr


def test_a_suite_with_no_case_is_a_warning_beside_others(assay):
    empty = assay.write_suite("empty", {})
    assert assay.run(empty).returncode == 2
    run = assay.run(empty, assay.write_suite("s", {"a": assay.negation()}))
    assert run.returncode == 0
    assert "warning" in run.stderr


def test_a_full_disk_is_an_error(assay):
    done = assay("run", assay.write_suite("s", {"a": assay.negation()}), "--json", "/dev/full")
    assert done.returncode == 2
    assert "No space left" in done.stderr


def test_the_order_of_results_does_not_depend_on_jobs(assay):
    names = [f"case{i}" for i in range(40)]
    suite = assay.write_suite("s", dict.fromkeys(names, assay.negation()))
    assert list(assay.run(suite, "--jobs", 4).results("optimized")) == names


def test_a_progress_bar_shows_only_on_a_terminal(assay):
    suite = assay.write_suite("s", {"a": assay.negation()})
    assert assay.run(suite).stderr == ""
    terminal, device = pty.openpty()
    subprocess.run([assay.bin / "assay", "run", suite], stderr=device, check=True)
    os.close(device)
    assert b"/1 cases" in os.read(terminal, 4096)
    os.close(terminal)


def test_show_prints_the_graph_the_tensors_and_the_plan(assay):
    suite = assay.write_suite("s", {"a": assay.negation(), "b": assay.negation(node="other")})
    shown = assay("show", suite, "--case", "b").stdout
    for part in ("other = Neg(x)", "x = float32[3] {1, 2, 3}", "{-1, -2, -3}", "Optimized plan"):
        assert part in shown
    assert "2 cases match" in assay("show", suite).stderr
