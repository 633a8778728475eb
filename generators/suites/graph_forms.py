"""GraphDefs as exporters and people write them: as text, and with attributes missing or extra."""

import textwrap
from collections.abc import Callable

from generators import Case, Outputs, Tensor, grid, ops, suite
from generators.graphs import GraphDef

Layer = Callable[[Tensor], Tensor]

# Each takes a [2, 3, 3, 2] tensor, and leaves at least one attribute at its default.
LAYERS: dict[str, Layer] = {
    "ArgMax": lambda x: ops.ArgMax(input=x, dimension=1),
    "AvgPool": lambda x: ops.AvgPool(value=x, ksize=[1, 2, 2, 1], strides=[1] * 4, padding="SAME"),
    "BatchMatMulV2": lambda x: ops.BatchMatMulV2(x=ops.Reshape(tensor=x, shape=[2, 3, 2, 3]), y=x),
    "BiasAdd": lambda x: ops.BiasAdd(value=x, bias=[1.0, -2.0]),
    "Cast": lambda x: ops.Cast(x=x, DstT="bfloat16"),
    "ConcatV2": lambda x: ops.ConcatV2(values=[x, x], axis=1),
    "Conv2D": lambda x: ops.Conv2D(
        input=x, filter=[[[[1.0], [2.0]], [[-3.0], [0.5]]]], strides=[1] * 4, padding="VALID"
    ),
    "Cumsum": lambda x: ops.Cumsum(x=x, axis=2),
    "LeakyRelu": lambda x: ops.LeakyRelu(features=x),
    "LRN": lambda x: ops.LRN(input=x),
    "Pack": lambda x: ops.Pack(values=[x, x]),
    "Shape": lambda x: ops.Shape(input=x),
    "StridedSlice": lambda x: ops.StridedSlice(input=x, begin=[0, 1], end=[1, 3], strides=[1, 1]),
    "Sum": lambda x: ops.Sum(input=x, axis=[1]),
    # Here even the dtype has a default.
    "MaxPool": lambda x: ops.MaxPool(input=x, ksize=[1, 2, 2, 1], strides=[1] * 4, padding="VALID"),
}


@suite("attributes", grid(op=LAYERS))
def defaults_stripped(case: Case, op: Layer) -> Outputs:
    def strip(graph_def: GraphDef) -> None:
        for node in graph_def.node:
            for attribute in case.graph.op_def_for_type(node.op).attr:
                if node.attr.get(attribute.name) == attribute.default_value:
                    del node.attr[attribute.name]

    case.edit(strip)
    return op(case.random_input([2, 3, 3, 2]))


@suite("attributes")
def annotations_ignored(case: Case) -> Outputs:
    def annotate(graph_def: GraphDef) -> None:
        for node in graph_def.node:
            node.device = "/device:CPU:0"
            node.attr["_output_shapes"].list.shape.add().dim.add(size=5)
            node.attr["_exporter_note"].s = b"\xff not text"
            node.experimental_debug_info.original_node_names.append("before_freezing")

    case.edit(annotate)
    return ops.Neg(x=case.random_input([5]))


@suite("text_graph", grid(op={name: LAYERS[name] for name in ("Conv2D", "LRN", "StridedSlice")}))
def printed(case: Case, op: Layer) -> Outputs:
    case.store_as_text()
    return op(case.random_input([2, 3, 3, 2]))


TEXTS = {
    "terse": """
        # Comments, either quote, lists, angle brackets, separators and enums by number.
        node { name: 'x', op: 'Placeholder', attr { key: 'dtype' value { type: 1 } } }
        node <
          name: "scale"; op: "Con" "st"
          attr: [
            { key: "dtype" value: { type: DT_FLOAT } },
            { key: "value" value: { tensor: {
                dtype: DT_FLOAT tensor_shape { dim: [{ size: 3 }] } float_val: [1.5f, -2e-1, 4]
            } } }
          ]
        >
        node { name: "y" op: "Mul" input: ["x", "scale:0"] attr { key: "T" value { type: 1 } } }
    """,
    "escaped_bytes": r"""
        node { name: "y" op: "Add" input: ["x", "c"] attr { key: "T" value { type: DT_FLOAT } } }
        node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
        node {
          name: "c" op: "Const"
          attr { key: "dtype" value { type: DT_FLOAT } }
          attr { key: "value" value { tensor {
            dtype: DT_FLOAT tensor_shape { dim { size: 3 } }
            tensor_content: "\000\000\200?\x00\x00 \xc1\n\"\\@"
          } } }
        }
        library {}
        versions { producer: 27 min_consumer: 12 }
    """,
    "rare_fields": """
        node {
          name: "x" op: "Placeholder" device: "/cpu:0"
          attr { key: "dtype" value { type: DT_FLOAT } }
          attr { key: "shape" value { shape { dim { size: -1 name: "batch" } dim { size: 3 } } } }
          attr { key: "_t" value { list { type: [DT_INT4_REF, DT_FLOAT8_E5M2_REF] tensor: [] } } }
          experimental_debug_info { original_node_names: [] }
        }
        node { name: "y" op: "Neg" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
        library { gradient: [] }
        version: 21
        versions { producer: 9999 min_consumer: 12 bad_consumers: [] }
        debug_info { files: "model.py" frames_by_id { key: 7 value { file_index: 0 line: 3 } } }
    """,
    "empty_shape_before_version_22": """
        # An empty shape meant an unknown one then, not a scalar.
        node {
          name: "x" op: "Placeholder"
          attr { key: "dtype" value { type: DT_FLOAT } }
          attr { key: "shape" value { shape {} } }
        }
        node { name: "y" op: "Add" input: ["x", "x"] attr { key: "T" value { type: DT_FLOAT } } }
        versions { producer: 21 }
    """,
}


@suite("text_graph", grid(text=TEXTS, newline={"lf": "\n"}))
@suite("text_graph", grid(text={"terse": TEXTS["terse"]}, newline={"crlf": "\r\n"}))
def typed(case: Case, text: str, newline: str) -> Outputs:
    case.text_graph(textwrap.dedent(text).lstrip().replace("\n", newline))
    case.feed("x", case.draw.typical([2, 3]))
    return "y"
