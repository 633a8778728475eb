"""No output file costs the user another file, or a part of one."""

import dataclasses
import json

import pytest


@pytest.fixture
def suite(assay):
    return assay.write_suite("s", {"a": assay.negation(), "b": assay.negation()})


def in_shell(assay, script):
    return dataclasses.replace(assay, launcher=["sh", "-c", script, "sh"])


@pytest.mark.parametrize(
    "call",
    [
        "run s.zip --json s.zip",
        "run . --html link.zip",
        "run s.zip --write-expect ./s.zip",
        "run folder --json folder/manifest.json",
        "run s.zip --expect known.txt --junit known.txt",
        "run s.zip --scope known.txt --write-expect known.txt",
        "run s.zip --plugin known.txt --markdown known.txt",
        "bench s.zip --json s.zip",
        "check known.txt --json known.txt",
        "check m.pb --input x=known.txt --html known.txt",
        "explain s.zip --case a -o s.zip",
        "extract s.zip --case a -o s.zip",
        "ops s.zip -o s.zip",
        "report known.txt --html known.txt",
        "merge known.txt --junit known.txt",
    ],
)
@pytest.mark.usefixtures("suite")
def test_no_input_is_overwritten(assay, call):
    if "folder" in call:
        assay("extract", "s.zip", "--case", "a", "-o", "folder")
    (assay.folder / "known.txt").write_text("# Mine\n")
    (assay.folder / "link.zip").symlink_to("s.zip")
    before = {path: path.read_bytes() for path in assay.folder.rglob("*.*")}
    done = assay(*call.split())
    assert done.returncode == 2
    assert "would overwrite" in done.stderr
    assert {path: path.read_bytes() for path in assay.folder.rglob("*.*")} == before


def test_two_reports_may_share_a_stream_but_not_a_file(assay, suite):
    done = assay("run", suite, "--markdown", "r.md", "--support", "./r.md")
    assert done.returncode == 2
    assert "--markdown and --support both name" in done.stderr
    assert assay("run", suite, "--json", "/dev/null", "--html", "/dev/null").returncode == 0


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/3"])
def test_a_report_is_added_to_a_log(assay, suite, name):
    log = assay.folder / "log"
    log.write_text("earlier\n")
    in_shell(assay, '"$@" >> log 3>> log')("run", suite, "--markdown", name)
    assert log.read_text().startswith("earlier\n## Assay")
    assert "PASSED" in log.read_text()


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode_and_its_link(assay, suite, mode):
    report = assay.folder / "r.json"
    (assay.folder / "link").symlink_to(report)
    assay("run", suite, "--json", "link")
    report.chmod(mode)
    assay("run", suite, "--json", "link", "--filter", "s/a", "--backend", "reference")
    assert len(json.loads(report.read_text())["results"]) == 1
    assert report.stat().st_mode & 0o777 == mode


def test_a_file_size_limit_is_named_and_costs_one_report(assay, suite):
    limited = in_shell(assay, 'ulimit -f 16; exec "$@"')
    done = limited("run", suite, "--html", "r.html", "--markdown", "r.md")
    assert done.returncode == 2
    assert "cannot write r.html: File too large" in done.stderr
    assert {path.name for path in assay.folder.iterdir()} == {"s.zip", "r.md"}
