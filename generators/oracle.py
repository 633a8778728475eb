"""Runs a GraphDef on TensorFlow's own CPU kernels."""

import copy
from collections.abc import Mapping

import numpy as np
import tensorflow as tf

from generators.environment import ORACLE_SETTINGS
from generators.errors import GeneratorError
from generators.graphs import GraphDef
from generators.values import Array

DESCRIPTION = ", ".join(
    [f"tensorflow {tf.__version__}", *(f"{key}={value}" for key, value in ORACLE_SETTINGS.items())]
)


def run(graph_def: GraphDef, feeds: Mapping[str, Array], fetches: list[str]) -> list[Array]:
    """The values of `fetches`."""
    with tf.Graph().as_default() as graph:
        # The importer writes default attributes into the GraphDef that it is given.
        tf.import_graph_def(copy.deepcopy(graph_def), name="")
    tensors = [graph.get_tensor_by_name(with_port(name)) for name in fetches]
    with tf.compat.v1.Session(graph=graph, config=_config()) as session:
        results = session.run(tensors, {with_port(name): feeds[name] for name in feeds})
    return [
        np.asarray(result, dtype=tensor.dtype.as_numpy_dtype)
        for result, tensor in zip(results, tensors, strict=True)
    ]


def require_rejection(graph_def: GraphDef, feeds: Mapping[str, Array], fetches: list[str]) -> None:
    """Checks that TensorFlow finds the case invalid, which is more than lacking a kernel for it."""
    try:
        run(graph_def, feeds, fetches)
    except (tf.errors.OpError, ValueError) as error:
        lacking = isinstance(error, tf.errors.UnimplementedError | tf.errors.NotFoundError)
        if lacking or "No OpKernel" in str(error):
            raise GeneratorError(f"TensorFlow only lacks a kernel: {summarize(error)}") from error
    else:
        raise GeneratorError("it is declared forbidden, but TensorFlow accepts it")


def summarize(error: Exception) -> str:
    """The line of a TensorFlow error that gives the cause, without the stack around it."""
    if isinstance(error, tf.errors.OpError) and isinstance(error.__context__, tf.errors.OpError):
        error = error.__context__
    return str(error).strip().partition("\n")[0]


def with_port(name: str) -> str:
    return name if ":" in name else f"{name}:0"


def _config() -> tf.compat.v1.ConfigProto:
    # One thread fixes the order of every sum.
    config = tf.compat.v1.ConfigProto(
        intra_op_parallelism_threads=1, inter_op_parallelism_threads=1
    )
    # With no rewriting, the answer comes from the kernels of the ops that the graph names.
    options = config.graph_options
    options.rewrite_options.disable_meta_optimizer = True
    options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
    # A node that no fetch needs may lack a kernel.
    options.place_pruned_graph = True
    return config
