"""Graphs that may be invalid on purpose, and GraphDefs that are the same on every run."""

import re
from collections.abc import Iterator
from typing import Any, TypeAlias

import tensorflow as tf

GraphDef: TypeAlias = tf.compat.v1.GraphDef
NodeDef: TypeAlias = tf.compat.v1.NodeDef


class DraftGraph(tf.Graph):  # type: ignore[misc]
    """A graph that, once `tolerant`, also takes the nodes that shape inference refuses.

    Such a node is built as a stand-in with the same inputs and output dtypes, and put back in
    the exported GraphDef.
    """

    def __init__(self) -> None:
        super().__init__()
        self.tolerant = False
        self._refused: dict[str, NodeDef] = {}

    def export(self) -> GraphDef:
        graph_def = self.as_graph_def()
        for node in graph_def.node:
            if refused := self._refused.get(node.name):
                node.op = refused.op
                node.ClearField("attr")
                node.MergeFrom(NodeDef(attr=refused.attr))
        _renumber_functions(graph_def)
        return graph_def

    def _create_op_internal(self, op_type: str, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return super()._create_op_internal(op_type, inputs, *args, **kwargs)
        except ValueError:
            if not self.tolerant:
                raise
        refused = NodeDef(op=op_type, attr=kwargs["attrs"])
        output_dtypes = list(_output_dtypes(self.op_def_for_type(op_type), refused))
        outputs = tf.raw_ops.PyFunc(input=inputs, token="", Tout=output_dtypes, name="invalid")
        stand_in = outputs[0].op if output_dtypes else outputs
        self._refused[stand_in.name] = refused
        return stand_in


def _output_dtypes(op_def: Any, node: NodeDef) -> Iterator[int]:
    for output in op_def.output_arg:
        if output.type_list_attr:
            yield from node.attr[output.type_list_attr].list.type
        else:
            count = node.attr[output.number_attr].i if output.number_attr else 1
            yield from [output.type or node.attr[output.type_attr].type] * count


def _renumber_functions(graph_def: GraphDef) -> None:
    """Removes what depends on the process: TensorFlow numbers functions from a global counter."""
    functions = graph_def.library.function
    numbered = sorted(
        (int(match[2]), match[1], match[0])
        for function in functions
        if (match := re.fullmatch(r"(.*_)(\d+)", function.signature.name))
    )
    names = {old: f"{stem}{index}" for index, (_, stem, old) in enumerate(numbered)}

    for node in [*graph_def.node, *(node for function in functions for node in function.node_def)]:
        node.op = names.get(node.op, node.op)
        node.attr.pop("_gradient_op_type", None)
        if "config_proto" in node.attr:  # It lists this machine's devices.
            node.attr["config_proto"].s = b""
        for value in node.attr.values():
            for callee in [value.func] if value.HasField("func") else value.list.func:
                callee.name = names.get(callee.name, callee.name)
    for function in functions:
        function.signature.name = names.get(function.signature.name, function.signature.name)
    functions.sort(key=lambda function: function.signature.name)
