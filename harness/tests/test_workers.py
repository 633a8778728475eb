"""A worker that goes wrong costs one case, and none outlives the harness."""

import json
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest


def unruly(assay):
    script = Path(__file__).with_name("unruly_worker.py")
    command = shlex.join(map(str, [sys.executable, script, assay.bin / "assay-worker"]))
    return ["--worker", f"unruly={command}", "--jobs", "1"]


def suite_around(assay, node):
    cases = {"before": "y", "bad": node, "after": "y"}
    return assay.write_suite("s", {name: assay.negation(node=n) for name, n in cases.items()})


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize(
    ("node", "status", "evidence"),
    [
        ("please_crash", "crash", ["SIGSEGV", "last words"]),
        ("please_babble", "crash", ["broke the protocol", "Segmenta"]),
        ("please_corrupt", "crash", ["broke the protocol"]),
        ("please_cut", "crash", ["exited with status 0"]),
        ("please_hang", "timeout", ["no answer in 3 s"]),
    ],
)
def test_trouble_costs_that_case_alone(assay, node, status, evidence):
    run = assay.run(suite_around(assay, node), *unruly(assay), "--timeout", 3)
    assert run.returncode == 1
    assert run.statuses("unruly") == {"before": "pass", "bad": status, "after": "pass"}
    message = run.results("unruly")["bad"]["message"]
    assert len(message) < 3000
    for words in evidence:
        assert words in message


def test_repeat_exposes_results_that_change(assay):
    suite = suite_around(assay, "please_waver")
    assert assay.run(suite, *unruly(assay)).returncode == 0
    run = assay.run(suite, *unruly(assay), "--repeat", 3)
    assert run.statuses("unruly") == {"before": "pass", "bad": "fail", "after": "pass"}
    assert "run 2 of 3" in run.results("unruly")["bad"]["message"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_no_worker_outlives_the_harness(assay, ending):
    suite = suite_around(assay, "please_hang")
    command = [assay.bin / "assay", "run", suite, *unruly(assay), "--json", "partial.json"]
    with subprocess.Popen(command, cwd=assay.folder, stdout=subprocess.PIPE, text=True) as harness:
        wait_until((assay.folder / "hanging").exists)
        harness.send_signal(ending)
        printed = harness.communicate()[0]
    pids = (assay.folder / "hanging").read_text().split()
    wait_until(lambda: not any(map(is_running, pids)))

    if ending != signal.SIGKILL:
        report = json.loads((assay.folder / "partial.json").read_text())
        assert (harness.returncode, report["complete"]) == (130, False)
        assert [result["case"] for result in report["results"]] == ["before"]
        assert "INCOMPLETE" in printed


def interrupt_when_hanging(assay, *arguments):
    command = [assay.bin / "assay", *map(str, arguments)]
    with subprocess.Popen(command, cwd=assay.folder, stdout=subprocess.PIPE, text=True) as harness:
        wait_until((assay.folder / "hanging").exists)
        harness.send_signal(signal.SIGINT)
        printed = harness.communicate()[0]
    assert harness.returncode == 130
    assert "INCOMPLETE" in printed
    return printed


def test_an_interrupted_run_keeps_the_expectations_of_what_did_not_run(assay):
    known = assay.folder / "known.txt"
    known.write_text("unruly s/before fail\nunruly s/after fail\n")
    flags = ["--expect", known, "--write-expect", known]
    interrupt_when_hanging(assay, "run", suite_around(assay, "please_hang"), *unruly(assay), *flags)
    assert known.read_text() == "unruly s/after fail\n"


def test_an_interrupted_benchmark_writes_its_times_so_far(assay):
    flags = [*unruly(assay)[:2], "--repetitions", 2, "--json", "times.json"]
    interrupt_when_hanging(assay, "bench", suite_around(assay, "please_hang"), *flags)
    times = json.loads((assay.folder / "times.json").read_text())
    assert times["context"]["complete"] is False
    assert [row["name"] for row in times["benchmarks"]] == ["s/before/unruly"] * 2


def test_an_interrupted_check_writes_its_verdict(assay):
    (assay.folder / "m.pbtxt").write_text(assay.negation()["graph"])
    # The worker that would time the model is the second to start.
    worker = f"once=mkdir started || export HANG_AT_REQUEST=1; {unruly(assay)[1].partition('=')[2]}"
    flags = ["--shape", "x=3", "--worker", worker, "--json", "r.json"]
    interrupt_when_hanging(assay, "check", "m.pbtxt", *flags)
    report = json.loads((assay.folder / "r.json").read_text())
    assert (report["complete"], report["results"][0]["status"]) == (False, "pass")


def test_an_interrupted_fuzzer_saves_its_graphs_so_far(assay, monkeypatch):
    monkeypatch.setenv("HANG_AT_REQUEST", "20")
    printed = interrupt_when_hanging(assay, "fuzz", *unruly(assay)[:2], "--save", "graphs.zip")
    saved = assay("list", "graphs.zip").stdout.splitlines()
    assert saved
    assert f"unruly: {len(saved)} graphs" in printed


@pytest.mark.parametrize("command", ["run", "bench", "fuzz"])
def test_ctrl_c_does_not_wait_for_a_worker_to_start(assay, command):
    suite = [] if command == "fuzz" else [suite_around(assay, "y")]
    worker = "slow=echo $$ >pid && mv pid started && exec sleep 600"
    words = [assay.bin / "assay", command, *suite, "--worker", worker]
    # A shell's background job starts with SIGINT ignored.
    with subprocess.Popen(["env", "--default-signal=INT", *words], cwd=assay.folder) as harness:
        wait_until((assay.folder / "started").exists)
        harness.send_signal(signal.SIGINT)
        assert harness.wait(60) in (130, -signal.SIGINT)
    wait_until(lambda: not is_running(int((assay.folder / "started").read_text())))


def test_borrowed_nodes_are_counted_apart_or_refused(assay):
    case = assay.negation()
    case["graph"] += 'node { name: "where" op: "Where" input: "y" }'
    case["outputs"] = {"where": np.array([[0], [1], [2]])}
    suite = assay.write_suite("s", {"borrows": case, "own": assay.negation()})
    run = assay.run(suite, "--backend", "optimized")
    assert run.results("optimized")["borrows"]["fallback_nodes"] == 1
    assert "2 of 2 pass (1 with borrowed kernels)" in run.stdout
    run = assay.run(suite, "--backend", "optimized", "--no-fallback")
    assert run.statuses("optimized") == {"borrows": "unsupported", "own": "pass"}


def test_the_reference_obeys_the_timeout(assay):
    endless = assay.negation()
    endless["graph"] += """
        node { name: "z" op: "While" input: "y"
               attr { key: "cond" value { func { name: "same" } } }
               attr { key: "body" value { func { name: "same" } } } }
        library { function {
          signature { name: "same" input_arg { name: "a" type: DT_FLOAT }
                                   output_arg { name: "b" type: DT_FLOAT } }
          ret { key: "b" value: "a" } } }"""
    endless["outputs"] = {"z": np.zeros(3, np.float32)}
    suite = assay.write_suite("s", {"endless": endless})
    run = assay.run(suite, "--backend", "reference", "--timeout", 0.2)
    assert run.statuses("reference") == {"endless": "timeout"}
