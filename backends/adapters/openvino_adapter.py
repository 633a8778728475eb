"""OpenVINO's CPU device in float32, with its own readers of GraphDefs and .tflite models."""

import functools
import importlib.metadata
import importlib.util
import os
import tempfile
from collections.abc import Sequence
from typing import Any

import numpy as np
import openvino

from .backend import Array, Executable, Job, UnsupportedError, declining
from .conversion_cache import CachedConverter
from .tflite_job import TfliteJob

_REFUSAL = "OpenVINO does not load the model"


class Adapter:
    name = "openvino"
    version = importlib.metadata.version("openvino")
    formats = ("graphdef", "tflite") if importlib.util.find_spec("tensorflow") else ("tflite",)

    def __init__(self) -> None:
        self._core = openvino.Core()
        self._pruner = CachedConverter("openvino_conversion", ".pb")

    def compile(self, job: Job) -> Executable:
        if any(value.dtype.hasobject for value in job.inputs):
            raise UnsupportedError("an input is a string")
        if job.format == "tflite":
            return self._compile_tflite(TfliteJob.of(job))
        return self._compile_graph_def(job)

    def _compile_tflite(self, job: TfliteJob) -> Executable:
        with declining(_REFUSAL):
            network = self._read(job.model.contents, ".tflite")
            inputs = _positions(job.model.inputs, network.inputs)
            outputs = _positions(job.model.outputs, network.outputs)
            fed = {inputs[tensor]: value for tensor, value in job.inputs.items()}
            unfed = {
                position: np.zeros(job.model.shape(tensor), _dtype(network.input(position)))
                for tensor, position in inputs.items()
                if position not in fed
            }
            return self._load(network, fed | unfed, [outputs[t] for t in job.fetches], job)

    def _compile_graph_def(self, job: Job) -> Executable:
        pruned = self._pruner.convert(job)
        with declining(_REFUSAL):
            network = self._read(pruned, ".pb")
            feeds = _find(network.inputs, "assay_input", len(job.feeds))
            fetches = _find(network.outputs, "assay_output", len(job.fetches))
            return self._load(network, dict(zip(feeds, job.inputs, strict=True)), fetches, job)

    def _read(self, contents: bytes, suffix: str) -> Any:
        with tempfile.NamedTemporaryFile(suffix=suffix) as file:
            file.write(contents)
            file.flush()
            return self._core.read_model(file.name)

    def _load(
        self, network: Any, values: dict[int, Array], fetches: list[int], job: Job | TfliteJob
    ) -> Executable:
        """Ports are known by their positions. `values` starts with the job's feeds."""
        network.reshape({i: openvino.PartialShape(list(v.shape)) for i, v in values.items()})
        compiled = self._core.compile_model(network, "CPU", _settings(job.threads))
        request = compiled.create_infer_request()
        for position, value in values.items():
            request.get_input_tensor(position).data[...] = value
        feeds = list(values)[: len(job.inputs)]
        # The public method spends microseconds of Python on sorting out its arguments.
        infer = openvino._pyopenvino.InferRequest.infer
        return Executable(
            run=functools.partial(infer, request, {}, share_outputs=True, decode_strings=False),
            outputs=lambda _: [request.get_output_tensor(i).data for i in fetches],
            inputs=lambda: [request.get_input_tensor(i).data for i in feeds],
            reset=request.reset_state if request.query_state() else None,
        )


def _positions(tensors: list[int], ports: Sequence[Any]) -> dict[int, int]:
    """Where each of a .tflite's inputs, or outputs, is among OpenVINO's."""
    if len(ports) != len(tensors):
        raise ValueError(f"it finds {len(ports)} inputs or outputs where there are {len(tensors)}")
    return {tensor: position for position, tensor in enumerate(tensors)}


def _find(ports: Sequence[Any], stem: str, count: int) -> list[int]:
    """Where each of a pruned GraphDef's inputs, or outputs, is among OpenVINO's."""
    positions = {name: i for i, port in enumerate(ports) for name in port.get_names()}
    return [positions[f"{stem}_{i}:0"] for i in range(count)]


def _dtype(port: Any) -> Any:
    return port.get_element_type().to_dtype()


def _settings(threads: int) -> dict[str, Any]:
    return {
        "PERFORMANCE_HINT": "LATENCY",
        "NUM_STREAMS": 1,
        "INFERENCE_NUM_THREADS": threads,
        # With cores to spare, pinning would crowd all workers onto the first.
        "ENABLE_CPU_PINNING": threads >= len(os.sched_getaffinity(0)),
        # It would otherwise use bfloat16 where the processor has it, and quantize float inputs.
        "INFERENCE_PRECISION_HINT": "f32",
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
    }
