"""Results that prove little: `inconclusive`, --strict, and cases that store only NaN."""

import numpy as np
import pytest

SUBTRACTION = """
    node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
    node { name: "b" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
    node { name: "y" op: "Sub" input: "a" input: "b" }"""
SUM_OF_THREE = """
    node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
    node { name: "b" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
    node { name: "c" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
    node { name: "y" op: "AddN" input: "a" input: "b" input: "c" }"""


def subtraction(a, b, stored):
    inputs = {"a": np.float32(a), "b": np.float32(b)}
    return {"graph": SUBTRACTION, "inputs": inputs, "outputs": {"y": np.float32(stored)}}


@pytest.fixture
def suite(assay):
    terms = {"a": np.float32([3e7]), "b": np.float32([0.3]), "c": np.float32([-3e7])}
    cancelling = {"graph": SUM_OF_THREE, "inputs": terms, "outputs": {"y": np.float32([4])}}
    return assay.write_suite("s", {"cancelling": cancelling, "plain": assay.negation()})


def test_the_last_line_counts_what_is_inconclusive(assay, suite):
    run = assay.run(suite)
    assert (run.returncode, run.stdout.splitlines()[-1]) == (0, "PASSED, with 2 inconclusive")
    assert assay.run(suite, "--filter", "*plain", "--strict").stdout.splitlines()[-1] == "PASSED"


def test_strict_fails_the_run_and_its_reports(assay, suite):
    run = assay.run(suite, "--strict", "--junit", "junit.xml", "--shard", "0/1")
    assert (run.returncode, run.stdout.splitlines()[-1]) == (1, "FAILED, with 2 inconclusive")
    assert run.statuses("optimized")["cancelling"] == "inconclusive"
    assert '<failure type="inconclusive"' in (assay.folder / "junit.xml").read_text()
    assert assay("merge", "results.json").returncode == 1


def test_strict_accepts_what_is_listed(assay, suite):
    known = assay.folder / "known.txt"
    assay.run(suite, "--write-expect", known)
    assert "inconclusive" not in known.read_text()
    assay.run(suite, "--strict", "--write-expect", known)
    assert assay.run(suite, "--strict", "--expect", known).returncode == 0
    assay.run(suite, "--expect", known, "--write-expect", known)
    assert known.read_text().count("s/cancelling inconclusive") == 2


def test_a_case_of_nothing_but_nan_gets_one_warning(assay):
    cases = {
        "all": subtraction([np.inf, np.nan], [np.inf, 1], [np.nan, np.nan]),
        "some": subtraction([np.inf, 3], [np.inf, 1], [np.nan, 2]),
        "empty": subtraction([], [], []),
    }
    run = assay.run(assay.write_suite("s", cases))
    assert run.returncode == 0
    (warning,) = run.stderr.splitlines()
    assert "warning: s/all: it stores nothing but NaN" in warning
    assert "NaN" in run.results("optimized")["all"]["warning"]


def test_record_warns_of_nothing_but_nan(assay):
    (assay.folder / "model.pbtxt").write_text(SUBTRACTION)
    np.save(assay.folder / "x.npy", np.float32([np.inf]))
    flags = ["--input", "a=x.npy", "--input", "b=x.npy", "--output", "y", "-o", "out.zip"]
    done = assay("record", "model.pbtxt", *flags)
    assert (done.returncode, "nothing but NaN" in done.stderr) == (0, True)
