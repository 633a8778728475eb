"""LiteRT's interpreter, with each of its three sets of kernels."""

import importlib.metadata
import importlib.util
from collections.abc import Mapping
from typing import Any

from ai_edge_litert.interpreter import OpResolverType

from .backend import Executable, Job, declining
from .conversion_cache import CachedConverter
from .litert_session import Session
from .tflite_job import Model, TfliteJob


class BuiltinAdapter:
    name = "litert_builtin"
    version = importlib.metadata.version("ai-edge-litert")
    formats = ("graphdef", "tflite") if importlib.util.find_spec("tensorflow") else ("tflite",)
    options: Mapping[str, Any] = {
        "experimental_op_resolver_type": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    }
    counts_fallback = False

    def __init__(self) -> None:
        self._converter = CachedConverter("litert_conversion", ".tflite")

    def compile(self, job: Job) -> Executable:
        return self.load(self.as_tflite(job)).executable(counts_fallback=self.counts_fallback)

    def as_tflite(self, job: Job) -> TfliteJob:
        if job.format == "tflite":
            return TfliteJob.of(job)
        model = Model(self._converter.convert(job))
        with declining("the converted model has other inputs"):
            inputs = dict(zip(model.inputs, job.inputs, strict=True))
        return TfliteJob(model, inputs, model.outputs, job.threads)

    def load(self, job: TfliteJob) -> Session:
        with declining("LiteRT does not load the model"):
            return Session(job, self.options)


class ReferenceAdapter(BuiltinAdapter):
    name = "litert_reference"
    options: Mapping[str, Any] = {"experimental_op_resolver_type": OpResolverType.BUILTIN_REF}


class Adapter(BuiltinAdapter):
    """With the XNNPACK delegate."""

    name = "litert"
    options: Mapping[str, Any] = {"experimental_default_delegate_latest_features": True}
    counts_fallback = True
