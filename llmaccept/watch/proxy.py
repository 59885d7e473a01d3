"""Passing each connection on to one server, byte for byte.

Only the heads of requests are parsed here, to name the server in them. A response goes back as it was read, so the
client meets the server's own framing, faults and all. Parsing it on the way, as aiohttp would, delays each token.
"""

import asyncio
import socket
import ssl
import struct
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from time import monotonic_ns, time_ns
from typing import cast

import h11

from llmaccept.client.failures import describe_failure
from llmaccept.watch.records import Answered, Asked, Began, Closed, Record
from llmaccept.wire.model.exchange import Ending, Request
from llmaccept.wire.shape import json_text

MAX_HEAD_BYTES = 1 << 20
_BUFFER = memoryview(bytearray(1 << 16))  # each read is copied out before the next
_numbers = count()


@dataclass(frozen=True)
class Destination:
    """The one server that requests go to."""

    host: str
    port: int
    tls: ssl.SSLContext | None
    authority: str  # for the Host header
    prefix: str  # goes before every path
    base: str  # a /v1 that the server's URL ends with, for the paths that lack it


class _Side(asyncio.BufferedProtocol):
    """One of a relay's two connections. It is read only as fast as the other takes its bytes."""

    transport: asyncio.Transport
    other: "_Side | None" = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def get_buffer(self, sizehint: int) -> memoryview:
        return _BUFFER

    def pause_writing(self) -> None:
        if self.other:
            self.other.transport.pause_reading()

    def resume_writing(self) -> None:
        if self.other:
            self.other.transport.resume_reading()


class ClientSide(_Side):
    """A client's connection. It gets one of its own to the server, at its first request."""

    def __init__(self, destination: Destination, note: Callable[[Record], None]) -> None:
        self.number = next(_numbers)
        self.note = note
        self._destination = destination
        self._parser = _request_parser()
        self._waiting: list[bytes] = []  # for the connection to the server
        self._connecting: asyncio.Task[None] | None = None
        self._closed = False

    def buffer_updated(self, nbytes: int) -> None:
        data = bytes(_BUFFER[:nbytes])
        try:
            while data:
                data = self._pass_on(data)
        except h11.RemoteProtocolError as error:
            self._refuse(400, f"llmaccept watch cannot pass this on: {error}.", "left")

    def _pass_on(self, data: bytes) -> bytes:
        """Returns what belongs to the next request."""
        parser = self._parser
        parser.receive_data(data)
        if parser.their_state is h11.IDLE:
            if not isinstance(head := parser.next_event(), h11.Request):
                return b""
            self._write(self._addressed(head))
            data = parser.trailing_data[0]
        while isinstance(event := parser.next_event(), h11.Data):
            self.note(Asked(self.number, bytes(event.data)))
        rest = b""
        if isinstance(event, h11.EndOfMessage):
            rest, self._parser = parser.trailing_data[0], _request_parser()
        self._write(data[: len(data) - len(rest)])
        return rest

    def _addressed(self, head: h11.Request) -> bytes:
        """Without any wish to upgrade, since another protocol could not be judged."""
        path, to = head.target.decode("latin-1"), self._destination
        if not path.startswith("/"):
            raise h11.RemoteProtocolError("its address is for a client's base URL, and is no HTTP proxy")
        path = path if path.startswith("/v1") else to.base + path
        headers = [(name.decode("latin-1"), value.decode("latin-1")) for name, value in head.headers.raw_items()]
        headers = [(name, to.authority if name.lower() == "host" else value) for name, value in headers]
        headers = [(name, value) for name, value in headers if name.lower() != "upgrade"]
        request = Request(head.method.decode(), path, dict(headers))
        self.note(Began(self.number, monotonic_ns(), time_ns(), request))
        lines = [f"{request.method} {to.prefix}{path} HTTP/{head.http_version.decode()}"]
        return "\r\n".join([*lines, *(f"{name}: {value}" for name, value in headers), "", ""]).encode("latin-1")

    def _write(self, data: bytes) -> None:
        if self.other:
            self.other.transport.write(data)
            return
        self._waiting.append(data)
        if self._connecting is None:
            self.transport.pause_reading()
            self._connecting = asyncio.create_task(self._connect())

    async def _connect(self) -> None:
        to, loop = self._destination, asyncio.get_running_loop()
        try:
            _, self.other = await loop.create_connection(lambda: _ServerSide(self), to.host, to.port, ssl=to.tls)
        except OSError as error:
            why = describe_failure(error)
            self._refuse(502, f"llmaccept watch cannot reach the server: {why}.", "unreachable", why)
        else:
            self.transport.resume_reading()
            self._write(b"".join(self._waiting))
            self._waiting.clear()

    def _refuse(self, status: int, message: str, ending: Ending, error: str = "") -> None:
        body = json_text({"error": {"message": message, "type": "proxy_error"}}).encode()
        head = b"HTTP/1.1 %d Error\r\ncontent-type: application/json\r\ncontent-length: %d\r\nconnection: close\r\n\r\n"
        self.transport.write(head % (status, len(body)) + body)
        self.close(ending, error)

    def close(self, ending: Ending, error: str = "") -> None:
        """Only the first cause counts. The client still gets what has been read for it."""
        if not self._closed:
            self._closed = True
            self.note(Closed(self.number, monotonic_ns(), ending, error))
            self.transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self.close("left")
        if self._connecting:
            self._connecting.cancel()
        if self.other:
            self.other.transport.abort()


class _ServerSide(_Side):
    def __init__(self, client: ClientSide) -> None:
        self.other = self._client = client

    def buffer_updated(self, nbytes: int) -> None:
        client, data = self._client, bytes(_BUFFER[:nbytes])
        client.note(Answered(client.number, monotonic_ns(), data))
        if not client.transport.is_closing():
            client.transport.write(data)

    def connection_lost(self, exc: Exception | None) -> None:
        """A reset is passed on as one, or a body that ends with its connection would look whole."""
        client = self._client
        if exc and not client.transport.is_closing():
            linger = struct.pack("ii", 1, 0)
            client.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
        client.close("reset" if exc else "complete", describe_failure(exc) if exc else "")


def _request_parser() -> h11.Connection:
    return h11.Connection(h11.SERVER, MAX_HEAD_BYTES)
