"""The transport for all that is timed, on aiohttp."""

import asyncio
import errno
from contextvars import ContextVar
from functools import partial
from typing import Any, Self
from weakref import WeakValueDictionary

import aiohttp
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError

from llmaccept.client.endpoint import Endpoint
from llmaccept.client.failures import describe_failure
from llmaccept.client.recording import Recording
from llmaccept.client.sockets import StampedSocket, wall_offset
from llmaccept.client.stalls import StallMonitor
from llmaccept.client.tls import tls_context
from llmaccept.client.transport import DEFAULT_OPTIONS, HEADERS, SendOptions, Transport
from llmaccept.descriptors import raise_descriptor_limit
from llmaccept.wire.model.exchange import Ending, Exchange, Request, Response

# Far above one read, so that aiohttp never pauses a socket that only the next read would drain.
_BUFFER_BYTES = 4 << 20
_OWN_LIMITS = (errno.EMFILE, errno.ENFILE, errno.EADDRNOTAVAIL, errno.ENOBUFS)
_recording: ContextVar[Recording] = ContextVar("recording")


class _Connector(aiohttp.TCPConnector):
    """Tells the recording of the current request which socket it got, and when."""

    def __init__(self, endpoint: Endpoint, reuse: bool) -> None:
        tls = tls_context(endpoint.ca_file) if endpoint.url.startswith("https:") else True
        super().__init__(limit=0, force_close=not reuse, ssl=tls, socket_factory=self._new_socket)
        self._sockets: WeakValueDictionary[int, StampedSocket] = WeakValueDictionary()

    def _new_socket(self, address: aiohttp.AddrInfoType) -> StampedSocket:
        socket = StampedSocket(*address[:3])
        self._sockets[socket.fileno()] = socket
        return socket

    async def connect(self, *args: Any, **kwargs: Any) -> Connection:
        recording = _recording.get()
        if recording.connected is not None:  # aiohttp would send a GET again, and so hide that its connection dropped
            raise aiohttp.ClientConnectionError
        connection = await super().connect(*args, **kwargs)
        socket = connection.transport and connection.transport.get_extra_info("socket")
        recording.take_connection(connection, self._sockets.get(socket.fileno()) if socket else None)
        return connection


class TimedTransport(Transport):
    """Each request opens its own connection unless `reuse` is set, so that figures compare."""

    def __init__(self, endpoint: Endpoint, reuse: bool = False) -> None:
        raise_descriptor_limit()
        self.endpoint = endpoint
        self._stall_monitor = StallMonitor()
        self._session = aiohttp.ClientSession(
            connector=_Connector(endpoint, reuse),
            headers=HEADERS,
            skip_auto_headers=("content-type",),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None),
            proxy=endpoint.proxy,
            read_bufsize=_BUFFER_BYTES,
            max_field_size=65536,
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._session.close()

    async def send(self, request: Request, options: SendOptions = DEFAULT_OPTIONS) -> Exchange:
        body, offset = request.sent_body(), wall_offset()
        address, response = self.endpoint.address(request.path), Response()
        deadline = asyncio.timeout(None)
        recording = Recording(self.endpoint, options, deadline, self._stall_monitor)
        token = _recording.set(recording)
        with self._stall_monitor:
            try:
                async with (
                    deadline,
                    self._session.request(
                        request.method, address, data=body, headers=request.headers, allow_redirects=False
                    ) as answer,
                ):
                    recording.take_headers()
                    response.status = answer.status
                    response.headers = [(k.decode("latin-1"), v.decode("latin-1")) for k, v in answer.raw_headers]
                    await recording.read_body(answer, options.listener and partial(options.listener, response))
            except (aiohttp.ClientError, HttpProcessingError, OSError, RuntimeError) as error:
                recording.end(*_classify(error, recording))
            finally:
                recording.close()
                _recording.reset(token)
            stamps = recording.stamps(offset)
        if recording.ending == "timeout" and recording.connected is None:
            recording.ending = "unreachable"
        response.body = b"".join(recording.chunks)
        return Exchange(request, response, stamps, recording.ending, recording.error)


def _classify(error: Exception, recording: Recording) -> tuple[Ending, str]:
    if isinstance(error, OSError) and error.errno in _OWN_LIMITS:
        return "exhausted", "the client ran out of file descriptors or ports"
    if recording.connected is None:
        return "unreachable", describe_failure(error)
    where = f"after {recording.size:,} bytes of the body" if recording.size else "before any of the body"
    return "reset", f"{describe_failure(error)} {where}"
