"""What a suite's builder works with."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
import tensorflow as tf
from google.protobuf import text_format

from generators import values
from generators.graphs import DraftGraph, GraphDef
from generators.values import Array, Draw, Shape

ops = tf.raw_ops

Tensor: TypeAlias = tf.Tensor
Outputs: TypeAlias = Tensor | str | Sequence[Tensor | str]
OutputsT = TypeVar("OutputsT", bound=Outputs)


class Case:
    """One case while it is being built. Its graph is TensorFlow's default graph meanwhile."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.draw = Draw(rng)
        self.graph = DraftGraph()
        self.feeds: dict[str, Array] = {}
        self.error: str | None = None
        self.zeros_allowed = False
        self.as_text = False
        self.literal_text: str | None = None
        self.equivalents: dict[str, str] = {}
        self.oracle_nodes: set[str] = set()
        self._edits: list[Callable[[GraphDef], object]] = []

    # Inputs

    def input(self, value: Any, dtype: str | None = None, *, name: str = "x") -> Tensor:
        """A placeholder that is fed `value`: an array, or Python values and their `dtype`."""
        array = _to_array(value, dtype)
        return self.loose_input(array, array.shape, name=name)

    def loose_input(
        self, value: Array, shape: Sequence[int | None] | None = None, *, name: str = "x"
    ) -> Tensor:
        """A placeholder of unknown rank, or of a `shape` with None for each unknown size."""
        placeholder = ops.Placeholder(dtype=tf.as_dtype(value.dtype), shape=shape, name=name)
        self.feed(placeholder, value)
        return placeholder

    def random_input(self, shape: Shape, dtype: str = "float32", *, name: str = "x") -> Tensor:
        """A placeholder that is fed typical values."""
        return self.input(self.draw.typical(shape, dtype), name=name)

    def constant(self, value: Any, dtype: str | None = None, *, name: str = "c") -> Tensor:
        """A Const of `value`: an array, or Python values and their `dtype`."""
        return tf.constant(_to_array(value, dtype), name=name)

    def feed(self, tensor: Tensor | str, value: Array) -> None:
        """Feeds any tensor of the graph, which cuts off the node that computes it."""
        self.feeds[tensor_name(tensor)] = value

    # Expected results

    def expect_error(self, why: str) -> None:
        """Declares that the op's definition forbids this case. Call it before building the op."""
        self.error = why
        self.graph.tolerant = True

    def allow_zeros(self) -> None:
        """Declares that outputs of nothing but zeros are the point of this case."""
        self.zeros_allowed = True

    def equivalent(self, outputs: OutputsT, build: Callable[[], Outputs]) -> OutputsT:
        """Takes the values of `outputs`, which TensorFlow has no CPU kernel for, from `build()`.

        The nodes that `build` adds are not stored.
        """
        known = len(self.graph.get_operations())
        self.equivalents.update(zip(tensor_names(outputs), tensor_names(build()), strict=True))
        self.oracle_nodes.update(node.name for node in self.graph.get_operations()[known:])
        return outputs

    # The form of the graph

    def use_v1_control_flow(self) -> None:
        """Makes `tf.cond`, `tf.while_loop` and `tf.TensorArray` emit Switch, Merge and frames."""
        tf.compat.v1.disable_control_flow_v2()

    def edit(self, change: Callable[[GraphDef], object]) -> None:
        """Has `change` modify the finished GraphDef, before TensorFlow runs it."""
        self._edits.append(change)

    def store_as_text(self) -> None:
        """Stores the graph as graph.pbtxt."""
        self.as_text = True

    def text_graph(self, text: str) -> None:
        """Makes `text`, verbatim, the whole graph. Feed and return its tensors by name."""
        self.as_text = True
        self.literal_text = text

    def graph_def(self) -> GraphDef:
        """The finished graph, with the nodes of any equivalent."""
        if self.literal_text is not None:
            return text_format.Parse(self.literal_text, GraphDef())
        graph_def = self.graph.export()
        for change in self._edits:
            change(graph_def)
        return graph_def


def call(op: str, *inputs: Any, **attributes: Any) -> Any:
    """Builds the op of this name, for suites that cover several. Inputs go by position."""
    function = getattr(ops, op)
    names = inspect.signature(function).parameters
    return function(**dict(zip(names, inputs, strict=False)), **attributes)


def tensor_name(tensor: Tensor | str) -> str:
    return str(tensor if isinstance(tensor, str) else tensor.name).removesuffix(":0")


def tensor_names(outputs: Outputs) -> list[str]:
    return [tensor_name(tensor) for tensor in tf.nest.flatten(outputs)]


def _to_array(value: Any, dtype: str | None) -> Array:
    if dtype is not None:
        return values.array(value, dtype)
    if not isinstance(value, np.ndarray | np.generic):
        raise TypeError(f"{value!r} is not an array, so it needs a dtype")
    return np.asarray(value)
