"""One job in LiteRT's interpreter."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from .backend import Array, Executable, UnsupportedError, reads_as_refusal
from .litert_plan import PlanObserver
from .tflite_job import TfliteJob


class Delegate(Protocol):
    # Of its TfLiteDelegate.
    address: int


class Session:
    def __init__(
        self,
        job: TfliteJob,
        options: Mapping[str, Any],
        make_delegate: Callable[[], Delegate] | None = None,
    ) -> None:
        """`options` are the interpreter's."""
        self._interpreter: Any = None
        self._job, self._options, self._make_delegate = job, options, make_delegate
        self._start()

    def __del__(self) -> None:
        self._interpreter = None  # Before its delegates.

    def executable(self, *, counts_fallback: bool) -> Executable:
        job = self._job
        left = self.plan.left_nodes() if counts_fallback else [[]]
        return Executable(
            self._run,
            outputs=lambda _: [self._read(tensor) for tensor in job.fetches],
            inputs=lambda: [self._read(tensor) for tensor in job.inputs],
            fallback_nodes=sum(map(len, left)),
            fallback_operators=[node for node in left[0] if node < job.model.operator_count],
            reset=self._choose_reset(),
        )

    def _start(self) -> None:
        job, self._interpreter = self._job, None
        self._delegates: list[Delegate] = []
        self._interpreter = interpreter = Interpreter(
            model_content=job.model.contents, num_threads=job.threads, **self._options
        )
        for tensor, value in job.inputs.items():
            if value.shape != job.model.shape(tensor):
                interpreter.resize_tensor_input(tensor, value.shape)
        # The constructor would apply delegates before the shapes are known.
        if self._make_delegate:
            self._apply(self._make_delegate())
        self.plan = PlanObserver()
        self._apply(self.plan)
        interpreter.allocate_tensors()
        for tensor in set(job.model.inputs) - set(job.inputs):
            unfed = self._details(tensor)
            if np.dtype(unfed["dtype"]).kind not in "OSU":
                self._write(tensor, np.zeros(unfed["shape"], unfed["dtype"]))
        for tensor, value in job.inputs.items():
            self._write(tensor, value)

    def _apply(self, delegate: Delegate) -> None:
        self._delegates.append(delegate)
        self._interpreter._interpreter.ModifyGraphWithDelegate(delegate.address)

    def _choose_reset(self) -> Callable[[], object] | None:
        if self._job.model.has_hidden_state():
            return self._start
        if not self._job.model.has_variable_tensors():
            return None
        # A delegate may keep variables of its own, and LiteRT resets only the main subgraph's.
        if self._make_delegate or self._interpreter.num_subgraphs() > 1:
            return self._start
        return lambda: self._interpreter.reset_all_variables()

    def _run(self) -> None:
        try:
            # invoke() adds a check in Python, which a model of microseconds would feel.
            self._interpreter._interpreter.Invoke()
        except RuntimeError as error:
            if reads_as_refusal(str(error)) or "unresolved custom op" in str(error):
                raise UnsupportedError(str(error)) from error
            raise

    def _details(self, tensor: int) -> Any:
        return self._interpreter._get_tensor_details(tensor, subgraph_index=0)

    def _read(self, tensor: int) -> Array:
        details = self._details(tensor)
        if 0 in details["shape"]:  # get_tensor refuses a tensor with no storage.
            return np.empty(details["shape"], details["dtype"])
        value: Array = self._interpreter.get_tensor(tensor)
        return value

    def _write(self, tensor: int, value: Array) -> None:
        # set_tensor takes a scalar string's raw memory, which for an object is only its address.
        if value.ndim == 0 and value.dtype.hasobject:
            if not value.item():
                raise ValueError("its Python interface cannot be given an empty scalar string")
            value = np.array(value.item())
        self._interpreter.set_tensor(tensor, value)
