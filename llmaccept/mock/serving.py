"""Listening for HTTP requests."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web

from llmaccept.errors import cannot_listen

MAX_BODY_BYTES = 32 << 20
Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]


@asynccontextmanager
async def listening(handler: Handler, host: str, port: int, tls: ssl.SSLContext | None = None) -> AsyncIterator[str]:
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
    )
    runner = web.ServerRunner(server, shutdown_timeout=0.1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port, ssl_context=tls, backlog=4096).start()
        except OSError as error:
            raise cannot_listen(host, port, error) from None
        yield f"{'https' if tls else 'http'}://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
