"""released/ holds what users made with Assay 0.1.0. Add to it, but never edit it."""

import json
from pathlib import Path

RELEASED = Path(__file__).with_name("released")


def keeps(old, new):
    """Whether `new` has all that `old` has. Objects may have gained keys."""
    if isinstance(old, dict):
        return all(key in new and keeps(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(keeps, old, new))
    return old == new


def test_the_suite_passes(assay):
    run = assay.run(RELEASED / "suite.zip")
    for backend in ("reference", "optimized"):
        assert list(run.statuses(backend).values()) == ["pass"] * 7


def test_the_plug_in_and_its_expectations_give_the_same_results(assay):
    plugin = assay.bin.parent / "plugins/released.so"
    backends = ["--backend", "reference", "--plugin", plugin]
    run = assay.run(RELEASED / "suite.zip", *backends, "--expect", RELEASED / "known.txt")
    assert run.returncode == 0

    old = json.loads((RELEASED / "results.json").read_text())
    assert run.report.keys() >= old.keys()
    for then, now in zip(old["results"], run.report["results"], strict=True):
        assert now.keys() >= then.keys()
        assert all(now[key] == then[key] for key in ("suite", "case", "backend", "status"))
    assert assay("compare", RELEASED / "results.json", "results.json").returncode == 0


def test_the_results_open_whole(assay):
    formats = ["--json", "again.json", "--html", "r.html", "--junit", "r.xml", "--markdown", "r.md"]
    assert assay("report", RELEASED / "results.json", *formats).returncode == 0
    old = json.loads((RELEASED / "results.json").read_text())
    assert keeps(old, json.loads((assay.folder / "again.json").read_text()))


def test_the_times_serve_as_a_baseline(assay):
    bench = ["bench", RELEASED / "suite.zip", "--filter", "*Neg*float32", "--backend", "optimized"]
    bench += ["--repetition-time", "0.0001", "--json", "now.json"]
    assert assay(*bench).returncode == 0
    here = json.loads((assay.folder / "now.json").read_text())["context"]

    # It is refused unless it seems to come from this machine.
    old = json.loads((RELEASED / "bench.json").read_text())
    old["context"] |= {key: here[key] for key in ("host_name", "cpu_model", "num_cpus")}
    old["context"]["backends"][0]["isa"] = here["backends"][0]["isa"]
    (assay.folder / "old.json").write_text(json.dumps(old))
    assert "Against old.json: 1 compared" in assay(*bench, "--baseline", "old.json").stdout
