"""The worker's end of assay_worker.proto."""

import platform
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from . import tensors, wire
from .backend import Backend, Executable, Job, UnsupportedError
from .connection import Connection

# A converter's error can quote the whole graph.
_LONGEST_MESSAGE = 1000


def serve(make_backend: Callable[[], Backend], declares: Sequence[str] = ()) -> None:
    """Answers requests on standard input and output until the input ends.

    From before `make_backend` is called, whatever else is printed goes to standard error.
    """
    connection = Connection()
    backend = make_backend()
    hello = wire.Hello(
        name=backend.name,
        version=backend.version,
        isa=platform.machine(),
        declares=declares,
        formats=getattr(backend, "formats", ()),
        host=getattr(backend, "host", ""),
        scope=getattr(backend, "scope", ""),
        sends_pulses=True,
    )
    connection.send(hello)
    runner = _JobRunner(backend)
    while (request := connection.receive()) is not None:
        connection.send(runner.answer(request))


class _JobRunner:
    """Holds the job that was compiled last."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._executable: Executable | None = None
        self._original_inputs: list[tuple[str, dict[str, Any]]] = []
        self._compile_time_ns = 0
        self._has_run = False

    def answer(self, request: Any) -> Any:
        try:
            if request.HasField("job"):
                self._compile(request.job, request.without_backend)
            return self._run(max(request.runs, 1), request.omit_outputs)
        except UnsupportedError as error:
            return _refusal(wire.UNSUPPORTED, str(error))
        except Exception as error:
            return _refusal(wire.FAILED, f"{type(error).__name__}: {error}")

    def _compile(self, sent: Any, without_backend: bool) -> None:
        self._executable, self._has_run = None, False
        job = Job(
            graph_def=sent.graph_def,
            feeds=[name.decode() for name in sent.feeds],
            inputs=[tensors.decode(tensor) for tensor in sent.inputs],
            fetches=[name.decode() for name in sent.fetches],
            threads=max(sent.threads, 1),
            format=sent.format or "graphdef",
            model=sent.model,
            without_backend=without_backend,
        )
        self._original_inputs = list(zip(job.feeds, map(tensors.encode, job.inputs), strict=True))
        start = time.perf_counter_ns()
        self._executable = self._backend.compile(job)
        self._compile_time_ns = time.perf_counter_ns() - start

    def _run(self, runs: int, omit_outputs: bool) -> Any:
        if (executable := self._executable) is None:
            return _refusal(wire.FAILED, "no graph is compiled")
        run, time_ns, cpu_time_ns = executable.run, 0, 0
        # The clocks are read as seldom as the resets allow.
        for stretch in [range(1)] * runs if executable.reset else [range(runs)]:
            if executable.reset and self._has_run:
                executable.reset()
            self._has_run = True
            cpu_start, start = time.process_time_ns(), time.perf_counter_ns()
            for _ in stretch:
                result = run()
            time_ns += time.perf_counter_ns() - start
            cpu_time_ns += time.process_time_ns() - cpu_start

        for (feed, original), now in zip(self._original_inputs, executable.inputs(), strict=True):
            if tensors.encode(now) != original:
                return _refusal(wire.OVERWROTE_INPUT, f'the backend overwrote its input "{feed}"')
        return wire.Reply(
            status=wire.OK,
            outputs=[] if omit_outputs else map(tensors.encode, executable.outputs(result)),
            time_ns=time_ns // runs,
            cpu_time_ns=cpu_time_ns // runs,
            compile_time_ns=self._compile_time_ns,
            fallback_nodes=executable.fallback_nodes,
            fallback_operators=executable.fallback_operators,
            peak_memory_bytes=_peak_memory_bytes(),
        )


def _peak_memory_bytes() -> int:
    # getrusage() would give the peak of the harness that started this process, if that is higher.
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def _refusal(status: int, message: str) -> Any:
    text = message.strip()[:_LONGEST_MESSAGE]
    return wire.Reply(status=status, message=text.encode(errors="replace"))
