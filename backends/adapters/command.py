"""The command `assay-python-worker`. It imports only Python's own modules until it has to."""

import argparse
import importlib
import os
import shlex
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .backend import Backend

# For each backend: its module, its class, and what pip must install for it.
_BACKENDS = {
    "litert": ("litert_adapter", "Adapter", "ai-edge-litert"),
    "litert_builtin": ("litert_adapter", "BuiltinAdapter", "ai-edge-litert"),
    "litert_reference": ("litert_adapter", "ReferenceAdapter", "ai-edge-litert"),
    "micro": ("micro_adapter", "Adapter", "ai-edge-litert tflite-micro"),
    "onnxruntime": ("onnxruntime_adapter", "Adapter", "onnxruntime tensorflow tf2onnx"),
    "openvino": ("openvino_adapter", "Adapter", "ai-edge-litert openvino"),
    "tensorflow": ("tensorflow_adapter", "Adapter", "tensorflow"),
    "tensorflow_tuned": ("tensorflow_tuned_adapter", "Adapter", "tensorflow"),
}
# Left alone, TensorFlow decides by the processor, and so its verdicts would differ between hosts.
_USES_ONEDNN = {"tensorflow": "0", "tensorflow_tuned": "1"}


def main() -> None:
    if len(sys.argv) == 4 and sys.argv[1] == "--freeze":
        from . import freezing

        return freezing.main(*sys.argv[2:])
    arguments = _parse_arguments()
    # NumPy's idle BLAS threads would spin, and nothing here uses them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    if arguments.backend in _USES_ONEDNN:
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", _USES_ONEDNN[arguments.backend])
    try:
        from .serve import serve

        serve(lambda: _make_backend(arguments), arguments.declare)
    except ModuleNotFoundError as error:
        if arguments.backend not in _BACKENDS:
            raise
        python, packages = shlex.quote(sys.executable), _BACKENDS[arguments.backend][2]
        sys.exit(
            f"{python} has no module {error.name}. Set ASSAY_PYTHON to a Python that has, or run:\n"
            f"  {python} -m pip install {packages}"
        )


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="assay-python-worker",
        description="Serves a backend to `assay run --worker`, on standard input and output.",
    )
    parser.add_argument(
        "backend", help=f"one of {', '.join(_BACKENDS)}, or a module that has a class Adapter"
    )
    parser.add_argument("--delegate", metavar="FILE.so", help="for litert, in place of XNNPACK")
    parser.add_argument(
        "--delegate-option", metavar="KEY=VALUE", type=_parse_option, action="append", default=[]
    )
    parser.add_argument(
        "--declare",
        choices=["fp16", "bf16", "winograd"],
        action="append",
        default=[],
        help="numerical freedom that the backend claims",
    )
    arguments = parser.parse_args()
    if arguments.delegate is not None and arguments.backend != "litert":
        parser.error("only litert takes --delegate")
    if arguments.delegate_option and arguments.delegate is None:
        parser.error("--delegate-option needs --delegate")
    return arguments


def _parse_option(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise argparse.ArgumentTypeError(f'"{text}" is not KEY=VALUE')
    return key, value


def _make_backend(arguments: argparse.Namespace) -> "Backend":
    if arguments.delegate is not None:
        from .delegate_adapter import Adapter

        return Adapter(arguments.delegate, arguments.delegate_option)
    module, adapter = arguments.backend, "Adapter"
    if arguments.backend in _BACKENDS:
        own_module, adapter, _ = _BACKENDS[arguments.backend]
        module = f".{own_module}"
    backend: Backend = getattr(importlib.import_module(module, __package__), adapter)()
    return backend
