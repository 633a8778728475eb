"""The op-test zips of TensorFlow Lite."""


def tflite_files(assay, examples):
    """An op-test zip of TensorFlow Lite's whose stored input is not of the placeholder's dtype."""
    text = f"test_cases,{len(examples)}\n"
    for values in examples:
        text += "inputs,1\nname,x\ndtype,int32\nshape,2\nvalues,1.000000000,-2.000000000\n"
        text += f"outputs,1\nname,y\ndtype,float32\nshape,2\nvalues,{values}\n"
    return {
        "manifest.txt": "out/neg_1 out/neg_shape=[2,1],kind='a/b'\n",
        "out/neg_1.pbtxt": assay.negation()["graph"],
        "out/neg_1.inputs": text,
        "report.html": "",
    }


def test_a_tensorflow_lite_zip_is_told_by_its_manifest(assay):
    files = tflite_files(assay, ["-1.000000000,2.000000000"])
    windows = {name: "\ufeff" + text.replace("\n", "\r\n") + "\r\n" for name, text in files.items()}
    run = assay.run(assay.write_zip("neg.zip", windows))
    result = run.results("optimized")["neg_shape=[2,1],kind='a/b'"]
    assert (result["suite"], result["status"]) == ("neg", "pass")
    assert result["parameters"] == {"shape": "[2,1]", "kind": "'a/b'"}


def test_each_of_its_examples_is_judged(assay):
    right, wrong = "-1.000000000,2.000000000", "-1.000000000,inf"
    assert assay.run(assay.write_zip("n.zip", tflite_files(assay, [right, right]))).returncode == 0
    files = tflite_files(assay, [right, wrong, right])
    assert assay.run(assay.write_zip("n.zip", files)).returncode == 1


def test_its_missing_graph_names_the_generator_flag(assay):
    files = tflite_files(assay, ["-1.000000000,2.000000000"])
    del files["out/neg_1.pbtxt"]
    assert "--save_graphdefs" in assay.run(assay.write_zip("neg.zip", files)).stdout


def positional(assay, nodes, inputs, outputs):
    """Runs a zip of the older kind. A tensor is its dtype and its values, and has no name."""
    text = "test_cases,1\n"
    for role, tensors in (("inputs", inputs), ("outputs", outputs)):
        text += f"{role},{len(tensors)}\n"
        for dtype, values in filter(None, tensors):
            printed = ",".join(f"{value:.9f}" for value in values)
            text += f"dtype,{dtype}\nshape,{len(values)}\nvalues,{printed}\n"
    files = {"manifest.txt": "a\n", "a.pbtxt": "\n".join(nodes), "a.inputs": text}
    return assay.run(assay.write_zip("old.zip", files))


def node(name, op, *inputs):
    return f'node {{ name: "{name}" op: "{op}" input: {list(inputs)} }}'


def test_an_older_zip_lists_its_tensors_in_the_order_of_the_graph(assay):
    nodes = [node(name, "Placeholder") for name in ("q", "unread", "p")]
    nodes += [node("z", "Sub", "q", "p"), node("y", "Neg", "p"), node("init", "NoOp")]
    q, p, z, y = (("int32", [value]) for value in (5, 2, 3, -2))
    assert positional(assay, nodes, [q, p], [z, y]).returncode == 0
    assert positional(assay, nodes, [q, None, p], [z, y]).returncode == 0
    assert positional(assay, nodes, [q, p], [y, z]).returncode == 1
    assert "1 outputs have no names" in positional(assay, nodes, [q, p], [z]).stdout


def test_a_placeholders_shape_overrides_that_order(assay):
    shape = ' attr { key: "shape" value { shape { dim { size: 2 } } } } }'
    nodes = [node("q", "Placeholder")[:-1] + shape, node("p", "Placeholder")]
    nodes += [node("z", "Sub", "q", "p")]
    inputs = [("int32", [1]), ("int32", [5, 7])]
    assert positional(assay, nodes, inputs, [("int32", [4, 6])]).returncode == 0


def test_an_older_zip_may_fetch_some_outputs_of_an_op(assay):
    nodes = [node("x", "Placeholder"), node("u", "Unique", "x")]
    x, distinct, places = ("float32", [7, 7, 4]), ("float32", [7, 4]), ("int32", [0, 0, 1])
    for outputs in ([distinct, places], [distinct], [places]):
        assert positional(assay, nodes, [x], outputs).returncode == 0


def test_the_largest_integers_are_printed_rounded_up(assay):
    nodes = [node("x", "Placeholder"), node("y", "Invert", "x")]
    for dtype, ends in (("int64", [-(2**63), 2**63 - 1]), ("uint64", [0, 2**64 - 1])):
        assert positional(assay, nodes, [(dtype, ends)], [(dtype, ends[::-1])]).returncode == 0
    for dtype, value, cause in (("int64", 2**64, "not a number"), ("int8", 128, "not fit int8")):
        assert cause in positional(assay, nodes, [(dtype, [value])], [(dtype, [0])]).stdout
