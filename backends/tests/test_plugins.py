"""The C interface, through `assay run --plugin`."""

import re
import shutil

import numpy as np
import pytest


def plugin(assay, name):
    return assay.bin.parent / "plugins" / f"{name}.so"


def identity(node, value=(1, 2, 3), dtype=np.float32):
    array = np.array(value, dtype)
    graph = f"""node {{ name: "x" op: "Placeholder" }}
                node {{ name: "{node}" op: "Identity" input: "x" }}"""
    return {"graph": graph, "inputs": {"x": array}, "outputs": {node: array}}


def run_unruly(assay, cases, *flags):
    suite = assay.write_suite("s", cases)
    return assay.run(suite, "--plugin", plugin(assay, "unruly"), "--jobs", 1, *flags)


def test_the_example_passes_what_it_takes_and_declines_the_rest(assay):
    suites = ["add", "sub", "mul", "relu", "signs", "feeds", "identity", "conv2d"]
    paths = [assay.testdata / f"{name}.zip" for name in suites]
    run = assay.run(*paths, "--plugin", plugin(assay, "example"), "--repeat", 2)
    results = run.report["results"]
    assert {result["status"] for result in results} == {"pass", "unsupported"}
    assert {r["suite"] for r in results if r["status"] == "pass"} == set(suites) - {"conv2d"}


def test_the_example_runs_float_and_quantized_builtins(assay):
    run = assay.run(assay.testdata / "tflite_binary.zip", "--plugin", plugin(assay, "example"))
    results = run.report["results"]
    assert {result["status"] for result in results} == {"pass", "unsupported"}
    passed = {(u["op"], u["dtype"]) for r in results if r["status"] == "pass" for u in r["uses"]}
    assert passed == {(op, dtype) for op in ("ADD", "SUB", "MUL") for dtype in ("float32", "int8")}


def test_only_a_plugin_that_asks_hears_that_a_graph_cannot_be_listed(assay):
    case = identity("y") | {"outputs": {"y": None}, "expect_error": "y reads itself"}
    case["graph"] = case["graph"].replace('input: "x"', 'input: "y"')
    run = run_unruly(assay, {"case": case}, "--plugin", plugin(assay, "example"))
    assert run.statuses("example") == {"case": "pass"}
    assert run.statuses("unruly") == {"case": "fail"}


def test_a_plugin_describes_itself_despite_its_noise(assay):
    run = run_unruly(assay, {"case": identity("y")})
    assert run.returncode == 0
    described = {
        "name": "unruly",
        "version": "0.9",
        "isa": "npu",
        "emulated": True,
        "declares": ["fp16", "winograd"],
    }
    assert described.items() <= run.report["backends"][0].items()


def test_a_bare_file_name_with_spaces_is_in_the_working_folder(assay):
    shutil.copy(plugin(assay, "example"), assay.folder / "it's mine.so")
    run = assay.run(assay.write_suite("s", {"case": assay.negation()}), "--plugin", "it's mine.so")
    assert run.statuses("example") == {"case": "pass"}


def test_every_form_of_tensor_crosses_the_interface(assay):
    cases = {
        "strings": identity("y", [[b"", b"a\0b"], [b"\xff", b"text"]], bytes),
        "scalar": identity("y", 7, np.int64),
        "empty": identity("y", [[], []], np.float16),
        "complex": identity("y", [1 + 2j], np.complex128),
    }
    assert run_unruly(assay, cases).statuses("unruly") == dict.fromkeys(cases, "pass")


def test_misbehaviour_costs_one_case(assay):
    expected = {
        "decline": ("unsupported", "no such op"),
        "decline_late": ("unsupported", "no such value"),
        "reject": ("fail", "bad shapes"),
        "no_reason": ("fail", "gave no reason"),
        "no_status": ("fail", "run() returned 0, which is not a status"),
        "endless_message": ("fail", "!!!"),
        "no_output": ("fail", 'output "no_output" is malformed: it is not filled in'),
        "null_data": ("fail", "its data is null"),
        "negative_rank": ("fail", "its rank is -1"),
        "unknown_dtype": ("fail", "is malformed"),
        "overwrite": ("fail", 'overwrote its input "x"'),
        "overread": ("crash", "killed by signal"),
        "fine": ("pass", ""),
    }
    results = run_unruly(assay, {word: identity(word) for word in expected}).results("unruly")
    for word, (status, evidence) in expected.items():
        assert results[word]["status"] == status, word
        assert evidence in results[word]["message"]


