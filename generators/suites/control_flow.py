"""Branches and loops, as functions (If, Case, While) and as TensorFlow 1's frames (Switch, Merge).

Pruning is up to the backend, so an error that a case expects always feeds one of its outputs.
"""

from collections.abc import Callable
from functools import partial

import tensorflow as tf

from generators import Case, Outputs, Shape, Tensor, dtypes, forbidden, grid, ops, suite
from generators.graphs import GraphDef

FORMS = ["stateless", "stateful", "frames"]
TRUTHS = [False, True]


def use_form(case: Case, form: str) -> None:
    def make_stateful(graph: GraphDef) -> None:
        for nodes in [graph.node, *(function.node_def for function in graph.library.function)]:
            for node in nodes:
                node.op = node.op.removeprefix("Stateless")

    if form == "frames":
        case.use_v1_control_flow()
    elif form == "stateful":
        case.edit(make_stateful)


def repeat(count: Tensor | int, step: Callable[[Tensor, Tensor], Tensor], x: Tensor) -> Tensor:
    """x = step(i, x), for i from 0 up to `count`."""
    return tf.while_loop(lambda i, _: i < count, lambda i, y: [i + 1, step(i, y)], [0, x])[1]


@suite("branch", grid(form=FORMS, taken=TRUTHS))
def several_outputs(case: Case, form: str, taken: bool) -> Outputs:
    """Computed, passed on and constant results, whose shapes depend on the branch."""
    use_form(case, form)
    x, y = case.random_input([2, 3]), case.random_input([3])
    return tf.cond(
        case.input(taken, "bool", name="taken"),
        lambda: [x + y, x, tf.constant([1, 2])],
        lambda: [y * y, y, tf.constant([3])],
    )


@suite("branch", grid(form=["stateless", "frames"], dtype=dtypes.ALL))
def any_dtype(case: Case, form: str, dtype: str) -> Outputs:
    use_form(case, form)
    x, y = (case.input(case.draw.distinct([5], dtype)) for _ in range(2))
    return tf.cond(case.input(False, "bool", name="taken"), lambda: x, lambda: y)


@suite("branch", grid(form=FORMS, taken=TRUTHS))
def constant_condition(case: Case, form: str, taken: bool) -> Outputs:
    use_form(case, form)
    x = case.random_input([4])
    return tf.cond(ops.Less(x=0, y=int(taken)), lambda: x * 2, lambda: x - 1)


@suite("branch", grid(form=FORMS, outer=TRUTHS, inner=TRUTHS))
def nested(case: Case, form: str, outer: bool, inner: bool) -> Outputs:
    use_form(case, form)
    x, p, q = case.random_input([3]), case.input(outer, "bool"), case.input(inner, "bool")
    return tf.cond(
        p,
        lambda: tf.cond(q, lambda: x + 1, lambda: x * 3) - x * x,
        lambda: tf.cond(q, lambda: tf.constant([5.0, 6, 7]), lambda: -x),
    )


@suite(
    "branch",
    grid(form=FORMS, taken=[False], operands=["fed", "constant"]),
    forbidden("the branch divides by zero", form=FORMS, taken=[True], operands=["fed"]),
)
def error_in_a_branch(case: Case, form: str, taken: bool, operands: str) -> Outputs:
    """A runtime that runs both branches, or folds their constants, must hold the error back."""
    use_form(case, form)
    x = case.input([4, 6], "int32")

    def divide() -> Tensor:
        return ops.Div(x=x, y=x - x) if operands == "fed" else x + ops.Div(x=1, y=0)

    return tf.cond(case.input(taken, "bool", name="taken"), divide, lambda: x + 1)


CONDITIONS = {
    "zero": (0, "int32"),
    "negative": (-2, "int64"),
    "fraction": (0.25, "float32"),
    "empty_string": (b"", "string"),
    "string": (b"0", "string"),
    "vector_of_false": ([False, False], "bool"),
    "empty_vector": ([], "float32"),
}


