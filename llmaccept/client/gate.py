"""Requests that are to go at once: each connects first, and what it writes is held until all have."""

import asyncio
from contextlib import suppress
from typing import Any, cast

from aiohttp.client_proto import ResponseHandler

_PATIENCE_SECONDS = 1.5  # more than a lost SYN takes. A server may take the next connection only after an answer.


class Gate:
    """It opens once."""

    def __init__(self) -> None:
        self._connecting: set[object] = set()
        self._progress = asyncio.Event()
        self._held: list[_HeldWrites] | None = []

    def expect(self, request: object) -> None:
        self._connecting.add(request)

    def give_up(self, request: object) -> None:
        self._connecting.discard(request)
        self._progress.set()

    def hold(self, request: object, protocol: ResponseHandler | None) -> None:
        self.give_up(request)
        if self._held is not None and protocol is not None and protocol.transport:
            self._held.append(_HeldWrites(protocol, protocol.transport))

    async def connected(self) -> None:
        """Until all are, or no more are getting through."""
        await asyncio.sleep(0)
        with suppress(TimeoutError):
            while self._connecting:
                self._progress.clear()
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    await self._progress.wait()
        await asyncio.sleep(0)  # aiohttp writes a body from a task of its own

    async def open(self) -> None:
        held, self._held = self._held or [], None
        for number, each in enumerate(held, 1):
            each.release()
            if not number % 32:
                await asyncio.sleep(0)  # the first answers are coming


class _HeldWrites:
    """Stands in for a connection's transport."""

    def __init__(self, protocol: ResponseHandler, transport: asyncio.Transport) -> None:
        self._protocol, self._transport, self._data = protocol, transport, list[bytes]()
        self.write, self.writelines = self._data.append, self._data.extend
        protocol.transport = cast(asyncio.Transport, self)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def release(self) -> None:
        if not self._transport.is_closing():
            self._protocol.transport = self._transport
            self._transport.write(b"".join(self._data))
