"""Small files that ask for much. Each run has too little memory to get by with allocating first."""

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
