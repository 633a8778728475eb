"""The frames of assay_worker.proto, and the pulses between them."""

import contextlib
import os
import select
import struct
import sys
from typing import Any

from . import wire
from .lifeline import die_with_reader

_MAGIC = b"ASY1"
_HEADER = struct.Struct("<4sI")
_TOKEN = struct.Struct("i")
_IDLE_MS = 1000


def _header_of(body: bytes) -> bytes:
    return _HEADER.pack(_MAGIC, len(body))


class Connection:
    """The protocol's streams, moved off the standard descriptors and out of a backend's reach."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        os.dup2(2, 1)
        self._pulses = _Pulses(self._output.fileno())
        self._pulse_ms = 0

    def send(self, message: Any) -> None:
        body = message.SerializeToString()
        self._pulses.set_period(0)
        self._output.writelines([_header_of(body), body])
        self._output.flush()

    def receive(self) -> Any | None:
        header = self._input.read(_HEADER.size)
        if len(header) < _HEADER.size:
            return None
        magic, length = _HEADER.unpack(header)
        if magic != _MAGIC:
            sys.exit(f"{header!r} does not start a message")
        self._pulses.set_period(self._pulse_ms)  # The rest may take long over a slow link.
        request = wire.Request.FromString(self._input.read(length))
        self._pulse_ms = request.pulse_ms
        self._pulses.set_period(self._pulse_ms)
        return request


class _Pulses:
    """Has the lifeline's process send pulses, which a busy GIL cannot hold up.

    It writes only while it holds a token, so no pulse lands inside a reply. The token is the
    period, and lies in a pipe for as long as pulses are wanted.
    """

    def __init__(self, output: int) -> None:
        self._output = output
        self._take, self._put = os.pipe()
        os.set_blocking(self._take, False)
        self._is_lent = False
        self._wait_ms = _IDLE_MS
        die_with_reader(output, meanwhile=self._pulse)

    def set_period(self, milliseconds: int) -> None:
        """Zero stops them."""
        while self._is_lent:
            select.select([self._take], [], [])
            with contextlib.suppress(BlockingIOError):
                os.read(self._take, _TOKEN.size)
                self._is_lent = False
        if milliseconds > 0:
            os.write(self._put, _TOKEN.pack(milliseconds))
            self._is_lent = True

    def _pulse(self) -> int:
        with contextlib.suppress(BlockingIOError, BrokenPipeError):
            token = os.read(self._take, _TOKEN.size)
            try:
                (self._wait_ms,) = _TOKEN.unpack(token)
                body = wire.Reply(status=wire.WORKING).SerializeToString()
                os.write(self._output, _header_of(body) + body)
            finally:
                os.write(self._put, token)
        return self._wait_ms
