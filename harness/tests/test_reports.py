"""The terminal report, --junit, --markdown, `assay report` and `assay compare`."""

import json
import os
import re
import shlex
from xml.etree import ElementTree

import cmarkgfm
import numpy as np
import pytest

SHARED = "all 3 have stride=2 and padding=SAME, and no other case does"
FORMATS = ("json", "html", "junit", "markdown")


def render(assay, results, kind):
    assert assay("report", results, f"--{kind}", "rendered").returncode == 0
    return (assay.folder / "rendered").read_text()


def with_statuses(assay, name, statuses, **fields):
    """Writes a results file that has only the keys that format 1 promises."""
    results = [
        {"suite": "s", "case": case, "backend": "b", "status": status, "message": f"why {case}"}
        | fields.get(case, {})
        for case, status in statuses.items()
    ]
    report = {"format": 1, "backends": [{"name": "b"}], "results": results}
    (assay.folder / name).write_text(json.dumps(report | fields.get("run", {})))
    return name


def test_a_failure_carries_its_evidence_and_a_pass_does_not(assay, strided_suite):
    results = assay.run(strided_suite, "--backend", "optimized").results("optimized")
    name = "batch=1,padding=SAME,stride=2"
    failure, passing = results[name], results["batch=1,padding=SAME,stride=1"]
    assert failure["ops"] == passing["ops"] == ["Neg"]
    assert failure["graph"]["feeds"] == {"x": "float32[4,19]"}
    assert failure["graph"]["nodes"] == [{"name": "y", "op": "Neg", "inputs": ["x"]}]
    assert failure["outputs"][0]["histogram"] == [64, 0, 0, 0, 0, 0, 0, 0, 0, 12, 0]
    assert failure["outputs"][0]["error_map"]["axes"] == ["2222", "0" * 16 + "999"]
    explain = ["explain", str(strided_suite), "--case", name, "--backend", "optimized"]
    assert shlex.split(failure["explain"])[1:] == explain
    assert not {"graph", "rerun", "explain"} & set(passing)
    assert not {"histogram", "error_map", "worst_elements"} & set(passing["outputs"][0])


def test_the_histogram_bins_by_the_share_of_the_allowance(assay):
    case = assay.negation([0, 0.005, 0.05, 1, 2, 20, np.nan])
    case["inputs"] = {"x": np.zeros(7, np.float32)}
    run = assay.run(assay.write_suite("s", {"a": case}), "--atol", "1", "--rtol", "0")
    assert run.results("optimized")["a"]["outputs"][0]["histogram"] == [1] * 6 + [0] * 4 + [1]


def test_a_large_graph_is_cut_to_the_nodes_nearest_its_outputs(assay):
    case = assay.negation(node="n0") | {"outputs": {"n99": np.zeros(3, np.float32)}}
    for i in range(1, 100):
        case["graph"] += f'node {{ name: "n{i}" op: "Abs" input: "n{i - 1}" }}'
    case["graph"] += 'node { name: "dead" op: "Exp" input: "x" }'
    result = assay.run(assay.write_suite("s", {"a": case})).results("reference")["a"]
    assert (result["ops"], result["graph"]["node_count"]) == (["Abs", "Neg"], 100)
    assert [node["name"] for node in result["graph"]["nodes"]] == [f"n{i}" for i in range(60, 100)]


def test_the_terminal_says_what_failures_share_and_where_errors_lie(assay, strided_suite):
    printed = assay.run(strided_suite).stdout
    assert f"Neg on optimized: fail in 3 of 12; {SHARED}\n" in printed
    assert "the errors lie in a vector tail: the last 3 of 19 along axis 1\n" in printed


def test_shared_values_say_how_many_passes_have_them_too(assay):
    statuses = {"a": "fail", "b": "fail", "c": "pass", "d": "pass"}
    fields = {case: {"parameters": {"k": "2" if case == "d" else "1"}} for case in statuses}
    printed = assay("report", with_statuses(assay, "r.json", statuses, **fields)).stdout
    assert "all 2 have k=1, as does 1 other case\n" in printed


def test_hundreds_of_failures_hide_neither_each_other_nor_a_crash(assay):
    statuses = {f"c{i}": "fail" for i in range(500)} | {"last": "crash"}
    results = with_statuses(assay, "r.json", statuses)
    printed = assay("report", results).stdout
    assert "suite s on b: fail in 500 of 501\n  s/c0\n  why c0\n" in printed
    assert "suite s on b: crash in 1 of 501\n  s/last\n  why last\n" in printed
    printed = assay("report", results, "--verbose").stdout
    assert printed.count("why ") == 40
    assert "crash s/last on b" in printed
    assert "461 more are not shown: --details 501" in printed
    assert assay("report", results, "--details", 501).stdout.count("why ") == 501
    assert assay("report", results, "--details", -1).returncode == 2


