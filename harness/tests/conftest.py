"""Suites and runs that the tests share."""

import json

import numpy as np
import pytest


@pytest.fixture
def files(assay):
    """A suite of two cases, "a" and "b", that pass."""
    return assay.suite_files("s", {"a": assay.negation(), "b": assay.negation()})


@pytest.fixture
def hostile():
    """Text that is markup, or a command, to each reader of a report."""
    return (
        "</script></pre><img src=x onerror=alert(1)> ]]> &amp; \"q\" 'q' | \\| ``` **b** [a](b)"
        " $(x) \x1b[31m \x00 \u202e \uffff é\n# h"
    )


@pytest.fixture
def strided_suite(assay):
    """Twelve cases. The three with stride=2 and padding=SAME are wrong in a vector's tail."""
    x = np.linspace(1, 2, 4 * 19, dtype=np.float32).reshape(4, 19)
    cases = {}
    for stride in (1, 2):
        for padding in ("SAME", "VALID"):
            for batch in (1, 2, 3):
                stored = -x
                if (stride, padding) == (2, "SAME"):
                    stored[:, 16:] = 7
                cases[f"batch={batch},padding={padding},stride={stride}"] = {
                    **assay.negation(stored),
                    "inputs": {"x": x},
                    "parameters": {"stride": stride, "padding": padding, "batch": batch, "T": "f"},
                }
    return assay.write_suite("strided", cases)


@pytest.fixture
def hostile_results(assay, hostile):
    """A results file with the hostile text wherever text can be."""
    cases = {
        "MARK" + str(i): {**assay.negation((0, 0, -3), "MARKy"), "parameters": {"MARK": "MARK"}}
        for i in range(2)
    }
    suite = assay.write_suite("MARK", {**cases, "good": assay.negation()})
    report = assay.run(suite, "--backend", "optimized").report
    report["backends"][0].update(version="MARK", isa="MARK")
    report["machines"][0]["cpu"] = report["suites"][0]["oracle"] = "MARK"
    report["stale_expectations"] = ["MARK"]
    text = json.dumps(report).replace('"optimized"', '"MARK"')
    path = assay.folder / "hostile.json"
    path.write_text(text.replace("MARK", json.dumps(hostile)[1:-1]))
    return path
