"""Assert, in the forms that TensorFlow's front ends emit.

A backend may drop asserts, so none of these is false.
"""

from collections.abc import Callable

import tensorflow as tf

from generators import Case, Outputs, Tensor, grid, ops, suite

Condition = Callable[[Case, Tensor], Tensor]

FORMS = ["plain", "if", "switch"]


def assertion(case: Case, form: str, condition: Tensor, data: Tensor) -> tf.Operation:
    if form == "plain":
        return ops.Assert(condition=condition, data=["it failed:", data], summarize=3)
    if form == "switch":
        case.use_v1_control_flow()
    # For float data, tf.Assert puts the op in a branch that runs only on failure.
    return tf.debugging.Assert(condition, ["it failed:", data])


CONDITIONS: dict[str, Condition] = {
    "constant": lambda case, _: case.constant(True, "bool"),
    "fed": lambda case, _: case.input(True, "bool", name="condition"),
    "values": lambda _, x: ops.All(input=ops.Less(x=x, y=100.0), axis=[0, 1]),
    "shape": lambda _, x: ops.Equal(x=ops.Size(input=x), y=6),
}


@suite("assert", grid(form=FORMS, condition=CONDITIONS))
def holds(case: Case, form: str, condition: Condition) -> Outputs:
    x = case.loose_input(case.draw.typical([2, 3]), [None, 3])
    with tf.control_dependencies([assertion(case, form, condition(case, x), x)]):
        return ops.AddV2(x=x, y=x)


@suite("assert", grid(form=FORMS))
def condition_is_not_fed(case: Case, form: str) -> Outputs:
    """TensorFlow would demand the placeholder. Assay skips an assert that it cannot compute."""
    x, y = case.random_input([2, 3]), case.random_input([2, 3])
    unfed = ops.Placeholder(dtype="float32", shape=[], name="unfed")
    with tf.control_dependencies([assertion(case, form, ops.Greater(x=unfed, y=0.0), x)]):
        difference = ops.Sub(x=x, y=y)
    return case.equivalent(ops.AddV2(x=difference, y=y), lambda: (x - y) + y)


@suite("assert", grid(form=FORMS))
def two_behind_a_no_op(case: Case, form: str) -> Outputs:
    x = case.input(case.draw.uniform([], "float32", 1, 2))
    bounds = [ops.Greater(x=x, y=0.0), ops.Less(x=x, y=3.0)]
    with tf.control_dependencies([tf.group([assertion(case, form, b, x) for b in bounds])]):
        checked = ops.Identity(input=x)
    return ops.Sqrt(x=checked)
