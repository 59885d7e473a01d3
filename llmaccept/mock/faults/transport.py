"""Faults of the connection."""

import asyncio
import socket
import struct
from collections.abc import Callable, Iterator

from llmaccept.mock.faults.registry import Page, fault
from llmaccept.mock.pacer import Write
from llmaccept.mock.request import MockRequest
from llmaccept.wire.error_format import ApiError

_STALL_SECONDS, _BRIEF_STALL_SECONDS = 3600, 1.0
_PROXY_BUFFER_BYTES = 4096


def _first_half(writes: Iterator[Write]) -> Iterator[Write]:
    kept = list(writes)
    if len(kept) == 1:
        return iter([(kept[0][0][: len(kept[0][0]) // 2], 0.0, False)])
    return iter(kept[: len(kept) // 2])


def hold(request: MockRequest, which: Callable[[Write], bool] = lambda _write: True) -> None:
    """Send the chosen writes, and all after them, only when the last is due."""

    def rewrite(writes: Iterator[Write]) -> Iterator[Write]:
        kept = list(writes)
        end = max((due for _, due, _ in kept), default=0.0)
        first = next((index for index, write in enumerate(kept) if which(write)), len(kept) - 1)
        return iter([*kept[:first], (b"".join(data for data, _, _ in kept[first:]), end, False)])

    request.rewrite = rewrite


@fault("wire")
def stall(request: MockRequest) -> None:
    """The reply stops halfway, and the connection stays open."""
    request.rewrite, request.linger = _first_half, _STALL_SECONDS


@fault("wire")
def reset(request: MockRequest) -> None:
    """The connection is reset halfway through the reply."""

    def hang_up(transport: asyncio.Transport) -> None:
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        transport.abort()

    request.rewrite, request.linger, request.hang_up = _first_half, 0.002, hang_up


@fault("wire")
def brief_stall(request: MockRequest) -> None:
    """The reply stops halfway, and a second later the connection is reset."""
    reset(request)
    request.linger = _BRIEF_STALL_SECONDS


@fault("wire")
def error_in_stream(request: MockRequest) -> None:
    """A stream ends halfway, with the error event of its API."""
    if sent := request.events[: len(request.events) // 2]:
        error = request.api.errors.encode(ApiError(500, "The model failed in mid-answer."))
        request.events = [*sent, *request.api.encode_failure(sent, error)]


@fault("wire")
def cut_stream(request: MockRequest) -> None:
    """A stream ends halfway, as if all were well."""
    if request.prompt.stream:
        request.rewrite = _first_half


@fault("wire")
def buffered_stream(request: MockRequest) -> None:
    """A stream is held back, and sent all at once."""
    hold(request)


@fault("wire")
def lumpy_stream(request: MockRequest) -> None:
    """A long stream of 40 tokens a second is passed on only as a proxy's buffer of 4 KB fills."""

    def rewrite(writes: Iterator[Write]) -> Iterator[Write]:
        buffer, latest = b"", 0.0
        for data, due, _ in writes:
            buffer, latest = buffer + data, max(latest, due)
            if len(buffer) >= _PROXY_BUFFER_BYTES:
                yield buffer, latest, False
                buffer = b""
        yield from [(buffer, latest, False)] if buffer else []

    if len(request.events) > 48:
        request.schedule.rate, request.rewrite = 40, rewrite


@fault("prompt")
def html_error(_request: MockRequest) -> None:
    """A proxy answers with a 502 page."""
    raise Page(502, "<html><head><title>502 Bad Gateway</title></head><body><h1>Bad Gateway</h1></body></html>")


@fault("prompt", name="429")
def too_many_requests(_request: MockRequest) -> None:
    """Every request is refused with 429 and Retry-After."""
    raise ApiError(429, "Too many requests.", "rate_limit_exceeded", retry_after="1")


@fault("wire")
def byte_by_byte(request: MockRequest) -> None:
    """Each byte is a write of its own. This is legal, and must be tolerated."""
    request.rewrite = lambda writes: (
        (data[at : at + 1], due, stamped and not at) for data, due, stamped in writes for at in range(len(data))
    )
