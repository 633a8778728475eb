"""What an adapter is given, and what it provides."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy.typing as npt

# Strings are arrays of bytes objects.
Array = npt.NDArray[Any]


class UnsupportedError(Exception):
    """The backend declines the job. Any other exception means that it failed."""


_REFUSAL = re.compile(r"not (currently |yet )?support|unsupported|only support", re.IGNORECASE)


def reads_as_refusal(message: str) -> bool:
    """For runtimes whose kernels report what they lack as they would an invalid operand."""
    return _REFUSAL.search(message) is not None


@contextlib.contextmanager
def declining(stage: str) -> Iterator[None]:
    """Takes whatever goes wrong inside for a refusal of the job."""
    try:
        yield
    except Exception as error:
        raise UnsupportedError(f"{stage}: {str(error).strip() or repr(error)}") from error


@dataclass(frozen=True)
class Job:
    # The model if it is a GraphDef, and else empty.
    graph_def: bytes
    feeds: list[str]
    inputs: list[Array]
    fetches: list[str]
    threads: int
    format: str = "graphdef"
    # The model, if it is of any other format.
    model: bytes = b""
    # The backend's host is to run it alone.
    without_backend: bool = False


@dataclass(frozen=True)
class Executable:
    """A compiled job, with its inputs in place."""

    # This alone is timed.
    run: Callable[[], object]
    # The fetched values, given what `run` returned.
    outputs: Callable[[Any], Sequence[Array]]
    # What the runtime's input buffers hold now.
    inputs: Callable[[], Sequence[Array]]
    fallback_nodes: int = 0
    # For a .tflite, those of subgraph 0's operators that another runtime runs.
    fallback_operators: Sequence[int] = ()
    # Undoes what a run left behind. It is called between runs.
    reset: Callable[[], object] | None = None


class Backend(Protocol):
    """It may also have `formats`, `host` and `scope`, as the protocol's Hello does."""

    name: str
    version: str

    def compile(self, job: Job) -> Executable: ...
