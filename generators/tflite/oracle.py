"""Runs a model on LiteRT's reference kernels."""

import re
from importlib import metadata
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from generators.errors import GeneratorError
from generators.tflite import writer
from generators.tflite.model import Model
from generators.values import Array

DESCRIPTION = f"ai-edge-litert {metadata.version('ai-edge-litert')}, reference kernels"


def load(contents: bytes) -> Any:
    return Interpreter(
        model_content=contents,
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
        num_threads=1,
    )


def run(model: Model) -> list[Array]:
    """The outputs of subgraph 0, from fresh state and the values of its inputs."""
    interpreter = load(writer.write(model))
    main = model[0]
    tensors = main.tensors()
    for tensor in main.inputs:
        if tensor.open_axes:
            interpreter.resize_tensor_input(tensors.index(tensor), tensor.shape, strict=True)
    interpreter.allocate_tensors()
    for tensor in main.inputs:
        interpreter.set_tensor(tensors.index(tensor), tensor.value)
    interpreter.invoke()
    return [_read(interpreter, details) for details in interpreter.get_output_details()]


def require_rejection(model: Model) -> None:
    """Checks that LiteRT finds the model invalid, which is more than lacking a kernel for it."""
    try:
        run(model)
    except (RuntimeError, ValueError) as error:
        if re.search("Didn't find op|unsupported|not (currently )?supported", str(error), re.I):
            raise GeneratorError(f"LiteRT only lacks a kernel: {error}") from error
    else:
        raise GeneratorError("it is declared forbidden, but LiteRT accepts it")


def _read(interpreter: Any, details: dict[str, Any]) -> Array:
    if 0 in details["shape"]:  # Such a tensor may have no memory, which LiteRT refuses to read.
        return np.zeros(details["shape"], details["dtype"])
    return np.asarray(interpreter.get_tensor(details["index"]))
