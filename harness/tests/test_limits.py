"""Small files that ask for much. Each run has too little memory to get by with allocating first."""

import itertools
import os
import struct
import zipfile

import numpy as np
import pytest

MEMORY_KIB = 1 << 20


def constant(name, sizes, dtype="DT_FLOAT", value="float_val: 1"):
    dims = " ".join(f"dim {{ size: {size} }}" for size in sizes)
    return f"""
        node {{ name: "{name}" op: "Const"
                attr {{ key: "dtype" value {{ type: {dtype} }} }}
                attr {{ key: "value" value {{ tensor {{
                    dtype: {dtype} tensor_shape {{ {dims} }} {value} }} }} }} }}"""


def fill(*sizes):
    listed = constant("sizes", [len(sizes)], "DT_INT64", f"int64_val: {list(sizes)}")
    return listed + constant("one", []) + 'node { name: "y" op: "Fill" input: ["sizes", "one"] }'


def case_of(graph):
    return {"graph": graph, "inputs": {}, "outputs": {"y": np.float32(1)}}


@pytest.fixture
def refusal(assay):
    """Runs a suite whose case "a" must be an error, and "b" pass, and gives the message."""
    if b"__asan_init" in (assay.bin / "assay-worker").read_bytes():
        pytest.skip("AddressSanitizer cannot start under a limit on the address space")
    assay.launcher = ["sh", "-c", f'ulimit -v {MEMORY_KIB} && exec "$@"', "sh"]

    def run(suite):
        done = assay.run(suite, "--jobs", "1")
        for backend in ("reference", "optimized"):
            assert done.statuses(backend) == {"a": "error", "b": "pass"}
        message = done.results("optimized")["a"]["message"]
        assert 's.zip: case "a": ' in message
        return message

    return run


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (fill(1 << 19, 1 << 19), "float32[524288,524288] tensor is above the size limit"),
        (constant("y", [1 << 38]), "above the size limit"),
        (constant("y", [1 << 20], "DT_STRING", f'string_val: "{"x" * 9999}"'), "the text of a"),
        ("".join(constant(name, [1 << 29]) for name in "abcdefghy"), "constants take"),
        (constant("y", [1 << 40, 1 << 40]), "too many elements"),
        (fill(1 << 29), "out of memory"),
        ("node{}" * 1_000_001, "above the limit of 1000000 nodes"),
    ],
    ids=["fill", "constant", "text", "constants", "overflow", "within_the_limit", "nodes"],
)
def test_a_greedy_graph_is_refused(assay, refusal, graph, cause):
    assert cause in refusal(assay.write_suite("s", {"a": case_of(graph), "b": assay.negation()}))


def length_prefixed(tag, body):
    size, prefix = len(body), bytearray([tag])
    while size >= 128:
        prefix.append(size % 128 + 128)
        size //= 128
    return bytes([*prefix, size]) + body


@pytest.mark.parametrize("in_function", [False, True])
def test_a_binary_graph_of_too_many_nodes_is_refused_unparsed(assay, refusal, files, in_function):
    graph = (b"\x1a\x00" if in_function else b"\x0a\x00") * 20_000_000
    if in_function:
        graph = length_prefixed(0x12, length_prefixed(0x0A, graph))
    manifest = files["manifest.json"].replace("0/graph.pbtxt", "many.pb")
    suite = assay.write_zip("s.zip", files | {"manifest.json": manifest, "many.pb": graph})
    assert "many.pb: the graph is above the limit of 1000000 nodes" in refusal(suite)


