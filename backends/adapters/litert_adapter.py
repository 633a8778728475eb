"""LiteRT's interpreter with its XNNPACK delegate."""

import importlib.metadata
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from adapters.backend import Array, Executable, Job, UnsupportedError, declining, reads_as_refusal
from adapters.converter import Converter


class Adapter:
    name = "litert"
    version = importlib.metadata.version("ai-edge-litert")

    def __init__(self) -> None:
        self._converter = Converter("adapters.litert_conversion")

    def compile(self, job: Job) -> Executable:
        model = self._converter.convert(job)
        with declining("LiteRT does not load the converted model"):
            interpreter = Interpreter(
                model_content=model,
                num_threads=job.threads,
                experimental_default_delegate_latest_features=True,
            )
            interpreter.allocate_tensors()
            inputs = [details["index"] for details in interpreter.get_input_details()]
            outputs = [details["index"] for details in interpreter.get_output_details()]
            for index, value in zip(inputs, job.inputs, strict=True):
                interpreter.set_tensor(index, _settable(value))

        def run() -> None:
            try:
                interpreter.invoke()
            except RuntimeError as error:
                if reads_as_refusal(str(error)):
                    raise UnsupportedError(str(error)) from error
                raise

        return Executable(
            run,
            outputs=lambda _: [_read(interpreter, index) for index in outputs],
            inputs=lambda: [_read(interpreter, index) for index in inputs],
            fallback_nodes=_count_undelegated(interpreter, outputs),
        )


def _settable(value: Array) -> Array:
    """set_tensor takes a scalar string's raw memory, which for an object is only its address."""
    if value.ndim > 0 or not value.dtype.hasobject:
        return value
    if not value.item():
        raise ValueError("its Python interface cannot be given an empty scalar string")
    return np.array(value.item())


def _read(interpreter: Any, index: int) -> Array:
    details = interpreter._get_tensor_details(index, subgraph_index=0)
    if 0 in details["shape"]:  # get_tensor refuses a tensor with no storage.
        return np.empty(details["shape"], details["dtype"])
    value: Array = interpreter.get_tensor(index)
    return value


def _count_undelegated(interpreter: Any, outputs: list[int]) -> int:
    """How many nodes of the main graph XNNPACK left to LiteRT's built-in kernels."""
    # The delegate's nodes are listed after those that they replace, and so win here.
    producers = {tensor: op for op in interpreter._get_ops_details() for tensor in op["outputs"]}
    op_names: dict[int, str] = {}
    pending = list(outputs)
    while pending:
        op = producers.get(pending.pop())
        if op is not None and op["index"] not in op_names:
            op_names[op["index"]] = op["op_name"]
            pending.extend(op["inputs"])
    return sum(name != "DELEGATE" for name in op_names.values())
