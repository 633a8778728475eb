"""Keeps what a converter makes of each GraphDef job, since it is slow."""

import contextlib
import functools
import hashlib
import importlib.metadata
import os
import re
import tempfile
from pathlib import Path

from .backend import Job, UnsupportedError
from .converter import Converter, ConverterCrashError

_CONVERTING_PACKAGES = re.compile(r"tensorflow|tf.nightly|tf2onnx|^onnx$")


class CachedConverter:
    """As Converter, for a module of this package. TensorFlow is loaded only for a new job."""

    def __init__(self, module: str, suffix: str) -> None:
        self._module, self._suffix = module, suffix

    def convert(self, job: Job) -> bytes:
        entry = _cache_folder() / self._key(job)
        model, refusal = entry.with_suffix(self._suffix), entry.with_suffix(".refused")
        with contextlib.suppress(OSError):
            return model.read_bytes()
        with contextlib.suppress(OSError):
            raise UnsupportedError(refusal.read_bytes().decode(errors="replace"))
        try:
            converted = self._converter.convert(job)
        except UnsupportedError as error:
            if not isinstance(error, ConverterCrashError):
                _store(refusal, str(error).encode(errors="replace"))
            raise
        _store(model, converted)
        return converted

    def _key(self, job: Job) -> str:
        """Of all that the conversion reads, which the inputs' values are not."""
        types = [(value.dtype.name, value.shape) for value in job.inputs]
        call = repr((self._version, job.feeds, types, job.fetches))
        return hashlib.sha256(call.encode() + b"\0" + job.graph_def).hexdigest()

    @functools.cached_property
    def _converter(self) -> Converter:
        return Converter(f"{__package__}.{self._module}")

    @functools.cached_property
    def _version(self) -> list[str]:
        """Those of the converter's packages, and of our own code around it."""
        packages = {
            f"{package.name} {package.version}"
            for package in importlib.metadata.distributions()
            if _CONVERTING_PACKAGES.search(package.name or "")
        }
        sources = [Path(__file__).with_name(f"{name}.py") for name in ("graphs", self._module)]
        return sorted(packages) + [
            hashlib.sha256(source.read_bytes()).hexdigest() for source in sources
        ]


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "assay/converted"


def _store(path: Path, contents: bytes) -> None:
    """Other workers see all of the file or none. A cache that cannot be written costs only time."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            with (draft := Path(folder, "draft")).open("wb") as file:
                file.write(contents)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
