"""What every Python worker does, and TensorFlow's."""

import contextlib
import runpy
import signal

import ml_dtypes
import numpy as np
import pytest
from small_models import model, tensor
from speaking import BACKENDS, Worker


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


def test_its_messages_are_those_of_the_proto_file(wire):
    def layout(message):
        return {
            field.name: (
                field.number,
                field.TYPE_INT32 if field.enum_type else field.type,
                field.label,
                field.message_type and layout(field.message_type),
            )
            for field in message.fields
        }

    own = runpy.run_path(BACKENDS / "adapters/wire.py")
    for name in ("Hello", "Request", "Reply"):
        assert layout(own[name].DESCRIPTOR) == layout(getattr(wire, name).DESCRIPTOR)
    for name, number in wire.Reply.Status.items()[1:]:
        assert own[name] == number


def test_it_greets_despite_noise(scripted):
    assert (scripted.hello.name, scripted.hello.version) == ("scripted", "7")


@pytest.mark.parametrize(
    "sent",
    [
        floats(np.nan, -0.0),
        {"dtype": 3, "shape": [], "elements": np.int32(5).tobytes()},
        {"dtype": 9, "shape": [2, 0]},
        {"dtype": 14, "shape": [1], "elements": ml_dtypes.bfloat16(1.5).tobytes()},
        {"dtype": 7, "shape": [1, 2], "strings": [b"ends in NUL\0", b"\xff"]},
        {"dtype": 7, "shape": [], "strings": [b""]},
    ],
)
def test_tensors_come_back_bit_for_bit(scripted, wire, sent):
    reply = scripted.ask(job=job(b"echo", {"x": sent}))
    assert reply.status == wire.Reply.OK
    assert list(reply.outputs) == [wire.Tensor(**sent)]


def test_it_runs_as_often_as_asked_with_the_threads_asked(scripted):
    assert not scripted.ask(job=job(b"count", threads=4), runs=3, omit_outputs=True).outputs
    reply = scripted.ask(runs=2)
    assert [np.frombuffer(output.elements, np.int64)[0] for output in reply.outputs] == [5, 4]


def test_it_resets_between_runs_and_does_not_time_that(scripted):
    reply = scripted.ask(job=job(b"count and reset slowly"), runs=2)
    assert np.frombuffer(reply.outputs[0].elements, np.int64) == 1
    assert reply.time_ns < 100_000_000
    assert scripted.ask().outputs == reply.outputs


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


def test_it_pulses_while_a_runtime_holds_the_gil(wire):
    with contextlib.closing(Worker(wire, "scripted_adapter")) as worker:
        assert worker.hello.sends_pulses
        worker.send(job=job(b"hang"), pulse_ms=10)
        assert b"noise from native code\n" in iter(worker.process.stderr.readline, b"")
        assert {worker.receive(wire.Reply).status for _ in range(50)} == {wire.Reply.WORKING}


def test_no_pulse_breaks_into_a_reply_or_comes_unasked(wire):
    large = floats(*range(1 << 18))
    with contextlib.closing(Worker(wire, "scripted_adapter")) as worker:
        pulses = 0
        while pulses < 100:
            worker.send(job=job(b"compile slowly", {"x": large}), pulse_ms=1)
            while (reply := worker.receive(wire.Reply)).status == wire.Reply.WORKING:
                pulses += 1
            assert reply.outputs[0].elements == large["elements"]
        worker.send()
        while worker.receive(wire.Reply).status == wire.Reply.WORKING:
            pass
        assert worker.ask(job=job(b"compile slowly")).status == wire.Reply.OK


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


@pytest.mark.parametrize(
    ("name", "status"), [("tensorflow", "UNSUPPORTED"), ("tensorflow_tuned", "OK")]
)
def test_the_name_and_not_the_processor_chooses_onednn(wire, monkeypatch, name, status):
    """Of TensorFlow's CPU convolutions, only oneDNN's takes NCHW."""
    monkeypatch.delenv("TF_ENABLE_ONEDNN_OPTS", raising=False)
    graph = graph_def("""
        node { name: "y" op: "Conv2D" input: ["x", "x"] attr { key: "T" value { type: DT_FLOAT } }
               attr { key: "data_format" value { s: "NCHW" } }
               attr { key: "padding" value { s: "VALID" } }
               attr { key: "strides" value { list { i: [1, 1, 1, 1] } } } }""")
    with contextlib.closing(Worker(wire, name)) as worker:
        reply = worker.ask(job=job(graph, {"x": floats(2) | {"shape": [1, 1, 1, 1]}}, ["y"]))
    assert reply.status == getattr(wire.Reply, status), reply.message


def test_litert_converts_a_graph_once_for_each_shape(wire, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    conversion_cache = tmp_path / "assay/converted"
    graph = graph_def("""
        node { name: "y" op: "Neg" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
        node { name: "z" op: "Digamma" input: "x" attr { key: "T" value { type: DT_FLOAT } } }""")
    with contextlib.closing(Worker(wire, "litert")) as litert:

        def negate(*values):
            return litert.ask(job=job(graph, {"x": floats(*values)}, ["y"])).outputs[0]

        assert negate(1, 2) == wire.Tensor(**floats(-1, -2))
        (of_two,) = conversion_cache.iterdir()
        assert negate(3, 4) == wire.Tensor(**floats(-3, -4))
        assert negate(5) == wire.Tensor(**floats(-5))
        assert len(list(conversion_cache.iterdir())) == 2
        of_two.write_bytes(model([("SQUARE", [0], [1])], [tensor([2]), tensor([2])], [0], [1]))
        assert negate(3, 4) == wire.Tensor(**floats(9, 16))

        refusal = litert.ask(job=job(graph, fetches=["z"]))
        assert (refusal.status, b"no Digamma" in refusal.message) == (wire.Reply.UNSUPPORTED, True)
        assert litert.ask(job=job(graph, fetches=["z"])) == refusal
