"""What the suites of data-movement ops share."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from generators import dtypes
from generators.case import Case, Outputs, Tensor
from generators.grids import grid
from generators.registry import BuilderT, suite
from generators.values import Shape

_KINDS = {
    "floats": dtypes.FLOATS,
    "integers": dtypes.INTEGERS,
    "complex": dtypes.COMPLEX,
    "bool": ("bool",),
    "string": ("string",),
}

# Axes for a grid, which give an op's integer operands in each way that a graph can.
OPERAND_FORMS: dict[str, Iterable[Any]] = {"index": dtypes.INDICES, "fed": [False, True]}


def data(case: Case, shape: Shape, dtype: str = "float32") -> Tensor:
    """An input whose elements differ, and use all their bits, so that a narrowed copy shows."""
    if dtype == "float32":
        return case.input(case.draw.distinct(shape) / 3, dtype)
    draw = case.draw.wide if dtype in dtypes.NUMBERS else case.draw.distinct
    return case.input(draw(shape, dtype))


def operand(case: Case, value: Any, dtype: str = "int32", fed: bool = False) -> Tensor:
    """A constant, or an input, whose value a runtime cannot know while it compiles the graph."""
    return case.input(value, dtype, name="operand") if fed else case.constant(value, dtype)


def every_dtype(
    name: str, taken: Sequence[str] = dtypes.ALL, /, **parameters: Any
) -> Callable[[BuilderT], BuilderT]:
    """Adds a case for each kind of dtype, which calls the builder for each `taken` one of them."""

    def register(builder: BuilderT) -> BuilderT:
        @functools.wraps(builder)
        def each(case: Case, kind: str, **_shown: str) -> Outputs:
            outputs: list[Tensor] = []
            for dtype in _KINDS[kind]:
                if dtype in taken:
                    built = builder(case, dtype=dtype, **parameters)
                    outputs += built if isinstance(built, Sequence) else [built]
            return outputs

        kinds = [kind for kind, members in _KINDS.items() if set(members) & set(taken)]
        shown = {"op": [parameters["op"]]} if "op" in parameters else {}
        suite(name, grid(**shown, kind=kinds))(each)
        return builder

    return register