def test_report_renders_later_just_what_the_run_did(assay, strided_suite):
    flags = [word for kind in FORMATS for word in (f"--{kind}", f"run.{kind}")]
    run = assay("run", strided_suite, *flags)
    assert assay("report", "run.json").stdout == run.stdout
    for kind in FORMATS:
        assert render(assay, "run.json", kind) == (assay.folder / f"run.{kind}").read_text()


@pytest.mark.parametrize("contents", ["", "[]", '{"format": 1}', '{"format": 2}'])
def test_what_is_no_results_file_is_refused_by_name(assay, contents):
    (assay.folder / "bad.json").write_text(contents)
    for command in (["report", "bad.json"], ["compare", "bad.json", "bad.json"]):
        done = assay(*command)
        assert (done.returncode, done.stdout) == (2, "")
        assert "bad.json: " in done.stderr


def test_junit_gives_each_status_its_element(assay):
    elements = {
        "pass": [],
        "inconclusive": ["skipped"],
        "fail": ["failure"],
        "unsupported": ["failure"],
        "crash": ["error"],
        "timeout": ["error"],
        "error": ["error"],
    }
    statuses = {status: status for status in elements} | {"known": "crash"}
    results = with_statuses(assay, "r.json", statuses, known={"expected": "a reason"})
    root = ElementTree.fromstring(render(assay, results, "junit"))
    found = {test.get("name"): [child.tag for child in test] for test in root.iter("testcase")}
    assert found == elements | {"known": ["skipped"]}
    totals = {"tests": "8", "failures": "2", "errors": "3", "time": "0.000"}
    assert root.attrib == {"name": "assay", **totals}
    assert root[0].attrib == {"name": "b.s", "skipped": "2", **totals}
    failure = root.find(".//failure")
    assert (failure.get("message"), failure.text) == ("why fail", "why fail\n")


@pytest.mark.parametrize("fault", [{"complete": False}, {"stale_expectations": ["line 1"]}])
def test_a_run_that_is_red_with_no_failure_is_red_in_every_report(assay, fault):
    results = with_statuses(assay, "r.json", {"a": "pass"}, run=fault)
    root = ElementTree.fromstring(render(assay, results, "junit"))
    assert int(root.get("failures")) + int(root.get("errors")) == 1
    assert "passed" not in render(assay, results, "markdown")


def test_markdown_summarizes_the_run(assay, strided_suite):
    assay.run(strided_suite)
    summary = render(assay, "results.json", "markdown")
    assert summary.startswith("## Assay: failed\n")
    assert f"| strided | optimized | fail | 3 of 12 | {SHARED} |\n" in summary


def test_markdown_stays_within_what_github_shows(assay):
    statuses = {f"c{i}": "crash" for i in range(300)}
    fields = {case: {"suite": case + "é" * 9000, "message": "é" * 9000} for case in statuses}
    summary = render(assay, with_statuses(assay, "r.json", statuses, **fields), "markdown")
    assert len(summary.encode()) < 2**20
    assert "200 more rows are left out" in summary


def test_hostile_text_stays_text(assay, hostile, hostile_results):
    start = hostile[: hostile.index("\x1b")]
    spelt = start + r"\x1b[31m \x00 \u202e \uffff é\n# h"

    printed = assay("report", hostile_results).stdout
    assert f"Neg on {spelt}: fail in 2 of 3" in printed
    printed += assay("report", hostile_results, "--verbose").stdout
    assert f"{spelt}/{spelt}0 on {spelt}\n" in printed
    assert not re.search("[\x00\x1b\u202e]", printed)

    root = ElementTree.fromstring(render(assay, hostile_results, "junit"))
    assert root.find(".//testcase").get("name") == spelt + "0"

    page = cmarkgfm.github_flavored_markdown_to_html(render(assay, hostile_results, "markdown"))
    document = ElementTree.fromstring(f"<body>{page}</body>")
    tags = {"body", "h2", "h3", "p", "pre", "code", "table", "thead", "tbody", "tr", "th", "td"}
    assert {element.tag for element in document.iter()} == tags
    cells = [cell.text for cell in document.findall("table")[1].iter("td")]
    assert cells[:4] == [spelt, spelt, "fail", "2 of 3"]


