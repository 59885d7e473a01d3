"""Serving HTTP, for the mock and for `watch`."""

import asyncio
import os
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web

from llmaccept.errors import CannotRun

MAX_BODY_BYTES = 32 << 20  # of a request that is read at once
Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]


@asynccontextmanager
async def listening(
    handler: Handler, host: str, port: int, tls: ssl.SSLContext | None = None, decompress: bool = True
) -> AsyncIterator[str]:
    """Serve until the block ends. Gives the URL. A handler is cancelled when its client leaves."""
    loop = asyncio.get_running_loop()

    def new_request(*parts: Any) -> web.BaseRequest:
        return web.BaseRequest(*parts, loop=loop, client_max_size=MAX_BODY_BYTES)  # type: ignore[misc]

    server = web.Server(
        handler,
        request_factory=new_request,
        handler_cancellation=True,
        access_log=None,
        max_field_size=1 << 20,
        auto_decompress=decompress,
    )
    runner = web.ServerRunner(server, shutdown_timeout=0.1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port, ssl_context=tls, backlog=4096).start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise CannotRun(f"Cannot listen on {host}, port {port}: {cause}.") from None
        yield f"{'https' if tls else 'http'}://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


def let_body_come(incoming: web.BaseRequest) -> None:
    """curl asks before it sends a large one."""
    if incoming.headers.get("expect", "").lower() == "100-continue" and incoming.transport:
        incoming.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
