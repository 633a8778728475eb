"""Fixtures for the tests that drive the built programs.

ctest runs each FOLDER/tests/test_*.py with Debian's pytest and NumPy. A test that needs TensorFlow
goes in generators/tests, which CI runs in the generators' environment after the build.
"""

import json
import os
import subprocess
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pytest

ROOT = Path(__file__).parent


@dataclass
class Run:
    """A finished `assay run`."""

    returncode: int
    stdout: str
    stderr: str
    report: Any
    """What --json wrote, or None."""

    def results(self, backend: str) -> dict[str, Any]:
        return {r["case"]: r for r in self.report["results"] if r["backend"] == backend}

    def statuses(self, backend: str) -> dict[str, str]:
        return {case: result["status"] for case, result in self.results(backend).items()}


@dataclass
class Assay:
    bin: Path
    folder: Path
    """A fresh working folder."""
    testdata: Path = ROOT / "testdata"
    launcher: Sequence[str] = ()
    """The words that come before the program."""

    def __call__(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [*self.launcher, str(self.bin / "assay"), *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def run(self, *arguments: object) -> Run:
        results = self.folder / "results.json"
        results.unlink(missing_ok=True)
        done = self("run", *arguments, "--json", results)
        report = json.loads(results.read_text()) if results.exists() else None
        return Run(done.returncode, done.stdout, done.stderr, report)

    def write_zip(self, name: str, files: Mapping[str, str | bytes]) -> Path:
        path = self.folder / name
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for entry, contents in files.items():
                archive.writestr(entry, contents)
        return path

    def write_suite(self, name: str, cases: Mapping[str, Mapping[str, Any]]) -> Path:
        """Writes NAME.zip. Each case is as `negation` makes it."""
        return self.write_zip(f"{name}.zip", self.suite_files(name, cases))

    @staticmethod
    def suite_files(name: str, cases: Mapping[str, Mapping[str, Any]]) -> dict[str, str | bytes]:
        files: dict[str, str | bytes] = {}
        entries = []
        for number, (case_name, case) in enumerate(cases.items()):
            entry = {**case, "name": case_name, "graph": f"{number}/graph.pbtxt"}
            files[entry["graph"]] = case["graph"]
            for kind in ("inputs", "outputs"):
                entry[kind] = dict.fromkeys(case[kind])
                for position, (tensor, array) in enumerate(case[kind].items()):
                    if array is not None:
                        entry[kind][tensor] = f"{number}/{kind}{position}.npy"
                        np.save(stream := BytesIO(), array)
                        files[entry[kind][tensor]] = stream.getvalue()
            entries.append(entry)
        files["manifest.json"] = json.dumps({"format": 1, "suite": name, "cases": entries})
        return files

    @staticmethod
    def negation(stored: Any = (-1, -2, -3), node: str = "y") -> dict[str, Any]:
        """A case that negates [1, 2, 3], and passes unless `stored` says otherwise."""
        return {
            "graph": f"""
                node {{ name: "x" op: "Placeholder"
                        attr {{ key: "dtype" value {{ type: DT_FLOAT }} }} }}
                node {{ name: "{node}" op: "Neg" input: "x" }}""",
            "inputs": {"x": np.array([1, 2, 3], np.float32)},
            "outputs": {node: np.array(stored, np.float32)},
        }


@pytest.fixture
def assay(tmp_path: Path) -> Assay:
    return Assay(Path(os.environ.get("ASSAY_BIN", ROOT / "build/release/bin")).resolve(), tmp_path)
