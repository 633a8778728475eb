import io
import json

import numpy as np
import pytest
import tensorflow as tf

from generators import archive, dtypes, forbidden, grid, op_suite, ops, registry
from generators.build import build_case, build_suite
from generators.errors import GeneratorError
from generators.graphs import GraphDef
from generators.movement import every_dtype
from generators.registry import Recipe


def recipes(builder, points=None):
    return [Recipe("demo", builder, point) for point in points or grid()]


def build(builder, points=None):
    return build_case(recipes(builder, points)[0])


def ops_of(built):
    return [node.op for node in GraphDef.FromString(built.graph).node]


def add(case, size=3):
    return ops.AddV2(x=case.random_input([3]), y=case.random_input([size]))


def test_outputs_belong_to_the_stored_inputs():
    built = build(add)
    np.testing.assert_array_equal(built.outputs["AddV2"], built.inputs["x"] + built.inputs["x_1"])


def test_values_depend_only_on_the_name():
    alone = build_suite(recipes(add, grid(size=[3])))
    second = build_suite(recipes(add, grid(size=[1, 3])))
    np.testing.assert_array_equal(alone[0].inputs["x"], second[1].inputs["x"])
    assert not np.array_equal(second[0].inputs["x"], second[1].inputs["x"])


def test_a_graph_that_shape_inference_refuses_is_stored():
    built = build(add, forbidden("no broadcast", size=[2]))
    node = GraphDef.FromString(built.graph).node[-1]
    assert (node.op, list(node.input), list(node.attr)) == ("AddV2", ["x", "x_1"], ["T"])
    assert built.error == "no broadcast"
    assert built.outputs == {node.name: None}


def test_a_refused_node_keeps_all_its_outputs():
    def split(case):
        case.expect_error("3 does not divide 4")
        return ops.Split(axis=0, value=case.random_input([4]), num_split=3)

    assert len(build(split).outputs) == 3


def test_undeclared_failures_are_all_listed():
    with pytest.raises(GeneratorError, match=r"(?s)size=2: ValueError.*size=4: ValueError"):
        build_suite(recipes(add, grid(size=[2, 3, 4])))


def test_a_kernel_failure_gives_its_cause():
    def divide(case):
        return ops.Div(x=case.input(1, "int32"), y=case.input(0, "int32"))

    with pytest.raises(GeneratorError, match="division by zero"):
        build_suite(recipes(divide))


def test_a_forbidden_case_must_be_rejected():
    with pytest.raises(GeneratorError, match="TensorFlow accepts it"):
        build(add, forbidden("wrongly", size=[3]))


def test_a_missing_kernel_is_no_rejection():
    def round_bytes(case):
        case.expect_error("wrongly")
        return ops.Round(x=case.random_input([3], "int8"))

    with pytest.raises(GeneratorError, match="only lacks a kernel"):
        build(round_bytes)


def test_names_are_unique():
    with pytest.raises(GeneratorError, match="two cases"):
        build_suite(recipes(add, grid(size=[3, 3])))


def test_an_equivalent_supplies_values_and_is_not_stored():
    def round_bytes(case):
        x = case.random_input([3], "int8")
        return case.equivalent(ops.Round(x=x), lambda: ops.Identity(input=x))

    built = build(round_bytes)
    assert ops_of(built) == ["Placeholder", "Round"]
    np.testing.assert_array_equal(built.outputs["Round"], built.inputs["x"])


def test_an_equivalent_must_have_the_right_shape():
    def transposed(case):
        x = case.random_input([2, 3])
        return case.equivalent(ops.Neg(x=x), lambda: tf.transpose(x))

    with pytest.raises(GeneratorError, match="its equivalent is"):
        build(transposed)


def test_zeros_must_be_declared():
    def zeros(case, declared):
        if declared:
            case.allow_zeros()
        return ops.Mul(x=case.random_input([3]), y=1e-9)

    assert build(zeros, grid(declared=[True])).outputs
    with pytest.raises(GeneratorError, match="zeros would pass"):
        build(zeros, grid(declared=[False]))


def test_zeros_by_chance_are_drawn_again():
    def relu(case, index):
        return ops.Relu(features=case.random_input([]))

    assert all(c.outputs["Relu"] > 0 for c in build_suite(recipes(relu, grid(index=range(8)))))