@suite("branch", grid(condition=CONDITIONS))
def condition_is_no_boolean(case: Case, condition: tuple[object, str]) -> Outputs:
    spec = tf.TensorSpec([3])
    return ops.StatelessIf(
        cond=case.input(*condition, name="condition"),
        input=[case.random_input([3])],
        Tout=["float32"],
        then_branch=tf.function(lambda x: x + 1, autograph=False).get_concrete_function(spec),
        else_branch=tf.function(lambda x: x * 2, autograph=False).get_concrete_function(spec),
    )


@suite("branch", grid(form=FORMS[:2], index=[0, 1, 2, 3, -1]))
def by_index(case: Case, form: str, index: int) -> Outputs:
    """An index out of range takes the last branch."""
    use_form(case, form)
    x = case.random_input([4])
    branches = [lambda: [x + 1, x], lambda: [x * 3, -x], lambda: [x * x, x[:2]]]
    return tf.switch_case(case.input(index, "int32", name="index"), branches)


@suite("branch", grid(taken=TRUTHS))
def merge_tells_its_input(case: Case, taken: bool) -> Outputs:
    low, high = ops.Switch(data=case.random_input([3]), pred=case.input(taken, "bool"))
    _, never = ops.Switch(data=low, pred=False)
    return ops.Merge(inputs=[never, low - 1, high + 1])


@suite("branch", grid(taken=[True]), forbidden("the output is dead", taken=[False]))
def switch_without_merge(case: Case, taken: bool) -> Outputs:
    return ops.Switch(data=case.random_input([3]), pred=case.input(taken, "bool"))[1] * 2


@suite("branch", forbidden("the predicate is no scalar"))
def switch_on_a_vector(case: Case) -> Outputs:
    both = ops.Switch(data=case.random_input([2]), pred=case.input([True, False], "bool"))
    return ops.Merge(inputs=list(both))[0]


@suite("loop", grid(form=FORMS, count=[0, 1, 5]))
def counted(case: Case, form: str, count: int) -> Outputs:
    """The body reads a tensor from outside, and two variables trade places."""
    use_form(case, form)
    limit, step = case.input(count, "int32", name="count"), case.random_input([2, 3])
    start = [tf.constant(0), case.random_input([2, 3]), case.random_input([2, 3])]
    return tf.while_loop(lambda i, *_: i < limit, lambda i, a, b: [i + 1, b, a * 0.5 + step], start)


@suite("loop", grid(form=FORMS, count=[0, 3]))
def body_ignores_its_variables(case: Case, form: str, count: int) -> Outputs:
    use_form(case, form)
    limit, outside = case.input(count, "int32", name="count"), case.random_input([2])
    start = [tf.constant(0), case.random_input([2]), case.random_input([2])]
    return tf.while_loop(
        lambda i, *_: i < limit, lambda i, *_: [i + 1, outside, tf.constant([1.0, 2.0])], start
    )


