"""Passes requests on to the real worker, but misbehaves as the name of a node tells it to."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

requests, replies = sys.stdin.buffer, sys.stdout.buffer


def read_frame(stream):
    header = stream.read(8)
    return header + stream.read(int.from_bytes(header[4:], "little"))


def send(stream, frame):
    stream.write(frame)
    stream.flush()


worker = subprocess.Popen([sys.argv[1]], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
send(replies, b"Welcome to the board!\n" + read_frame(worker.stdout))
is_unsteady = False
requests_left = int(os.environ.get("HANG_AT_REQUEST", "0"))
while request := read_frame(requests):
    send(worker.stdin, request)
    reply = read_frame(worker.stdout)
    if b"please_crash" in request:
        print("x" * 10_000, "last words", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGSEGV)
    requests_left -= 1
    if b"please_hang" in request or requests_left == 0:
        Path("hanging.tmp").write_text(f"{os.getpid()} {worker.pid}")
        Path("hanging.tmp").rename("hanging")
        time.sleep(100)
    if b"please_babble" in request:
        reply = b"Segmentation fault? No.\n"
    if b"please_corrupt" in request:
        reply = reply[:8] + b"\xff" * len(reply[8:])
    if b"please_cut" in request:
        send(replies, reply[:12])
        sys.exit(0)
    if is_unsteady and len(request) < 20:  # A request to run again holds no graph.
        minus_three = b"\x00\x00\x40\xc0"
        reply = reply.replace(minus_three, b"\x01\x00\x40\xc0")
    is_unsteady = b"please_waver" in request
    send(replies, reply)
worker.stdin.close()
worker.wait()
