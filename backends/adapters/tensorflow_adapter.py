"""TensorFlow's own CPU runtime."""

import functools
import os
from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tensorflow.core.protobuf.config_pb2 import CallableOptions

from adapters.backend import Executable, Job, UnsupportedError
from adapters.graphs import import_job


class Adapter:
    name = "tensorflow"
    version: str = tf.__version__

    def __init__(self) -> None:
        # Otherwise the first session's thread count holds for all.
        os.environ["TF_OVERRIDE_GLOBAL_THREADPOOL"] = "1"

    def compile(self, job: Job) -> Executable:
        imported = import_job(job)
        session = tf.compat.v1.Session(graph=imported.graph, config=_config(job.threads))
        # Unlike Session.run, a callable optimizes the graph now and checks no feed in a run.
        options = CallableOptions(
            feed=[tensor.name for tensor in imported.inputs],
            fetch=[tensor.name for tensor in imported.outputs],
        )
        call = _unless_lacking_kernel(lambda: session._make_callable_from_options(options))
        run = functools.partial(_unless_lacking_kernel, functools.partial(call, *job.inputs))
        return Executable(run, outputs=list, inputs=lambda: job.inputs)


def _unless_lacking_kernel(step: Callable[[], Any]) -> Any:
    try:
        return step()
    except tf.errors.OpError as error:
        if isinstance(error, tf.errors.UnimplementedError) or "OpKernel" in error.message:
            raise UnsupportedError(error.message) from error
        raise


def _config(threads: int) -> Any:
    # With -1, the calling thread runs the nodes, and only kernels use the pool.
    return tf.compat.v1.ConfigProto(
        intra_op_parallelism_threads=threads, inter_op_parallelism_threads=-1
    )
