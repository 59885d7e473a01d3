"""Child processes. Each leads its own process group, so stopping it also stops what it started."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import requests

from . import SetupError

START_SECONDS = 180
STOP_SECONDS = 10

Process = subprocess.Popen[bytes]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def running(command: list[str], env: Mapping[str, str] | None = None, log: Path | None = None) -> Iterator[Process]:
    """Run a command for the length of the block. Without a log, its output is ours."""
    with log.open("wb") if log else nullcontext() as output:
        try:
            process = subprocess.Popen(
                command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
        except OSError as error:
            raise SetupError(f"Could not start {command[0]}: {error.strerror}") from error
    try:
        yield process
    finally:
        _stop(process)


def run_logged(command: list[str], log: Path, env: Mapping[str, str] | None = None) -> None:
    with running(command, env, log) as process:
        if status := process.wait():
            raise _failure(f"{Path(command[0]).name} ended with status {status}", log)


def wait_until_ready(process: Process, url: str, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    with requests.Session() as session:
        session.trust_env = False  # a proxy cannot reach our loopback
        while time.monotonic() < deadline:
            check_still_running(process, "The server", "while starting", log)
            with suppress(requests.RequestException):
                if session.get(url, timeout=5).ok:
                    return
            time.sleep(0.25)
    raise _failure(f"The server was not ready after {START_SECONDS} s", log)


def wait_until_listening(process: Process, port: int, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        check_still_running(process, "The server", "while starting", log)
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.25)
    raise _failure(f"The server was not listening after {START_SECONDS} s", log)


def isolate(module: str, argv: list[str]) -> None:
    """Start again in a network namespace that has only loopback, unless this is one."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        script = 'ip link set lo up && exec "$@"'
        again = [sys.executable, "-m", module, *argv]
        os.execvp("unshare", ["unshare", "--net", "--map-root-user", "sh", "-c", script, "sh", *again])


def check_still_running(process: Process, name: str, when: str, log: Path) -> None:
    if process.poll() is not None:
        raise _failure(f"{name} ended with status {process.returncode} {when}", log)


def _stop(process: Process) -> None:
    try:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(STOP_SECONDS)
    finally:  # also on a second Ctrl-C, and for children that outlive their parent
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _failure(what: str, log: Path) -> SetupError:
    tail = log.read_text(encoding="utf-8", errors="replace").splitlines()[-10:]
    return SetupError("\n    ".join([f"{what}. The end of {log}:", *tail]))