def test_graph_rewrites_are_off():
    def cancel(case):
        return ops.Log(x=ops.AddV2(x=case.input([1e-10, 1], "float32"), y=1.0))

    assert build(cancel).outputs["Log"][0] == 0  # Grappler would make it Log1p.


def loop(case, v1):
    if v1:
        case.use_v1_control_flow()
    double = tf.function(lambda x: x * 2, autograph=False)
    start = [0, case.random_input([2])]
    return tf.while_loop(lambda i, _: i < 3, lambda i, x: [i + 1, double(x)], start)[1]


def test_v1_control_flow_lasts_for_one_case():
    old, new = build_suite(recipes(loop, grid(v1=[True, False])))
    assert "NextIteration" in ops_of(old)
    assert "StatelessWhile" in ops_of(new)
    for built in (old, new):
        np.testing.assert_array_equal(*built.outputs.values(), built.inputs["x"] * 8)


def test_functions_are_named_the_same_every_time():
    assert build(loop, grid(v1=[False])).graph == build(loop, grid(v1=[False])).graph


def test_a_removed_attribute_stays_removed():
    def shapeless(case):
        case.edit(lambda graph_def: graph_def.node[0].attr.pop("shape"))
        return case.random_input([2])

    assert list(GraphDef.FromString(build(shapeless).graph).node[0].attr) == ["dtype"]


def test_a_text_graph_is_stored_verbatim():
    text = '# Hello\nnode { name: "a" op: "Placeholder" attr { key: "dtype" value { type: 1 } } }'

    def literal(case):
        case.text_graph(text)
        case.feed("a", case.draw.typical([2]))
        return "a"

    built = build(literal)
    assert (built.graph_file, built.graph.decode()) == ("graph.pbtxt", text)


@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3)])
@pytest.mark.parametrize("dtype", dtypes.ALL)
def test_every_dtype_is_stored(dtype, shape):
    def identity(case):
        return ops.Identity(input=case.random_input(shape, dtype))

    files = archive.lay_out("demo", [build(identity)])
    (entry,) = json.loads(files["manifest.json"])["cases"]
    assert entry["inputs"]["x"] == entry["outputs"]["Identity"]  # Equal files are shared.
    stored = np.load(io.BytesIO(files[entry["inputs"]["x"]]))
    assert stored.shape == shape
    assert stored.dtype.name.startswith({"bfloat16": "void16", "string": "bytes"}.get(dtype, dtype))


def test_a_string_that_ends_in_nul_is_refused():
    with pytest.raises(GeneratorError, match="NUL"):
        archive.to_npy(np.array([b"a\0"], dtype=object))


def test_zips_are_reproducible_and_rewritten_only_on_change(tmp_path):
    def write(name, size):
        cases = build_suite(recipes(add, grid(size=[size])))
        return archive.write_if_changed(tmp_path / name, archive.lay_out("demo", cases))

    assert write("a.zip", 3)
    assert write("b.zip", 3)
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()
    assert not write("a.zip", 3)
    assert write("a.zip", 1)


@pytest.mark.parametrize("place", [slice(40, 45), slice(-10, None)])
def test_a_damaged_zip_is_written_again(tmp_path, place):
    path, files = tmp_path / "a.zip", {"file": bytes(range(256)) * 9}
    archive.write_if_changed(path, files)
    damaged = bytearray(path.read_bytes())
    damaged[place] = b"\xff" * 5
    path.write_bytes(damaged)
    assert archive.write_if_changed(path, files)
    assert archive.read(path) == files


def test_a_write_that_fails_leaves_the_zip_as_it_was(tmp_path):
    path = tmp_path / "a.zip"
    archive.write_if_changed(path, {"old": b"1"})
    with pytest.raises(TypeError):
        archive.write_if_changed(path, {"new": b"2", "unwritable": None})
    assert list(tmp_path.iterdir()) == [path]
    assert archive.read(path) == {"old": b"1"}


@pytest.mark.parametrize("register", [every_dtype("demo"), op_suite("demo", "Neg")])
def test_a_failure_points_into_the_builder_behind_a_shorthand(monkeypatch, register):
    def faulty(case, **_):
        raise KeyError("oops")

    monkeypatch.setattr(registry, "_SUITES", suites := {})
    register(faulty)
    with pytest.raises(GeneratorError, match=r"oops.*test_build\.py:\d+"):
        build_suite(suites["demo"])