def test_only_failing_is_the_error_that_an_invalid_case_is_due(assay):
    def invalid(node):
        return {
            "graph": f"""node {{ name: "x" op: "Placeholder" }}
                         node {{ name: "z" op: "Placeholder" }}
                         node {{ name: "{node}" op: "AddV2" input: ["x", "z"] }}""",
            "inputs": {"x": np.zeros(2, np.float32), "z": np.zeros(3, np.float32)},
            "outputs": {node: None},
            "expect_error": "the shapes do not broadcast",
        }

    expected = {"reject": "pass", "decline": "unsupported", "accept": "fail"}
    assert run_unruly(assay, {w: invalid(w) for w in expected}).statuses("unruly") == expected


def test_a_plugin_is_told_the_threads_and_tells_of_borrowed_nodes(assay):
    cases = {"case": identity("borrow")}
    assert run_unruly(assay, cases, "--threads", 5).results("unruly")["case"]["fallback_nodes"] == 5
    assert run_unruly(assay, cases, "--no-fallback").statuses("unruly") == {"case": "unsupported"}


@pytest.mark.parametrize(
    ("fault", "evidence"),
    [
        ("wrong_version", "built for ABI version 2, and this worker speaks version 1"),
        ("short_struct", "its struct_size is 32, and an AssayPlugin has at least 40 bytes"),
        ("null_table", "assay_plugin() returned null"),
        ("null_function", "is null"),
        ("no_device", "no device is attached"),
        ("nameless", "cannot name a worker"),
        ("new_freedom", "unknown freedom 0x40"),
    ],
)
def test_a_plugin_that_breaks_the_interface_stops_the_run(assay, monkeypatch, fault, evidence):
    monkeypatch.setenv("UNRULY", fault)
    run = run_unruly(assay, {"case": identity("y")})
    assert run.returncode == 2
    assert evidence in run.stderr


def test_a_plugin_from_a_later_header_loads(assay, monkeypatch):
    monkeypatch.setenv("UNRULY", "long_struct")
    assert run_unruly(assay, {"case": identity("y")}).returncode == 0


def test_a_file_that_is_no_plugin_stops_the_run(assay):
    suite = assay.write_suite("s", {"case": identity("y")})
    for path, evidence in [
        (plugin(assay, "misspelt"), "does not export the C function assay_plugin"),
        ("absent.so", "No such file"),
        (suite, "invalid ELF header"),
    ]:
        run = assay.run(suite, "--plugin", path)
        assert run.returncode == 2
        assert evidence in run.stderr


def test_two_builds_of_one_plugin_run_side_by_side(assay):
    for name in ("old.so", "new.so", "a=b.so"):
        shutil.copy(plugin(assay, "example"), assay.folder / name)
    suite = assay.write_suite("s", {"case": assay.negation()})

    def names(*libraries):
        run = assay.run(suite, *(f"--plugin={library}" for library in libraries))
        assert run.returncode == 0, run.stderr
        return [result["backend"] for result in run.report["results"]]

    assert names("old.so", "new.so", "a=b.so") == ["example", "example-2", "example-3"]
    assert names("before=old.so", "after=./new.so") == ["before", "after"]
    assert names("old.so", "example=new.so") == ["example-2", "example"]
    assert "two backends" in assay.run(suite, "--plugin=x=old.so", "--plugin=x=new.so").stderr
    pair = ["--plugin=before=old.so", "--plugin=after=new.so", "--baseline-backend=before"]
    done = assay("bench", suite, *pair, "--repetition-time", 1e-4)
    assert "Against before: 1 compared" in done.stdout


def test_a_plugin_reports_time_by_node(assay):
    def profile(name, case):
        flags = ["--plugin", plugin(assay, name), "--profile", "--repetition-time", 1e-4]
        return assay("bench", assay.write_suite("s", {"case": case}), *flags)

    printed = profile("unruly", identity("timed")).stdout
    assert re.search(r"\n +7 us +87.5%  body +Loop\n +1 us +12.5%  timed *\n", printed)
    assert re.search(r"\d%  y +Neg\n", profile("example", assay.negation()).stdout)
    assert "no backend reported time by node" in profile("unruly", identity("y")).stderr
