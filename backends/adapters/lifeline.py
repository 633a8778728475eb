"""Ends a process that nobody listens to any more."""

import os
import select
import signal
from collections.abc import Callable


def die_with_reader(descriptor: int, meanwhile: Callable[[], int] = lambda: -1) -> None:
    """Kills this process when the other end of `descriptor` closes.

    A process does the watching, since a thread would never run if a hung runtime held the GIL.
    That process calls `meanwhile`, and again after the milliseconds that it returns, unless -1.
    """
    watched = os.getpid()
    alive, held_until_exit = os.pipe()
    if os.fork() != 0:
        os.close(alive)
        return
    os.close(held_until_exit)
    hang_ups = select.poll()
    hang_ups.register(descriptor, 0)
    hang_ups.register(alive, 0)
    while not (closed := dict(hang_ups.poll(meanwhile()))):
        pass
    if alive not in closed:
        os.kill(watched, signal.SIGKILL)
    os._exit(0)
