"""`--jobs`: worker processes, each taking the next case as soon as it is free."""

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple, Self

from llmaccept.errors import CannotRun
from llmaccept.report.folder import Folder
from llmaccept.suite.runner.loading import load_runner
from llmaccept.suite.runner.matrix import Case, expand
from llmaccept.suite.runner.options import Options
from llmaccept.suite.runner.scenario_result import blank_result
from llmaccept.suite.runner.session import Session
from llmaccept.targets.gaps import Probe
from llmaccept.targets.probes import find_gap
from llmaccept.targets.server import Server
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


class Workers:
    """Start them before any thread: on Linux they are forked, which saves loading everything again."""

    def __init__(self, count: int, paths: tuple[str, ...], server: Server, options: Options, folder: Folder) -> None:
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._server = server
        self._folder = folder
        self._processes: dict[Any, Any] = {}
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

    def run(self, cases: list[Case], report: Callable[[Result], None]) -> None:
        waiting, server = deque(cases), self._server
        busy: dict[Any, Case] = {}

        def assign(connection: Any) -> None:
            if waiting and not server.at_ceiling:
                busy[connection] = waiting.popleft()
                with suppress(OSError):  # a dead worker shows when its answer is read
                    connection.send(busy[connection].position)

        for connection in self._processes:
            assign(connection)
        while busy:
            ready: list[Any] = wait(list(busy))
            for connection in ready:
                try:
                    message = connection.recv()
                    if isinstance(message, _AskForProbe):
                        find_gap(server, APIS[message.api], message.capability)
                        connection.send(server.probes[message])
                        continue
                except (EOFError, OSError):
                    report(blank_result(busy.pop(connection), "error", CRASHED))
                    continue
                del busy[connection]
                server.probe_requests += message.control_requests
                self._folder.write_error = self._folder.write_error or message.write_error
                assign(connection)
                report(message.result)
        if waiting and not server.at_ceiling:
            raise CannotRun("Every worker process crashed.")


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
        probe: Probe = connection.recv()
        return probe

    def assigned() -> Iterator[Case]:
        with suppress(EOFError, OSError):
            while True:
                server.probe_requests = 0
                yield by_position[connection.recv()]
                # Only now is the case's Allure result on disk.
                connection.send(_Done(results.pop(), server.probe_requests, folder.write_error))

    server.probe_elsewhere = ask_for_probe
    with closing(Session(runner, server, options, folder, results.append)) as session:
        session.play(assigned())
