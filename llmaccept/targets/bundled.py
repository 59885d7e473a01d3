"""The server that a command talks to: the one named, or else the bundled mock."""

from collections.abc import Iterator
from contextlib import contextmanager

from llmaccept.errors import CannotRun
from llmaccept.mock.faults import find_fault
from llmaccept.mock.process import MockProcess
from llmaccept.quantities import Seconds
from llmaccept.targets.ceiling import Ceiling
from llmaccept.targets.discovery import discover
from llmaccept.targets.file import Target
from llmaccept.targets.server import Server
from llmaccept.wire.apis import APIS
from llmaccept.wire.capabilities import CAPABILITIES

MOCK_NAME = "the bundled mock"


@contextmanager
def connected(
    target: Target, fault: str | None = None, first_api_only: bool = False, ceiling: Ceiling | None = None
) -> Iterator[Server]:
    if target.url is not None:
        if fault:
            raise CannotRun('--fault is for the bundled mock. Start another with "llmaccept mock --fault NAME".')
        yield _discovered(Server(target), first_api_only, ceiling)
        return
    mock = MockProcess(fault and find_fault(fault).name)
    try:
        target.url, target.apis = mock.url(), target.apis or list(APIS)
        target.has, target.idle_timeout = dict.fromkeys(CAPABILITIES, True), Seconds(5)
        yield _discovered(Server(target, mock.key), first_api_only=True, ceiling=ceiling)
    finally:
        mock.stop()


def _discovered(server: Server, first_api_only: bool, ceiling: Ceiling | None) -> Server:
    server.ceiling = ceiling
    try:
        discover(server, first_api_only)
    except CannotRun as error:
        raise CannotRun(server.mask.text(str(error))) from None
    return server
