"""ONNX Runtime's CPU provider."""

import functools
import importlib.metadata
from typing import Any

import onnxruntime

from .backend import Executable, Job, UnsupportedError, declining
from .conversion_cache import CachedConverter

# Its Python interface has no NumPy dtype for these.
_UNREACHABLE_TYPES = {"tensor(bfloat16)", "tensor(complex64)", "tensor(complex128)"}


class Adapter:
    name = "onnxruntime"
    version = f"{onnxruntime.__version__} (tf2onnx {importlib.metadata.version('tf2onnx')})"

    def __init__(self) -> None:
        self._converter = CachedConverter("onnx_conversion", ".onnx")

    def compile(self, job: Job) -> Executable:
        for feed, value in zip(job.feeds, job.inputs, strict=True):
            if f"tensor({value.dtype.name})" in _UNREACHABLE_TYPES:
                raise UnsupportedError(f'the input "{feed}" is {value.dtype.name}')
        model = self._converter.convert(job)
        with declining("ONNX Runtime does not load the converted model"):
            session = onnxruntime.InferenceSession(
                model, _options(job.threads), providers=["CPUExecutionProvider"]
            )
        types = {port.type for port in session.get_inputs() + session.get_outputs()}
        if unreachable := types & _UNREACHABLE_TYPES:
            raise UnsupportedError(f"an output is {min(unreachable)}")
        # The converter drops inputs that nothing reads.
        by_name = {f"assay_input_{i}:0": value for i, value in enumerate(job.inputs)}
        feeds = {port.name: by_name[port.name] for port in session.get_inputs()}

        if "tensor(string)" in types:
            return _with_strings(session, feeds, job)
        binding = session.io_binding()
        for name, value in feeds.items():
            binding.bind_cpu_input(name, value)
        for port in session.get_outputs():
            binding.bind_output(port.name)
        return Executable(
            run=functools.partial(session.run_with_iobinding, binding),
            outputs=lambda _: binding.copy_outputs_to_cpu(),
            inputs=lambda: job.inputs,
        )


def _with_strings(session: Any, feeds: dict[str, Any], job: Job) -> Executable:
    """Strings cannot be bound in advance, and pass through the Python interface as text."""
    for name, value in feeds.items():
        if value.dtype.hasobject:
            feeds[name] = value.copy()
            with declining("ONNX's strings are UTF-8"):
                feeds[name].flat = [element.decode() for element in value.flat]
    return Executable(functools.partial(session.run, None, feeds), list, lambda: job.inputs)


def _options(threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    # Its threads spin within a run, but must leave the cores to other backends between runs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return options
