"""Includes follow the direction that docs/architecture.md gives."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# Each may include only those before it.
LIBRARIES = "base graph formats reference_kernels optimized_kernels api backends reports harness"
# Likewise within a library, where folders joined by + may include each other.
FOLDERS = {
    "formats": "npy graphdef tflite",
    "reference_kernels": "table+numerics+ops interpreter exact quantized",
    "optimized_kernels": "cpu microkernels program operators rewrites plan",
    "backends": "protocol listing worker delegate plugins",
    "reports": "results render support terminal speed html",
    "harness": "suites verdict inspect run record minimize check fuzz bench mutation cli",
}


def rank(order, name):
    return next((i for i, tier in enumerate(order.split()) if name in tier.split("+")), None)


def may_include(source, header):
    (library, folder, *_), (other_library, other_folder, *_) = source.split("/"), header.split("/")
    if library == "reports":
        allowed = other_library in ("base", "reports")
    else:
        allowed = rank(LIBRARIES, other_library) <= rank(LIBRARIES, library)
    if library != other_library or library not in FOLDERS:
        return allowed
    own, other = rank(FOLDERS[library], folder), rank(FOLDERS[library], other_folder)
    return own is None or other is None or other <= own


def includes():
    for library in LIBRARIES.split():
        for path in (ROOT / library).rglob("*"):
            if path.suffix not in (".cc", ".h", ".c"):
                continue
            for header in re.findall(r'^#include "(.+/.+)"', path.read_text(), re.MULTILINE):
                yield str(path.relative_to(ROOT)), header


def test_no_include_runs_against_the_layout():
    found = list(includes())
    assert len(found) > 500
    assert [pair for pair in found if not may_include(*pair)] == []


def test_one_header_says_which_of_highways_targets_are_neon():
    """HWY_NEON is only one of them, and not that of a plain AArch64 build."""
    sources = [path for path in (ROOT / "optimized_kernels").rglob("*") if path.is_file()]
    assert [path.name for path in sources if b"HWY_NEON" in path.read_bytes()] == ["targets.h"]


@pytest.mark.parametrize("library", FOLDERS)
def test_every_folder_has_its_place(library):
    folders = {path.parent.name for path in (ROOT / library).glob("*/*.cc")}
    unplaced = {name for name in folders if rank(FOLDERS[library], name) is None}
    assert unplaced <= {"tests", "benchmarks"}


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("base/files.cc", "formats/model.h"),
        ("graph/prune.cc", "reference_kernels/table/op_table.h"),
        ("reports/html/html.cc", "graph/tensor.h"),
        ("reports/results/json.cc", "reports/render/text.h"),
        ("reference_kernels/ops/pad.cc", "reference_kernels/interpreter/interpreter.h"),
        ("harness/verdict/judge.cc", "harness/run/runner.h"),
    ],
)
def test_an_include_against_the_direction_is_refused(source, header):
    assert not may_include(source, header)