def test_a_zip_bomb_is_refused_unopened(assay, refusal, files):
    del files["0/inputs0.npy"]
    suite = assay.write_zip("s.zip", files)
    with (
        zipfile.ZipFile(suite, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("0/inputs0.npy", "w", force_zip64=True) as bomb,
    ):
        bomb.writelines([bytes(1 << 20)] * 2049)
    assert "0/inputs0.npy: its 2148532224 bytes are above the size limit" in refusal(suite)


@pytest.mark.parametrize("claimed", [7, 1 << 10, (1 << 31) - 1])
def test_an_entry_that_lies_about_its_size_is_corrupt(assay, refusal, files, claimed):
    suite = assay.write_zip("s.zip", files)
    contents = bytearray(suite.read_bytes())
    size_in_directory = contents.rindex(b"0/inputs0.npy") - 22
    struct.pack_into("<I", contents, size_in_directory, claimed)
    suite.write_bytes(contents)
    assert "0/inputs0.npy: the entry is corrupt" in refusal(suite)


def test_an_endless_loop_times_out_on_the_reference_too(assay):
    loop = f"""
        {constant("yes", [], "DT_BOOL", "bool_val: true")}
        node {{ name: "enter" op: "Enter" input: "yes"
                attr {{ key: "frame_name" value {{ s: "loop" }} }} }}
        node {{ name: "merge" op: "Merge" input: ["enter", "next"] }}
        node {{ name: "again" op: "LoopCond" input: "merge" }}
        node {{ name: "switch" op: "Switch" input: ["merge", "again"] }}
        node {{ name: "next" op: "NextIteration" input: "switch:1" }}
        node {{ name: "y" op: "Exit" input: "switch" }}"""
    run = assay.run(assay.write_suite("s", {"a": case_of(loop)}), "--timeout", "0.2")
    assert run.statuses("reference") == run.statuses("optimized") == {"a": "timeout"}


@pytest.mark.parametrize(("together", "status"), [(False, "pass"), (True, "error")])
def test_the_references_tensors_have_a_joint_limit(assay, together, status):
    """Sixty tensors of 40 kB exceed the limit of 1.6 MB only if they are held at one time."""
    names = ["y", *(f"n{i}" for i in range(60))]
    graph = fill(10_000) + "".join(
        f'node {{ name: "{name}" op: "Neg" input: "{before}" }}'
        for before, name in itertools.pairwise(names)
    )
    terms = names[1:] if together else names[-2:]
    graph += f'node {{ name: "sum" op: "AddN" input: {terms} }}'
    case = {"graph": graph, "inputs": {}, "outputs": {"sum": np.zeros(10_000, np.float32)}}
    suite = assay.write_suite("s", {"a": case})
    result = assay.run(suite, "--backend", "reference", "--size-limit", "200kB").results(
        "reference"
    )
    assert result["a"]["status"] == status
    assert ("held at one time are above the limit" in result["a"].get("message", "")) == together


@pytest.fixture
def many_cases(assay):
    return assay.write_suite("s", {str(i): assay.negation() for i in range(64)})


@pytest.mark.parametrize(("limit", "resource"), [("-v 500000", "memory"), ("-n 48", "open files")])
@pytest.mark.usefixtures("refusal")
def test_jobs_are_cut_to_what_there_is_room_for(assay, many_cases, limit, resource):
    assay.launcher = ["sh", "-c", f'ulimit {limit} && exec "$@"', "sh"]
    run = assay.run(many_cases, "--jobs", 512)
    assert run.returncode == 0, run.stdout
    assert f"the limit on {resource} lowers --jobs from 512 to 3" in run.stderr


def test_a_lack_of_descriptors_is_not_the_backends_fault(assay, many_cases):
    assay.launcher = ["sh", "-c", 'ulimit -n 9 && exec "$@"', "sh"]
    run = assay.run(many_cases)
    assert (run.returncode, run.report) == (2, None)
    assert "no fault of the backend: Too many open files" in run.stderr


def test_the_jobs_follow_the_affinity(assay, many_cases):
    assay.launcher = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    run = assay.run(many_cases, "--worker", f"w=echo >>starts; {assay.bin / 'assay-worker'}")
    assert (run.returncode, (assay.folder / "starts").read_text()) == (0, "\n")


def test_threads_have_a_limit(assay, many_cases):
    run = assay.run(many_cases, "--threads", 100_000)
    assert run.returncode == 2
    assert "1024" in run.stderr
