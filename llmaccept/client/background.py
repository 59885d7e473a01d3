"""The client on an event loop of its own thread, for steps, which are plain functions."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from llmaccept.client.endpoint import Endpoint
from llmaccept.client.loop import new_loop
from llmaccept.client.timed import TimedTransport
from llmaccept.client.transport import Transport

T = TypeVar("T")


class BackgroundClient:
    """Runs a coroutine on the shared transport, and waits for it."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._loop = new_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

        async def open_transport() -> TimedTransport:
            return TimedTransport(endpoint)

        self._transport = asyncio.run_coroutine_threadsafe(open_transport(), self._loop).result()

    def run(self, work: Callable[[Transport], Coroutine[Any, Any, T]]) -> T:
        future = asyncio.run_coroutine_threadsafe(work(self._transport), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # for Ctrl-C

    def run_on_one_connection(self, work: Callable[[Transport], Coroutine[Any, Any, T]]) -> T:
        """For requests that go one after another. The server may still close the connection between them."""

        async def with_reuse(_shared: Transport) -> T:
            async with TimedTransport(self._transport.endpoint, reuse=True) as transport:
                return await work(transport)

        return self.run(with_reuse)

    def close(self) -> None:
        self.run(lambda _: self._transport.close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
