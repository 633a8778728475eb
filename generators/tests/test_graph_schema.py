"""Assay's GraphDef schema is the whole of TensorFlow's."""

import itertools
import zipfile

from google.protobuf import text_format
from google.protobuf.descriptor import FieldDescriptor
from tensorflow.core.framework import full_type_pb2, graph_pb2, types_pb2

NEGATION = """
node { name: "x" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
       attr { key: "value" value { tensor { dtype: DT_FLOAT float_val: 2 } } } }
node { name: "y" op: "Neg" input: "x" }
"""


def spell_scalar(field, number):
    if field.type == FieldDescriptor.TYPE_ENUM:
        return field.enum_type.values[1].name
    if field.cpp_type == FieldDescriptor.CPPTYPE_STRING:
        return f'"s{number}"'
    return "true" if field.type == FieldDescriptor.TYPE_BOOL else str(number)


def each_field(message, seen, numbers):
    """The text of each field, by itself. A type of message is gone into once."""
    seen.add(message.full_name)
    for field in message.fields:
        if field.message_type is None:
            yield f"{field.name}: {spell_scalar(field, next(numbers))}"
        elif field.message_type.full_name in seen:
            yield f"{field.name} {{}}"
        else:
            for inner in each_field(field.message_type, seen, numbers):
                yield f"{field.name} {{ {inner} }}"


def test_a_text_graph_loses_nothing_on_its_way_to_a_backend(assay):
    graph = graph_pb2.GraphDef()
    for text in each_field(graph.DESCRIPTOR, set(), itertools.count(1)):
        text_format.Merge(text, graph)
    listing = graph.node.add()
    listing.attr["dtypes"].list.type.extend(types_pb2.DataType.values())
    for type_id in full_type_pb2.FullTypeId.values():
        listing.experimental_type.args.add(type_id=type_id)
    for index, node in enumerate(graph.node):
        node.name = f"unused{index}"
    for function in graph.library.function:
        for output in function.signature.output_arg:
            function.ret[output.name] = "x"
    text_format.Merge(NEGATION, graph)

    (assay.folder / "g.pbtxt").write_text(text_format.MessageToString(graph))
    run = assay("record", "g.pbtxt", "--output", "y", "-o", "g.zip")
    assert run.returncode == 0, run.stderr
    with zipfile.ZipFile(assay.folder / "g.zip") as suite:
        assert graph_pb2.GraphDef.FromString(suite.read("0000/graph.pb")) == graph