@suite("loop", grid(form=FORMS, start=[1, 27]))
def collatz(case: Case, form: str, start: int) -> Outputs:
    """A branch in a loop whose length depends on the data."""
    use_form(case, form)

    def body(n: Tensor, steps: Tensor) -> list[Tensor]:
        return [tf.cond(tf.equal(n % 2, 0), lambda: n // 2, lambda: 3 * n + 1), steps + 1]

    return tf.while_loop(lambda n, _: n > 1, body, [case.input(start, "int64"), 0])


@suite("loop", grid(form=FORMS))
def shape_grows(case: Case, form: str) -> Outputs:
    use_form(case, form)
    return tf.while_loop(
        lambda x: tf.size(x) < 20,
        lambda x: [tf.concat([x, x + 1], 0)],
        [case.random_input([1, 3])],
        shape_invariants=[tf.TensorShape([None, 3])],
    )


@suite("loop", grid(form=FORMS, count=[0, 1, 4]))
def triangle(case: Case, form: str, count: int) -> Outputs:
    """The inner loop runs 0, 1, 2, ... times."""
    use_form(case, form)
    step = case.random_input([3])

    def outer(i: Tensor, x: Tensor) -> Tensor:
        return repeat(i, lambda j, y: y + step * tf.cast(i + j, "float32"), x) * 0.5

    return repeat(case.input(count, "int32", name="count"), outer, case.random_input([3]))


@suite("loop", grid(form=FORMS, taken=TRUTHS))
def in_a_branch(case: Case, form: str, taken: bool) -> Outputs:
    use_form(case, form)
    x = case.random_input([3])
    loop = partial(repeat, 3, lambda _, y: y * 2 + x, x)
    return tf.cond(case.input(taken, "bool", name="taken"), loop, lambda: -x)


@suite("loop", grid(form=FORMS, taken=TRUTHS))
def four_deep(case: Case, form: str, taken: bool) -> Outputs:
    """A branch in a loop in a branch in a loop: the inner loop is dead in every other iteration."""
    use_form(case, form)
    x, p = case.random_input([3]), case.input(taken, "bool", name="taken")

    def inner(_: Tensor, z: Tensor) -> Tensor:
        return tf.cond(p, lambda: z + x, lambda: z * x)

    def outer(i: Tensor, y: Tensor) -> Tensor:
        return tf.cond(tf.equal(i % 2, 0), lambda: repeat(i + 1, inner, y), lambda: y - 1)

    return repeat(4, outer, x)


@suite("loop", grid(form=FORMS))
def in_a_condition(case: Case, form: str) -> Outputs:
    use_form(case, form)

    def power_is_small(n: Tensor) -> Tensor:
        return repeat(n, lambda _, power: power * 2, tf.constant(1)) < 50

    return tf.while_loop(power_is_small, lambda n: [n + 1], [case.input(0, "int32")])


@suite("loop", grid(form=FORMS))
def one_after_another(case: Case, form: str) -> Outputs:
    """The second loop's length and its captured tensor both come from the first."""
    use_form(case, form)
    count = repeat(3, lambda i, total: total + i, case.input(1, "int32"))
    scale = tf.cast(count, "float32")
    return [count, repeat(count, lambda _, y: y + scale, case.random_input([2]))]


@suite(
    "loop",
    grid(form=FORMS, count=[0, 2]),
    forbidden("the third iteration divides by zero", form=FORMS, count=[3]),
)
def error_in_an_iteration(case: Case, form: str, count: int) -> Outputs:
    use_form(case, form)
    limit, x = case.input(count, "int32", name="count"), case.input([40, -60], "int32")
    return repeat(limit, lambda i, y: ops.Div(x=y, y=2 - i), x)


@suite("recurrent", grid(form=FORMS, shape=[[1, 1, 3], [5, 2, 3], [0, 2, 3]]))
def rnn(case: Case, form: str, shape: Shape) -> Outputs:
    """Frames keep the sequences in tensor arrays, and functions keep them in tensor lists."""
    use_form(case, form)
    _, batch, width = shape
    x = case.loose_input(case.draw.typical(shape), [None, batch, width])
    weights = case.constant(case.draw.normal([width + 4, 4], deviation=0.4))
    length = tf.shape(x)[0]
    inputs = tf.TensorArray("float32", length, element_shape=[batch, width]).unstack(x)

    def body(t: Tensor, state: Tensor, outputs: tf.TensorArray) -> list[object]:
        state = tf.tanh(tf.concat([inputs.read(t), state], 1) @ weights)
        return [t + 1, state, outputs.write(t, state)]

    outputs = tf.TensorArray("float32", length, element_shape=[batch, 4])
    start = [0, case.random_input([batch, 4]), outputs]
    _, state, outputs = tf.while_loop(lambda t, *_: t < length, body, start)
    return [outputs.stack(), state]


@suite("recurrent", grid(form=FORMS))
def filtered(case: Case, form: str) -> Outputs:
    """A growing sequence that passes through a branch in a loop."""
    use_form(case, form)
    x = case.input(case.draw.distinct([8], "int32"))

    def body(i: Tensor, kept: tf.TensorArray) -> list[object]:
        return [i + 1, tf.cond(x[i] > 3, lambda: kept.write(kept.size(), x[i]), lambda: kept)]

    kept = tf.TensorArray("int32", 0, dynamic_size=True, element_shape=[])
    return tf.while_loop(lambda i, _: i < 8, body, [0, kept])[1].stack()


@suite("recurrent", grid(form=FORMS))
def scan_in_a_map(case: Case, form: str) -> Outputs:
    """Each iteration of the outer loop makes sequences of its own."""
    use_form(case, form)
    return tf.map_fn(partial(tf.scan, lambda total, y: total * 0.5 + y), case.random_input([3, 4]))
