"""Speaks the protocol to Python workers, as the harness does."""

import contextlib
import importlib
import os
import signal
import struct
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

HERE = Path(__file__).parent
BACKENDS = HERE.parents[1]


@pytest.fixture(scope="module")
def wire(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wire")
    subprocess.run(
        ["protoc", f"-I{BACKENDS}", f"--python_out={folder}", "assay_worker.proto"], check=True
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return importlib.import_module("assay_worker_pb2")


class Worker:
    def __init__(self, wire, module):
        self.wire = wire
        path = os.pathsep.join(map(str, [BACKENDS, HERE, Path(wire.__file__).parent]))
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "adapters", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": path},
        )
        self.hello = self.receive(wire.Hello)

    def receive(self, message_type):
        magic, length = struct.unpack("<4sI", self.process.stdout.read(8))
        assert magic == b"ASY1"
        return message_type.FromString(self.process.stdout.read(length))

    def send(self, **request):
        body = self.wire.Request(**request).SerializeToString()
        self.process.stdin.write(b"ASY1" + struct.pack("<I", len(body)) + body)
        self.process.stdin.flush()

    def ask(self, **request):
        self.send(**request)
        return self.receive(self.wire.Reply)

    def close(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture(scope="module")
def scripted(wire):
    with contextlib.closing(Worker(wire, "scripted_adapter")) as worker:
        yield worker


@pytest.fixture(scope="module")
def tensorflow(wire):
    with contextlib.closing(Worker(wire, "adapters.tensorflow_adapter")) as worker:
        yield worker


def floats(*values):
    return {"dtype": 1, "shape": [len(values)], "elements": np.float32(values).tobytes()}


def job(graph, inputs=None, fetches=(), threads=1):
    inputs = {"x": floats(1, 2)} if inputs is None else inputs
    return {
        "graph_def": graph,
        "feeds": [name.encode() for name in inputs],
        "inputs": inputs.values(),
        "fetches": [name.encode() for name in fetches],
        "threads": threads,
    }


def test_it_greets_despite_noise(scripted):
    assert (scripted.hello.name, scripted.hello.version) == ("scripted", "7")


@pytest.mark.parametrize(
    "tensor",
    [
        floats(np.nan, -0.0),
        {"dtype": 3, "shape": [], "elements": np.int32(5).tobytes()},
        {"dtype": 9, "shape": [2, 0]},
        {"dtype": 14, "shape": [1], "elements": ml_dtypes.bfloat16(1.5).tobytes()},
        {"dtype": 7, "shape": [1, 2], "strings": [b"ends in NUL\0", b"\xff"]},
        {"dtype": 7, "shape": [], "strings": [b""]},
    ],
)
def test_tensors_come_back_bit_for_bit(scripted, wire, tensor):
    reply = scripted.ask(job=job(b"echo", {"x": tensor}))
    assert reply.status == wire.Reply.OK
    assert list(reply.outputs) == [wire.Tensor(**tensor)]


def test_it_runs_as_often_as_asked_with_the_threads_asked(scripted):
    assert not scripted.ask(job=job(b"count", threads=4), runs=3, omit_outputs=True).outputs
    reply = scripted.ask(runs=2)
    assert [np.frombuffer(output.elements, np.int64)[0] for output in reply.outputs] == [5, 4]


def test_it_reports_its_measurements(scripted):
    reply = scripted.ask(job=job(b"compile slowly"))
    assert reply.compile_time_ns >= 50_000_000
    assert reply.time_ns > 0
    assert reply.peak_memory_bytes > 10_000_000
    assert reply.fallback_nodes == 3


@pytest.mark.parametrize(
    ("word", "status", "message"),
    [
        (b"decline", "UNSUPPORTED", b"no such op"),
        (b"raise in the converter", "UNSUPPORTED", b"the conversion failed: 'Erfc'"),
        (b"abort the converter", "UNSUPPORTED", b"the converter crashed (exit code -6)"),
        (b"fail", "FAILED", b"RuntimeError: out of registers"),
        (b"overwrite", "OVERWROTE_INPUT", b'the backend overwrote its input "x"'),
    ],
)
def test_trouble_costs_one_job(scripted, wire, word, status, message):
    reply = scripted.ask(job=job(word))
    assert (wire.Reply.Status.Name(reply.status), reply.message) == (status, message)
    assert scripted.ask(job=job(b"echo")).status == wire.Reply.OK


def test_a_declined_job_does_not_leave_the_one_before(scripted, wire):
    scripted.ask(job=job(b"echo"))
    scripted.ask(job=job(b"decline"))
    assert scripted.ask().status == wire.Reply.FAILED


def test_it_exits_cleanly_when_its_input_ends(wire):
    with contextlib.closing(Worker(wire, "scripted_adapter")) as worker:
        _, errors = worker.process.communicate(timeout=60)
        assert worker.process.returncode == 0
        assert b"Traceback" not in errors


def test_a_hung_worker_and_its_children_die_when_the_harness_is_gone(wire):
    with contextlib.closing(Worker(wire, "scripted_adapter")) as worker:
        worker.send(job=job(b"hang"))
        assert b"noise from native code\n" in iter(worker.process.stderr.readline, b"")
        worker.process.stdout.close()
        # Standard error ends only when every process that shares it has.
        worker.process.communicate(timeout=60)
        assert worker.process.returncode == -signal.SIGKILL


def graph_def(text):
    from google.protobuf import text_format
    from tensorflow.core.framework.graph_pb2 import GraphDef

    return text_format.Parse(text, GraphDef()).SerializeToString()


def test_tensorflow_feeds_any_tensor_and_prunes_the_rest(tensorflow, wire):
    graph = graph_def("""
        node { name: "a" op: "NotAnOp" }
        node { name: "unfed" op: "Placeholder" attr { key: "dtype" value { type: DT_BOOL } } }
        node { name: "check" op: "LogicalNot" input: "unfed" }
        node { name: "y" op: "Neg" input: ["a:1", "^a", "^check"] device: "/gpu:0"
               attr { key: "T" value { type: DT_FLOAT } } }""")
    reply = tensorflow.ask(job=job(graph, {"a:1": floats(1, -2)}, ["y", "a:1"], threads=2))
    assert list(reply.outputs) == [wire.Tensor(**floats(-1, 2)), wire.Tensor(**floats(1, -2))]


def test_tensorflow_tells_a_missing_kernel_from_an_invalid_graph(tensorflow, wire):
    graph = graph_def("""
        node { name: "sum" op: "AddV2" input: ["x", "y"]
               attr { key: "T" value { type: DT_FLOAT } } }
        node { name: "text" op: "Cast" input: "x"
               attr { key: "SrcT" value { type: DT_FLOAT } }
               attr { key: "DstT" value { type: DT_STRING } } }""")
    inputs = {"x": floats(1, 2), "y": floats(1, 2, 3)}
    assert tensorflow.ask(job=job(graph, inputs, ["sum"])).status == wire.Reply.FAILED
    assert tensorflow.ask(job=job(graph, inputs, ["text"])).status == wire.Reply.UNSUPPORTED
