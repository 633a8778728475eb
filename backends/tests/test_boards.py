"""Boards and other machines, played by a real sshd on loopback."""

import getpass
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def wait_until(condition):
    for _ in range(1200):
        if value := condition():
            return value
        time.sleep(0.05)
    pytest.fail("it never happened")


@pytest.fixture
def board(assay, tmp_path_factory, monkeypatch):
    """The empty login folder of a server, to which `ssh` and `scp` now take every host name."""
    home, keys = tmp_path_factory.mktemp("board"), tmp_path_factory.mktemp("ssh")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", keys / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (keys / "known_hosts").write_text(f"board {(keys / 'host.pub').read_text()}")
    (keys / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {keys}/host
        PidFile none
        AuthorizedKeysFile {keys}/user.pub
        AuthenticationMethods publickey
        StrictModes no
        PermitUserRC no
        Subsystem sftp /usr/lib/openssh/sftp-server
        SetEnv HOME={keys} PATH={assay.bin}:/usr/bin:/bin
        ForceCommand cd {home} && eval "$SSH_ORIGINAL_COMMAND"
    """)
    (keys / "ssh_config").write_text(f"""
        HostName 127.0.0.1
        Port {port}
        User {getpass.getuser()}
        HostKeyAlias board
        UserKnownHostsFile {keys}/known_hosts
        IdentityFile {keys}/user
        IdentityAgent none
        KexAlgorithms curve25519-sha256
        BatchMode yes
    """)
    for tool in ("ssh", "scp"):
        (keys / tool).write_text(f'#!/bin/sh\nexec {shutil.which(tool)} -F {keys}/ssh_config "$@"')
        (keys / tool).chmod(0o755)
    monkeypatch.setenv("PATH", f"{keys}:{assay.bin}:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(keys))

    if os.geteuid() == 0:  # As root, sshd insists on this folder, which its service would make.
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    log = keys / "log"
    log.touch()
    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", keys / "sshd_config", "-E", log]) as sshd:
        try:
            wait_until(lambda: "listening" in log.read_text() or sshd.poll() is not None)
            assert sshd.poll() is None, log.read_text()
            yield home
        finally:
            sshd.terminate()


def process_status(pid):
    """Its name and parent, or None if it is gone."""
    try:
        stat = Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return None
    name, state, parent = re.match(r"\d+ \((.*)\) (\w) (\d+)", stat).groups()
    return None if state == "Z" else (name, int(parent))


def unruly_cases(assay, board, nodes):
    """Puts the unruly plug-in on the board, and gives a case for each of its tricks."""
    shutil.copy(assay.bin / "assay-worker", board)
    shutil.copy(assay.bin.parent / "plugins/unruly.so", board)
    cases = {name: assay.negation((1, 2, 3), node) for name, node in nodes.items()}
    for case in cases.values():
        case["graph"] = case["graph"].replace("Neg", "Identity")
    return cases


def test_a_crash_keeps_its_signal(assay, board):
    suite = assay.write_suite("s", unruly_cases(assay, board, {"a": "abort"}))
    run = assay.run(suite, "--worker", "board=ssh board exec ./assay-worker --plugin unruly.so")
    message = run.results("board")["a"]["message"]
    assert message.startswith("the worker was killed by signal 6 (SIGABRT")
    assert "dying" not in message


@pytest.mark.parametrize("failed_starts", [2, 1000])
def test_a_board_that_goes_away_ends_the_run_unless_it_comes_back(assay, failed_starts):
    nodes = {"before": "y", "fatal": "abort"} | {f"after {i}": "y" for i in range(100)}
    suite = assay.write_suite("s", unruly_cases(assay, assay.folder, nodes))
    worker = f"""board=echo >>starts; n=$(wc -l <starts)
        test $n = 1 -o $n -gt {1 + failed_starts} && exec ./assay-worker --plugin unruly.so
        echo No route to host >&2; exit 255"""
    timeout = 10 if failed_starts == 2 else 2
    run = assay.run(suite, "--worker", worker, "--jobs", 1, "--timeout", timeout)
    statuses = run.statuses("board")
    assert (statuses.pop("before"), statuses.pop("fatal")) == ("pass", "crash")
    if failed_starts == 2:
        assert (run.returncode, list(statuses.values())) == (1, ["pass"] * 100)
    else:
        assert (run.returncode, run.report["complete"], statuses) == (2, False, {})
        assert re.search("error: gave up after .*No route to host", run.stderr, re.DOTALL)


def test_a_worker_pulses_while_it_owes_a_reply(assay):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([assay.bin / "assay-worker"], **pipes) as worker:

        def exchange(request):
            worker.stdin.write(request)
            worker.stdin.flush()
            return worker.stdout.read(int.from_bytes(worker.stdout.read(8)[4:], "little"))

        header, every_10_ms, pulse = b"ASY1\2\0\0\0", b"\x30\x0a", b"\x08\x05"
        exchange(b"")
        assert b"no graph is compiled" in exchange(header + every_10_ms)
        assert [exchange(header), exchange(b"")] == [pulse, pulse]


def test_a_cut_connection_costs_one_case_and_leaves_nothing_running(assay, board):
    nodes = {"before": "y", "cut": "hang", "after": "y"}
    cases = unruly_cases(assay, board, nodes)
    worker = "board=ssh board 'echo Welcome; ./assay-worker --plugin unruly.so'"
    command = ["assay", "run", assay.write_suite("s", cases), "--worker", worker, "--jobs", "1"]

    with subprocess.Popen([*command, "--timeout", "60", "--json", "r.json"], cwd=assay.folder):
        pid_file = board / "hung.pid"
        hung = session = int(wait_until(lambda: pid_file.exists() and pid_file.read_text()))
        while not process_status(session)[0].startswith("sshd"):
            session = process_status(session)[1]
        os.kill(session, signal.SIGKILL)

    results = {r["case"]: r for r in json.loads((assay.folder / "r.json").read_text())["results"]}
    assert [results[name]["status"] for name in nodes] == ["pass", "crash", "pass"]
    assert "closed by remote host" in results["cut"]["message"]
    wait_until(lambda: process_status(hung) is None)


def test_the_commands_of_the_porting_guide_work(assay, board, monkeypatch):
    (assay.folder / "backends").symlink_to(ROOT / "backends")
    (assay.folder / "testdata").mkdir()
    for suite in ("add", "relu"):
        shutil.copy(assay.testdata / f"{suite}.zip", assay.folder / "testdata")
    monkeypatch.setenv("BOARD_CC", "cc")
    monkeypatch.setenv("BOARD_WORKER", str(assay.bin / "assay-worker"))

    guide = (ROOT / "docs/porting.md").read_text().partition("## Any other backend")[2]
    script = "".join(re.findall(r"^```sh\n(.*?)^```", guide, re.DOTALL | re.MULTILINE))
    subprocess.run(["bash", "-euxc", script], cwd=assay.folder, check=True)

    def statuses(name):
        results = json.loads((assay.folder / name).read_text())["results"]
        return {(r["suite"], r["case"]): r["status"] for r in results}

    assert set(statuses("desktop.json").values()) == {"pass", "unsupported"}
    assert statuses("board.json") == statuses("desktop.json")
    assert statuses("merged.json") == statuses("desktop.json")
