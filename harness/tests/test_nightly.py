"""scripts/nightly, on programs that are built already and suites of one case."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

NIGHTLY = Path(__file__).parents[2] / "scripts" / "nightly"
CASE = '<script>alert("x")</script>'


class Nightly:
    def __init__(self, assay):
        self.assay = assay
        self.dir = assay.folder / "it's nightly"
        self.bin = assay.folder / "bin"
        self.bin.mkdir()
        # `assay` looks for its worker beside its real path, so a symbolic link would not do.
        shutil.copy(assay.bin / "assay", self.bin)
        self.suite = assay.write_suite("kernels", {CASE: assay.negation()})

    def run(self, time_ns, conformance=None):
        """One night, with a worker that claims to take `time_ns`."""
        script = Path(__file__).with_name("clockwork_worker.py")
        words = [sys.executable, "-S", script, self.assay.bin / "assay-worker", time_ns]
        worker = self.bin / "assay-worker"
        worker.write_text(f"#!/bin/sh\nexec {shlex.join(map(str, words))}\n")
        worker.chmod(0o755)
        command = [NIGHTLY, self.dir, "--bin", self.bin, "--benchmarks", self.suite]
        command += ["--conformance", conformance or self.suite]
        return subprocess.run(command, check=False).returncode

    def files(self, folder="."):
        paths = (self.dir / folder).rglob("*")
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def page(self):
        return (self.dir / "site" / "index.html").read_text()


@pytest.fixture
def nightly(assay):
    nightly = Nightly(assay)
    assert nightly.run(1_000_000) == 0
    return nightly


def test_a_slower_night_is_marked_and_becomes_the_baseline(nightly):
    first = nightly.files("history")
    assert 'class="regression"' not in nightly.page()

    assert nightly.run(1_300_000) == 1
    assert nightly.run(1_300_000) == 0
    nights = sorted((nightly.dir / "history").iterdir())
    assert len(nights) == 3
    assert first.items() < nightly.files("history").items()

    page = nightly.page()
    commit = (nights[1] / "commit").read_text().strip()
    assert page.count('class="regression"') == 1
    assert f"{commit} +30%" in page
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


def test_a_night_of_the_first_release_stays_in_the_chart(nightly):
    released = Path(__file__).with_name("released")
    night = nightly.dir / "history/2026-01-01T000000.000Z"
    night.mkdir()
    shutil.copy(released / "bench.json", night)
    shutil.copy(released / "results.json", night / "conformance.json")
    (night / "commit").write_text("0ld1dea\n")
    assert nightly.run(1_000_000) == 0
    assert "0ld1dea" in nightly.page()


def test_a_night_that_cannot_run_changes_nothing(nightly):
    before = nightly.files()
    assert nightly.run(2_000_000, conformance="missing.zip") == 2
    assert nightly.files() == before


def test_a_failing_night_is_recorded(nightly, assay):
    wrong = assay.write_suite("wrong", {"a": assay.negation((1, 2, 4))})
    assert nightly.run(1_000_000, conformance=wrong) == 1
    assert "2 fail" in nightly.page()


def test_damage_from_outside_does_not_stop_later_nights(nightly):
    [first] = (nightly.dir / "history").iterdir()
    os.truncate(first / "bench.json", 10)
    (nightly.dir / "last-worker").write_text("#!/bin/sh\nexit 127\n")
    assert nightly.run(9_000_000) == 0
    assert nightly.page().count("no baseline") == 1
    assert (first / "bench.json").stat().st_size == 10
