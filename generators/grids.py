"""Parameter grids, and the case names that come from them."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from generators.errors import GeneratorError


@dataclass(frozen=True)
class Point:
    """One combination of parameters."""

    arguments: dict[str, Any]  # What the builder receives.
    parameters: dict[str, Any]  # What the manifest shows.
    forbidden_because: str | None = None

    @property
    def label(self) -> str:
        return ",".join(f"{name}={_spell(value)}" for name, value in self.parameters.items())


Grid = list[Point]


def grid(**axes: Iterable[Any]) -> Grid:
    """The cartesian product of `axes`. An axis lists its values, or maps short labels to them."""
    choices = [_choices(name, axis) for name, axis in axes.items()]
    return [
        Point(
            arguments={name: value for name, (_, value) in zip(axes, chosen, strict=True)},
            parameters={name: shown for name, (shown, _) in zip(axes, chosen, strict=True)},
        )
        for chosen in itertools.product(*choices)
    ]


def forbidden(why: str, /, **axes: Iterable[Any]) -> Grid:
    """A grid of combinations that the op's definition forbids. They become `expect_error` cases."""
    return [replace(point, forbidden_because=why) for point in grid(**axes)]


def table(names: str, *rows: Sequence[Any], **axes: Iterable[Any]) -> Grid:
    """A point for each row of values for the space-separated `names`, times `axes`."""
    columns = names.split()
    return [
        point
        for row in rows
        for point in grid(**{n: [value] for n, value in zip(columns, row, strict=True)}, **axes)
    ]


def refused(why: str, /, **parameters: Any) -> Grid:
    """One forbidden point."""
    return forbidden(why, **{name: [value] for name, value in parameters.items()})


def _choices(name: str, axis: Iterable[Any]) -> list[tuple[Any, Any]]:
    if isinstance(axis, str | set | frozenset) or not isinstance(axis, Iterable):
        raise GeneratorError(f"axis {name} must be a list of values, not {axis!r}")
    choices = list(axis.items()) if isinstance(axis, Mapping) else [(v, v) for v in axis]
    if not choices:
        raise GeneratorError(f"axis {name} is empty")
    return choices


def _spell(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_spell, value))}]"
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | int | float):
        return str(value)
    raise GeneratorError(f"{value!r} cannot name a case: write its axis as {{label: value}}")
