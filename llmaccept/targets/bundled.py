"""The server that a command talks to: the one named, perhaps in front of the mock, or else the mock itself."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from llmaccept.errors import CannotRun
from llmaccept.mock.faults import find_fault
from llmaccept.mock.process import MockProcess
from llmaccept.quantities import Seconds
from llmaccept.targets.ceiling import Ceiling
from llmaccept.targets.discovery import discover
from llmaccept.targets.file import Target
from llmaccept.targets.routing import discover_gateway, until_routed
from llmaccept.targets.server import Server
from llmaccept.targets.upstream import Upstream, serving_upstream
from llmaccept.wire.apis import APIS
from llmaccept.wire.capabilities import CAPABILITIES

MOCK_NAME = "the bundled mock"


@contextmanager
def connected(
    target: Target, fault: str | None = None, first_api_only: bool = False, ceiling: Ceiling | None = None
) -> Iterator[Server]:
    if target.upstream is not None and fault:
        raise CannotRun(f'--fault is not for an upstream. Use the step: Given the mock has the fault "{fault}".')
    if target.url is not None and fault:
        raise CannotRun('--fault is for the bundled mock. Start another with "llmaccept mock --fault NAME".')
    if target.upstream is not None:
        with serving_upstream(target) as upstream:
            attempt = partial(_discovered, target, None, first_api_only, ceiling, upstream)
            yield until_routed(attempt, target.ready_timeout)
    elif target.url is not None:
        yield _discovered(target, None, first_api_only, ceiling)
    else:
        key = f"mock-{secrets.token_hex(12)}"
        mock = MockProcess(
            ["--port", "0", "--api-key", key, *(["--fault", find_fault(fault).name] if fault else [])], {}
        )
        try:
            target.url, target.apis = mock.url(), target.apis or list(APIS)
            target.has, target.idle_timeout = dict.fromkeys(CAPABILITIES, True), Seconds(5)
            yield _discovered(target, key, first_api_only=True, ceiling=ceiling)
        finally:
            mock.stop()


def _discovered(
    target: Target, key: str | None, first_api_only: bool, ceiling: Ceiling | None, upstream: Upstream | None = None
) -> Server:
    server = Server(target, key)
    server.ceiling = ceiling
    try:
        if upstream:
            discover_gateway(server, upstream, first_api_only)
        else:
            discover(server, first_api_only)
    except CannotRun as error:
        raise type(error)(server.mask.text(str(error))) from None
    return server