def test_invalid_utf8_spoils_no_report(assay):
    name = os.fsdecode(b"w\xff\xc3<\xe2\x82")
    flags = [word for kind in FORMATS for word in (f"--{kind}", kind)]
    suite = assay.write_suite("s", {"a": assay.negation((0, 0, 0))})
    done = assay("run", suite, "--worker", f"{name}={assay.bin / 'assay-worker'}", *flags)
    assert done.returncode == 1
    texts = {kind: (assay.folder / kind).read_bytes().decode() for kind in FORMATS}
    assert ElementTree.fromstring(texts["junit"])[0].get("name") == r"w\xff\xc3<\xe2\x82.s"
    assert json.loads(texts["json"])["backends"][0]["name"] == "w\ufffd\ufffd<\ufffd"


def test_compare_sorts_changes_by_kind(assay):
    def error(size):
        return {"outputs": [{"name": "y", "max_abs": size}]}

    same = {"same": "fail", "grew": "pass", "crept": "pass"}
    before = same | {"broke": "pass", "mended": "crash", "worse": "fail", "gone": "pass"}
    after = same | {"broke": "timeout", "mended": "pass", "worse": "crash", "new": "pass"}
    old = with_statuses(assay, "old.json", before, grew=error(1e-7), crept=error(1e-7))
    new = with_statuses(assay, "new.json", after, grew=error(3e-7), crept=error(1.5e-7))
    done = assay("compare", old, new)
    assert done.returncode == 1
    assert done.stdout.split("\n\n") == [
        "New failures (1)\n  s/broke on b: pass -> timeout\n    why broke",
        "Fixed (1)\n  s/mended on b: crash -> pass",
        "Other changes of status (1)\n  s/worse on b: fail -> crash\n    why worse",
        "Appeared (1)\n  s/new on b: pass",
        "Vanished (1)\n  s/gone on b: pass",
        'Errors that have grown (1)\n  s/grew on b: "y" 1e-07 -> 3e-07\n',
    ]
    assert "have grown (2)" in assay("compare", old, new, "--growth", 1.2).stdout
    assert assay("compare", old, new, "--growth", "nan").returncode == 2
    assert assay("compare", new, new).stdout == "No result has changed.\n"


@pytest.mark.parametrize(
    ("after", "fields", "code"),
    [
        ({"a": "pass", "b": "fail"}, {}, 0),
        ({"a": "inconclusive", "b": "fail"}, {}, 0),
        ({"a": "fail", "b": "fail"}, {}, 1),
        ({"a": "fail", "b": "fail"}, {"a": {"expected": ""}}, 0),
        ({"a": "pass", "b": "fail", "new": "unsupported"}, {}, 1),
        ({"a": "pass"}, {}, 1),
        ({"a": "pass", "b": "fail"}, {"run": {"complete": False}}, 1),
        ({"a": "pass", "b": "fail"}, {"a": {"fallback_nodes": 1}}, 1),
        ({"a": "pass", "b": "pass"}, {"b": {"fallback_nodes": 1}}, 0),
    ],
)
def test_compare_exits_1_only_for_what_got_worse(assay, after, fields, code):
    old = with_statuses(assay, "old.json", {"a": "pass", "b": "fail"})
    new = with_statuses(assay, "new.json", after, **fields)
    assert assay("compare", old, new).returncode == code


def test_compare_may_be_told_that_results_will_vanish(assay):
    old = with_statuses(assay, "old.json", {"a": "pass", "b": "pass"})
    new = with_statuses(assay, "new.json", {"a": "pass"})
    assert assay("compare", old, new, "--allow-vanished").returncode == 0


def test_compare_sees_a_known_failure_turn_into_another(assay):
    old = with_statuses(assay, "old.json", {"a": "unsupported"}, a={"expected": ""})
    assert assay("compare", old, with_statuses(assay, "new.json", {"a": "crash"})).returncode == 1


def test_compare_names_a_layer_that_is_now_borrowed(assay):
    def borrowing(name, lost):
        layers = [{"name": n, "op": "ADD", "status": "pass", "borrowed": n == lost} for n in "xy"]
        return with_statuses(assay, name, {"a": "pass"}, a={"fallback_nodes": 1, "layers": layers})

    done = assay("compare", borrowing("old.json", "x"), borrowing("new.json", "y"))
    assert done.returncode == 1
    assert done.stdout == 'Newly borrowed (1)\n  s/a on b: 1 -> 1 borrowed nodes, among them "y"\n'
