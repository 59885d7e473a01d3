"""Worker processes, for the cases that share the server."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple, Self

from llmaccept.errors import CannotRun
from llmaccept.report.folder import Folder
from llmaccept.suite.runner.company import count_as_spent, wants_quiet
from llmaccept.suite.runner.loading import load_runner
from llmaccept.suite.runner.matrix import Case, expand
from llmaccept.suite.runner.options import Options
from llmaccept.suite.runner.scenario_result import blank_result
from llmaccept.suite.runner.session import Session
from llmaccept.suite.runner.turns import Turns
from llmaccept.targets.gaps import Probe
from llmaccept.targets.probes import find_gap
from llmaccept.targets.server import Server
from llmaccept.threads import in_daemon_thread
from llmaccept.verdict.results import Result
from llmaccept.wire.api import Api
from llmaccept.wire.apis import APIS

CRASHED = "A worker process crashed."


class _AskForProbe(NamedTuple):
    api: str
    capability: str


class _Done(NamedTuple):
    result: Result
    control_requests: int  # those beside the scenario's own
    write_error: str
    was_throttled: bool
    wants_quiet: bool  # its result does not count, and it is to run again alone


class Workers:
    """Start them before any thread: on Linux they are forked, which saves loading everything again."""

    def __init__(self, count: int, paths: tuple[str, ...], server: Server, options: Options, folder: Folder) -> None:
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._server = server
        self._folder = folder
        self._processes: dict[Any, Any] = {}
        self._probing: dict[_AskForProbe, threading.Lock] = {}
        for _ in range(count):
            ours, theirs = context.Pipe()
            arguments = (theirs, [ours, *self._processes], paths, server, options)
            process = context.Process(target=_work, args=arguments, daemon=True)
            process.start()
            theirs.close()
            self._processes[ours] = process

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for connection, process in self._processes.items():
            connection.close()
            process.kill()
            process.join()

    def run(self, turns: Turns, report: Callable[[Result], None], defer: Callable[[Case], None]) -> None:
        """`defer` gets the cases that are to run again alone."""
        server, idle, busy = self._server, list(self._processes), dict[Any, Case]()
        while True:
            while idle and not server.at_ceiling and (case := turns.take()):
                busy[connection := idle.pop()] = case
                with suppress(OSError):  # a dead worker shows when its answer is read
                    connection.send(case.position)
            if not busy:
                break
            for connection in wait(list(busy)):
                message = _receive(connection)
                if isinstance(message, _AskForProbe):
                    in_daemon_thread(partial(self._probe, message, connection))
                    continue
                turns.finish(case := busy.pop(connection), throttled=bool(message and message.was_throttled))
                if message is None:
                    report(blank_result(case, "error", CRASHED))
                    continue
                idle.append(connection)
                server.probe_requests += message.control_requests
                self._folder.write_error = self._folder.write_error or message.write_error
                if message.wants_quiet:
                    count_as_spent(message.result, server)
                    defer(case)
                else:
                    report(message.result)
        if turns and not server.at_ceiling:
            raise CannotRun("Every worker process crashed.")

    def _probe(self, asked: _AskForProbe, connection: Any) -> None:
        """In the place of the worker that asks, so no more requests are in flight for it."""
        try:
            with self._probing.setdefault(asked, threading.Lock()):
                find_gap(self._server, APIS[asked.api], asked.capability)
            connection.send(self._server.probes[asked])
        except Exception as error:  # raised again in the worker
            connection.send(error)


def _receive(connection: Any) -> _AskForProbe | _Done | None:
    """None from a worker that has crashed."""
    try:
        message: _AskForProbe | _Done = connection.recv()
    except (EOFError, OSError):
        return None
    return message


def _work(
    connection: Connection, inherited: list[Connection], paths: tuple[str, ...], server: Server, options: Options
) -> None:
    for other in inherited:
        other.close()  # so that each worker sees the end of its own when the run is killed
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    runner = load_runner(paths)
    by_position = {
        case.position: case for case in expand(runner.features, server.apis, options.roster(server.target).clients)
    }
    results: list[Result] = []
    folder = Folder(options.out)

    def ask_for_probe(_server: Server, api: Api, capability: str) -> Probe:
        """The main process probes for all, so that no two workers disagree."""
        connection.send(_AskForProbe(api.name, capability))
        probe: Probe | Exception = connection.recv()
        if isinstance(probe, Exception):
            raise probe
        return probe

    def assigned() -> Iterator[Case]:
        with suppress(EOFError, OSError):
            while True:
                server.probe_requests = 0
                yield by_position[connection.recv()]
                # Only now is the case's Allure result on disk.
                result, company = session.discarded or results.pop(), (session.was_throttled, bool(session.discarded))
                connection.send(_Done(result, server.probe_requests, folder.write_error, *company))

    server.probe_elsewhere = ask_for_probe
    with closing(Session(runner, server, options, folder, results.append, wants_quiet)) as session:
        session.play(assigned())
