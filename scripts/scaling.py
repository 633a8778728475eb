"""Times `assay run` on suites of growing size. scripts/measure-scaling calls it."""

import json
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

Writer = Callable[[zipfile.ZipFile], None]


def field(number: int, body: bytes) -> bytes:
    """A length-delimited field of a protocol buffer."""
    return bytes([number << 3 | 2]) + varint(len(body)) + body


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def node(name: str, op: str, *inputs: str, **attributes: bytes) -> bytes:
    """A GraphDef of one node. GraphDefs join end to end."""
    parts = [field(1, name.encode()), field(2, op.encode())]
    parts += [field(3, source.encode()) for source in inputs]
    parts += [field(5, field(1, key.encode()) + field(2, v)) for key, v in attributes.items()]
    return field(1, b"".join(parts))


FLOAT32 = b"\x30\x01"
INPUT = node("0", "Placeholder", dtype=FLOAT32)


def add_cases(suite: zipfile.ZipFile, count: int, graph: bytes, output: str, size: int) -> None:
    """Each has files of its own, and expects its input back."""
    cases = []
    for i in range(count):
        suite.writestr(f"{i}/graph.pb", graph)
        with suite.open(f"{i}/x.npy", "w") as file:
            np.save(file, np.arange(size, dtype=np.float32).reshape(1, size) + i)
        tensors = {"inputs": {"0": f"{i}/x.npy"}, "outputs": {output: f"{i}/x.npy"}}
        cases.append({"name": f"i={i}", "graph": f"{i}/graph.pb", **tensors})
    suite.writestr("manifest.json", json.dumps({"format": 1, "suite": "s", "cases": cases}))


def chains(cases: int, nodes: int) -> Writer:
    graph = INPUT + b"".join(node(str(i + 1), "Neg", str(i)) for i in range(nodes))
    return lambda suite: add_cases(suite, cases, graph, str(nodes), 16)


def gigabyte(suite: zipfile.ZipFile) -> None:
    """Sixteen layers of 4096 by 4096, each the identity."""
    shape = field(2, b"\x08" + varint(4096)) * 2
    tensor = b"\x08\x01" + field(2, shape) + field(4, np.eye(4096, dtype=np.float32).tobytes())
    layers = [
        node(f"w{i}", "Const", dtype=FLOAT32, value=field(8, tensor))
        + node(str(i + 1), "MatMul", str(i), f"w{i}")
        for i in range(16)
    ]
    add_cases(suite, 1, b"".join([INPUT, *layers]), "16", 4096)


def measure(assay: str, label: str, write: Writer) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with zipfile.ZipFile(Path(folder, "s.zip"), "w", zipfile.ZIP_DEFLATED, True, 1) as suite:
            write(suite)
        # GNU time, since a child of this process would start with its peak memory.
        command = ["/usr/bin/time", "--format=%M", "--output=peak", assay, "run", "s.zip"]
        command += ["--jobs", "1", "--json", "r.json", "--junit", "r.xml", "--html", "r.html"]
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - start
        megabytes = int(Path(folder, "peak").read_text()) / 1024
    print(f"{label:28}{seconds:6.1f} s{megabytes:8.0f} MB", flush=True)


def main(assay: str) -> None:
    for count in (5_000, 50_000):
        measure(assay, f"{count:,} cases", chains(count, 2))
    for count in (10_000, 100_000):
        measure(assay, f"A chain of {count:,} nodes", chains(1, count))
    measure(assay, "A graph of 1 GiB", gigabyte)


if __name__ == "__main__":
    main(sys.argv[1])
