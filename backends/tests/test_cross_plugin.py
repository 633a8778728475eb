"""A vendor's own case: a cross-compiled plug-in in the dynamic aarch64 worker, here under qemu."""

import os
import platform
import shlex
import subprocess
from pathlib import Path

import pytest

STATIC_WORKER = Path(os.environ.get("ASSAY_NEON_WORKER", ""))
WORKER = STATIC_WORKER.parent / "assay-worker-dynamic"
EXAMPLE = STATIC_WORKER.parent.parent / "plugins/example.so"
QEMU = ["qemu-aarch64", "-cpu", "cortex-a72", "-L", "/usr/aarch64-linux-gnu"]

pytestmark = pytest.mark.skipif(
    platform.machine() == "aarch64" or not (WORKER.exists() and EXAMPLE.exists()),
    reason="the aarch64 preset is not cross-compiled",
)


def emulated(*command):
    return ["--worker", f"arm={shlex.join(map(str, [*QEMU, *command]))}"]


def test_the_example_does_on_arm_what_it_does_here(assay):
    suites = [assay.testdata / f"{name}.zip" for name in ("add", "relu")]
    native = assay.bin.parent / "plugins/example.so"
    run = assay.run(*suites, *emulated(WORKER, "--plugin", EXAMPLE), "--plugin", native)
    assert set(run.statuses("arm").values()) == {"pass", "unsupported"}
    assert run.statuses("arm") == run.statuses("example")
    assert run.report["backends"][0]["emulated"]


def test_the_dynamic_worker_needs_only_the_c_library():
    headers = subprocess.check_output(["readelf", "--dynamic", WORKER], text=True).splitlines()
    needed = {line.split("[")[1].rstrip("]") for line in headers if "(NEEDED)" in line}
    assert "libc.so.6" in needed
    assert needed <= {"libc.so.6", "libm.so.6", "ld-linux-aarch64.so.1"}


def test_a_mismatch_names_the_way_out(assay):
    suite = assay.testdata / "relu.zip"
    run = assay.run(suite, *emulated(STATIC_WORKER, "--plugin", EXAMPLE))
    assert "with assay-worker-dynamic" in run.stderr
    assert "built for this machine?" in assay.run(suite, "--plugin", EXAMPLE).stderr
