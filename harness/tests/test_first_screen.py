"""What a run prints by default."""

import json
import re
import subprocess

import numpy as np

SCREEN = 25


def unary(assay, ops, stored):
    graph = assay.negation(node="n0")["graph"].replace("Neg", "Identity") + "".join(
        f'node {{ name: "n{i + 1}" op: "{op}" input: "n{i}" }}' for i, op in enumerate(ops)
    )
    outputs = {f"n{len(ops)}": np.array(stored, np.float32)}
    return assay.negation() | {"graph": graph, "outputs": outputs}


def test_a_green_run_prints_only_the_totals_and_the_verdict(assay):
    suites = [assay.write_suite(f"s{i}", {"a": assay.negation()}) for i in range(30)]
    done = assay("run", *suites)
    lines = (done.stdout + done.stderr).splitlines()
    assert (len(lines), lines[-1]) == (5, "PASSED")
    assert lines[0] == "reference (portable): 30 of 30 pass"
    assert "passes use 0% of the allowance on average, 0% at most" in lines[3]
    table = assay("run", *suites, "--verbose").stdout
    assert len(re.findall(r"^s\d+ +reference +1 ", table, re.MULTILINE)) == 30
    assert "max error" not in table


def test_a_port_sees_its_wrong_answer_first_and_can_explain_it(assay):
    wrong = assay.write_suite("z", {"a": assay.negation((0, 0, 0))})
    plugin = assay.bin.parent / "plugins/example.so"
    done = assay("run", assay.testdata, wrong, "--plugin", plugin)
    lines = (done.stdout + done.stderr).splitlines()
    assert len(lines) <= SCREEN
    assert re.match(r"Neg on example: fail in 1 of \d+$", lines[0])
    assert re.search(r"\nand \d+ more \(\w+ \d+, .*\): --verbose lists all\n", done.stdout)
    command = next(line for line in lines if line.startswith("  explain: ")).partition(": ")[2]
    explained = subprocess.run(command, shell=True, cwd=assay.folder, capture_output=True)
    assert explained.stdout.startswith(b"z/a on example: fail")


def test_a_graph_of_several_ops_counts_for_the_one_that_fails_alone(assay):
    cases = {
        "abs": unary(assay, ["Abs"], (1, 2, 3)),
        "square": unary(assay, ["Square"], (0, 0, 0)),
        "both": unary(assay, ["Square", "Abs"], (0, 0, 0)),
        "untried": unary(assay, ["Sin", "Cos"], (0, 0, 0)),
    }
    printed = assay("run", assay.write_suite("s", cases), "--backend", "reference").stdout
    assert re.findall(r"^(.+) on reference: fail in (.+)", printed, re.MULTILINE) == [
        ("Square", "2 of 2"),
        ("suite s", "1 of 4"),
    ]


def test_long_messages_and_stale_entries_leave_one_screen(assay):
    results = [
        {"suite": f"s{i}", "case": "c", "backend": "b", "status": "crash", "message": "log\n" * 99}
        for i in range(50)
    ]
    stale = [f"entry {i}" for i in range(50)]
    report = {"format": 1, "backends": [{"name": "b"}], "results": results}
    (assay.folder / "r.json").write_text(json.dumps(report | {"stale_expectations": stale}))
    printed = assay("report", "r.json").stdout
    assert len(printed.splitlines()) <= SCREEN
    assert "stale entry 2\nand 47 more stale" in printed
    printed = assay("report", "r.json", "--verbose").stdout
    assert (printed.count("crash in 1 of 1"), printed.count("stale entry")) == (50, 50)
