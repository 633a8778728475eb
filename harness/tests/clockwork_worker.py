"""Passes requests on to the real worker, but replaces its times, so that no test rests on a clock.

Usage: clockwork_worker.py WORKER NS [log=FILE] [slow=NODE] [decay=1]
A graph that holds the `slow` node takes twice NS. With `decay`, only the first outputs are right.
"""

import subprocess
import sys
from pathlib import Path

requests, replies = sys.stdin.buffer, sys.stdout.buffer
options = dict(word.split("=", 1) for word in sys.argv[3:])


def read_body(stream):
    return stream.read(int.from_bytes(stream.read(8)[4:], "little"))


def send(stream, body):
    stream.write(b"ASY1" + len(body).to_bytes(4, "little") + body)
    stream.flush()


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


worker = subprocess.Popen([sys.argv[1]], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
send(replies, read_body(worker.stdout))
time_ns = int(sys.argv[2])
while request := read_body(requests):
    send(worker.stdin, request)
    reply = read_body(worker.stdout)
    if "slow" in options and options["slow"].encode() in request:
        time_ns *= 2
    if "decay" in options and len(request) < 20:  # A request to run again holds no graph.
        minus_three, three = b"\x00\x00\x40\xc0", b"\x00\x00\x40\x40"
        reply = reply.replace(minus_three, three)
    if "log" in options:
        with Path(options["log"]).open("a") as log:
            print(sys.argv[2], file=log)
    # Of a field that comes twice, the later counts. These are time_ns and cpu_time_ns.
    send(replies, reply + b"\x20" + varint(time_ns) + b"\x28" + varint(time_ns // 2))
worker.stdin.close()
worker.wait()
