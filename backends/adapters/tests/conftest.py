import importlib
import subprocess

import pytest
from speaking import BACKENDS


@pytest.fixture(scope="session")
def wire(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wire")
    subprocess.run(
        ["protoc", f"-I{BACKENDS}", f"--python_out={folder}", "assay_worker.proto"], check=True
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return importlib.import_module("assay_worker_pb2")


@pytest.fixture(scope="session", autouse=True)
def conversion_cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        yield
