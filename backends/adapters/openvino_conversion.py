"""A job as a GraphDef of just what it runs, which OpenVINO reads by itself."""

from .backend import Job
from .graphs import import_job


def convert(job: Job) -> bytes:
    return bytes(import_job(job).graph.as_graph_def().SerializeToString())
