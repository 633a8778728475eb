"""Placeholders, and what feeding and fetching do to a graph."""

import tensorflow as tf

from generators import Case, Outputs, Shape, grid, ops, suite
from generators.graphs import GraphDef


@suite(
    "placeholder",
    grid(declared=[None], shape=[[], [0], [5], [2, 1, 3, 2]]),
    grid(declared=[[None, 3], [None, None]], shape=[[1, 3], [4, 3], [0, 3]]),
)
def loosely_shaped(case: Case, declared: list[int | None] | None, shape: Shape) -> Outputs:
    x = case.loose_input(case.draw.typical(shape), declared)
    return ops.Mul(x=x, y=case.loose_input(case.draw.nonzero([])))


@suite("placeholder", grid(shape=[[], [2, 3]]))
def without_a_shape_attribute(case: Case, shape: Shape) -> Outputs:
    case.edit(lambda graph_def: graph_def.node[0].attr.pop("shape"))
    return ops.Neg(x=case.random_input(shape))


@suite("placeholder", grid(dtype=["float32", "int32", "string"]))
def as_an_output(case: Case, dtype: str) -> Outputs:
    return case.random_input([2, 3], dtype)


@suite("placeholder")
def needed_but_not_fed(case: Case) -> Outputs:
    case.expect_error("a placeholder that the output needs is not fed")
    return ops.AddV2(x=case.random_input([2]), y=ops.Placeholder(dtype="float32", shape=[2]))


@suite("placeholder", grid(fed=[None, [3], [2, 3]], default=["constant", "computed"]))
def with_default(case: Case, fed: Shape | None, default: str) -> Outputs:
    x = case.random_input([3])
    value = case.constant(case.draw.nonzero([3])) if default == "constant" else ops.Neg(x=x)
    scale = ops.PlaceholderWithDefault(input=value, shape=None)
    if fed is not None:
        case.feed(scale, case.draw.nonzero(fed))
    return ops.Mul(x=x, y=scale)


@suite("feeds", grid(fed=[False, True]))
def unread_input(case: Case, fed: bool) -> Outputs:
    unread = ops.Placeholder(dtype="int32", shape=[2], name="unread")
    if fed:
        case.feed(unread, case.draw.typical([2], "int32"))
    return ops.Square(x=case.random_input([4]))


@suite("feeds")
def only_unread_inputs(case: Case) -> Outputs:
    case.random_input([4])
    return case.constant(case.draw.typical([2]))


@suite("feeds", grid(source_is_fed=[False, True]))
def inner_tensor(case: Case, source_is_fed: bool) -> Outputs:
    source = ops.Placeholder(dtype="float32", shape=[5])
    if source_is_fed:
        case.feed(source, case.draw.typical([5]))
    inner = ops.Exp(x=source)
    case.feed(inner, case.draw.typical([5]))
    return [ops.Neg(x=inner), inner]


@suite("feeds", grid(port=[0, 1]))
def one_output_of_two(case: Case, port: int) -> Outputs:
    halves = ops.Split(axis=0, value=case.random_input([6]), num_split=2)
    case.feed(halves[port], case.draw.typical([3]))
    return ops.Sub(x=halves[0], y=halves[1])


@suite("feeds")
def constant(case: Case) -> Outputs:
    """A fed Const must not be folded into its readers."""
    weights = case.constant(case.draw.typical([3, 2]))
    case.feed(weights, case.draw.typical([3, 2]))
    return [ops.MatMul(a=case.random_input([2, 3]), b=weights), ops.Neg(x=weights)]


@suite("feeds")
def output_of_an_image_decoder(case: Case) -> Outputs:
    """Feeding a node's output makes it irrelevant whether the backend has its op."""
    image = ops.DecodeJpeg(contents=ops.Placeholder(dtype="string", shape=[]), channels=3)
    case.feed(image, case.draw.wide([2, 2, 3], "uint8"))
    return ops.Cast(x=image, DstT="float32")


@suite("feeds")
def unneeded_nodes(case: Case) -> Outputs:
    x = case.random_input([2, 2])
    ops.MatrixInverse(input=x)
    ops.Div(x=case.constant(1, "int32"), y=case.constant(0, "int32"))
    return ops.Abs(x=x)


@suite("feeds")
def outputs_that_are_also_read(case: Case) -> Outputs:
    """Neither fusion nor reuse of a buffer may lose a fetched tensor."""
    product = ops.Mul(x=case.random_input([3, 7]), y=case.constant(case.draw.nonzero([7])))
    total = ops.AddV2(x=product, y=case.constant(case.draw.nonzero([7])))
    return [ops.Relu(features=total), product, total]


@suite("feeds")
def nodes_out_of_order(case: Case) -> Outputs:
    case.edit(lambda graph_def: graph_def.node.reverse())
    x = case.random_input([5])
    return ops.Sub(x=ops.Square(x=ops.Neg(x=x)), y=x)


@suite("feeds")
def scoped_names_and_explicit_ports(case: Case) -> Outputs:
    def spell_out_ports(graph_def: GraphDef) -> None:
        for node in graph_def.node:
            node.input[:] = [f"{name}:0" for name in node.input]

    case.edit(spell_out_ports)
    with tf.name_scope("model/block-1.0"):
        return ops.Neg(x=case.random_input([5]))
