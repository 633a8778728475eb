"""Function calls: through PartitionedCall, and the old way, with the function as the op."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from generators import Case, Outputs, Tensor, forbidden, grid, ops, suite
from generators.graphs import GraphDef

FORMS = ["PartitionedCall", "StatefulPartitionedCall", "name"]


def use_calls(case: Case, form: str) -> None:
    def respell(graph: GraphDef) -> None:
        for node in graph.node:
            if not node.op.endswith("PartitionedCall"):
                continue
            node.op = form
            if form == "name":
                node.op = node.attr["f"].func.name
                node.ClearField("attr")

    case.edit(respell)


def function(body: Callable[..., Any]) -> Any:
    return tf.function(body, autograph=False)


@suite("call", grid(form=FORMS))
def several_outputs(case: Case, form: str) -> Outputs:
    """One result is an argument, one a constant, and one is returned twice."""
    use_calls(case, form)

    def body(x: Tensor, n: Tensor, unread: Tensor) -> list[Tensor]:
        product = x * tf.cast(n, "float32")
        return [product, n, tf.constant([1.5, 2.5]), product, n + 1]

    arguments = [case.random_input([2, 3]), case.input(3, "int32"), case.random_input([1])]
    return function(body)(*arguments)


@suite("call", grid(form=FORMS))
def no_arguments(case: Case, form: str) -> Outputs:
    use_calls(case, form)
    return case.random_input([3]) + function(lambda: tf.constant([1.0, 2.0, 3.0]))()


@suite("call", grid(form=FORMS))
def one_function_on_two_shapes(case: Case, form: str) -> Outputs:
    use_calls(case, form)
    square = tf.function(lambda x: x * x + 1, [tf.TensorSpec(None)], autograph=False)
    return [square(square(case.random_input([2, 3]))), square(case.random_input([5]))]


@suite("call", grid(form=FORMS))
def named_outputs_in_the_body(case: Case, form: str) -> Outputs:
    """A body refers to a tensor by its op's output argument and a position in that."""
    use_calls(case, form)

    def body(x: Tensor) -> list[Tensor]:
        first, _, third = ops.Split(axis=0, value=x, num_split=3)
        return [third - first, ops.TopKV2(input=x, k=2).indices]

    return function(body)(case.input(case.draw.distinct([6])))


@suite("call", grid(form=FORMS))
def nested(case: Case, form: str) -> Outputs:
    use_calls(case, form)
    inner = function(lambda x, y: [x - y, x * y])
    outer = function(lambda x, y: inner(*inner(x, y))[::-1])
    return outer(case.random_input([4]), case.random_input([4]))


@suite("call")
def by_name_inside_a_function(case: Case) -> Outputs:
    """There, each result of the callee is an output argument of its own."""

    def respell(graph: GraphDef) -> None:
        signatures = {f.signature.name: f.signature for f in graph.library.function}
        for caller in graph.library.function:
            names = {}
            for node in caller.node_def:
                if node.op == "PartitionedCall":
                    node.op = node.attr["f"].func.name
                    node.ClearField("attr")
                    for i, result in enumerate(signatures[node.op].output_arg):
                        names[f"{node.name}:output:{i}"] = f"{node.name}:{result.name}:0"
            for node in caller.node_def:
                node.input[:] = [names.get(name, name) for name in node.input]

    case.edit(respell)
    inner = function(lambda x, y: [x - y, x * y, x + 1])
    return function(lambda x, y: inner(x, y)[::-1])(case.random_input([4]), case.random_input([4]))


@suite("call", grid(form=FORMS, taken=[False, True]))
def holds_a_branch_and_a_loop(case: Case, form: str, taken: bool) -> Outputs:
    use_calls(case, form)
    halve = function(lambda x: x * 0.5)

    def body(p: Tensor, x: Tensor) -> Tensor:
        y = tf.cond(p, lambda: halve(x), lambda: x + 1)
        return tf.while_loop(lambda i, _: i < 3, lambda i, z: [i + 1, halve(z) + x], [0, y])[1]

    return function(body)(case.input(taken, "bool"), case.random_input([3]))


@suite("call", grid(form=FORMS, count=[0, 3]))
def inside_a_frame(case: Case, form: str, count: int) -> Outputs:
    use_calls(case, form)
    case.use_v1_control_flow()
    step, limit = function(lambda x: x * 0.5 + 1), case.input(count, "int32", name="count")
    start = [0, case.random_input([3])]
    return tf.while_loop(lambda i, _: i < limit, lambda i, x: [i + 1, step(x)], start)


@suite("call", forbidden("the function divides by zero", form=FORMS))
def error_in_the_body(case: Case, form: str) -> Outputs:
    use_calls(case, form)
    return function(lambda x: ops.Div(x=x, y=x - x))(case.input([1, 2], "int32"))
