"""An exchange: one request, the bytes that answered it, when they came, and how it ended."""

import base64
import gzip
import sys
from collections.abc import Callable
from typing import Any, Literal
from urllib.parse import parse_qs

import msgspec
from msgspec import UNSET, Struct

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {"gzip": gzip.compress, "zstd": zstd.compress}
FORMAT = 1
Json = dict[str, Any]
Clock = Literal["kernel", "arrival"]
# "left" is the client's own doing, so the server owes no last event. "exhausted" is the client's lack of descriptors.
Ending = Literal["complete", "left", "reset", "timeout", "too-large", "unreachable", "exhausted"]


class Request(Struct):
    """An HTTP request, without the server's address."""

    method: str
    path: str
    headers: dict[str, str] = {}
    body: Any = None  # a JSON value, or text or bytes that are sent as they stand

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers.items() if key.lower() == name), None)

    def query(self, name: str) -> str | None:
        return parse_qs(self.path.partition("?")[2]).get(name, [None])[0]

    def encoded_body(self) -> bytes | None:
        if self.body is None or isinstance(self.body, bytes):
            return self.body
        return self.body.encode() if isinstance(self.body, str) else msgspec.json.encode(self.body)

    @property
    def compression(self) -> str:
        """A JSON body is compressed as its header says, but only when it is sent."""
        name = (self.header("content-encoding") or "").lower()
        return name if name in _COMPRESSORS and isinstance(self.body, dict) else ""

    def sent_body(self) -> bytes | None:
        body = self.encoded_body()
        return _COMPRESSORS[self.compression](body) if body and self.compression else body


def with_query(path: str, query: str) -> str:
    """Beside any that the path has."""
    return f"{path}{'&' if '?' in path else '?'}{query}" if query else path


class Response(Struct):
    """An HTTP response, as far as it came."""

    status: int = 0  # 0 if no answer came
    headers: list[tuple[str, str]] = []
    body: bytes = b""

    def header(self, name: str) -> str | None:
        values = [value for key, value in self.headers if key.lower() == name]
        return ", ".join(values) if values else None

    @property
    def media_type(self) -> str:
        return (self.header("content-type") or "").partition(";")[0].strip().lower()


class Stamps(Struct, omit_defaults=True):
    """Nanoseconds after the start, from which the client's own delay before it wrote has been taken out."""

    started_unix_ns: int
    reads: list[tuple[int, int]]  # when a read arrived, and the body's size after it
    connected: int | None = None
    headers: int | None = None
    ended: int | None = None
    clock: Clock = "arrival"
    stalls: list[tuple[int, int]] = []  # spans in which the client was too busy to read
    start_uncertainty: int = msgspec.field(default=0, name="start_doubt")  # by how much later the start may have been
    ended_by_close: bool = False  # so the end is when the client noticed, on any clock


class Exchange(Struct):
    """All that a transport records."""

    request: Request
    response: Response
    timing: Stamps | None = None
    ending: Ending = "complete"
    error: str = ""  # why it did not complete


class _SavedRequest(Struct, omit_defaults=True):
    method: str
    path: str
    headers: dict[str, str] | None = None
    body: Any = UNSET
    body_base64: str | None = None  # the exact bytes, where they are not UTF-8


class _SavedResponse(Struct, omit_defaults=True):
    status: int
    headers: list[tuple[str, str]] | dict[str, str]
    body: str
    body_base64: str | None = None  # the exact bytes, where they are not UTF-8


class SavedExchange(Struct, omit_defaults=True, kw_only=True):
    """The file format."""

    format: int | None = None
    request: _SavedRequest
    response: _SavedResponse
    timing: Stamps | None = None
    ending: Ending = "complete"
    error: str = msgspec.field(default="", name="trouble")

    def __post_init__(self) -> None:
        if (self.format or FORMAT) > FORMAT:
            raise ValueError(f"format {self.format} needs a later llmaccept")

    def opened(self) -> Exchange:
        sent, saved = self.request, self.response
        request = Request(sent.method, sent.path, sent.headers or {}, None if sent.body is UNSET else sent.body)
        if sent.body_base64 is not None:
            request.body = base64.b64decode(sent.body_base64)
        body = saved.body.encode() if saved.body_base64 is None else base64.b64decode(saved.body_base64)
        headers = list(saved.headers.items()) if isinstance(saved.headers, dict) else saved.headers
        return Exchange(request, Response(saved.status, headers, body), self.timing, self.ending, self.error)


def encode_exchange(exchange: Exchange) -> bytes:
    request, response = exchange.request, exchange.response
    body, exact = _as_text(request.body) if isinstance(request.body, bytes) else (request.body, None)
    saved = SavedExchange(
        format=FORMAT,
        request=_SavedRequest(request.method, request.path, request.headers, body, exact),
        response=_SavedResponse(response.status, response.headers, *_as_text(response.body)),
        timing=exchange.timing,
        ending=exchange.ending,
        error=exchange.error,
    )
    return msgspec.json.encode(saved)


def _as_text(data: bytes) -> tuple[str, str | None]:
    """The text, and the bytes in base64 if it does not hold them exactly."""
    text = data.decode(errors="replace")
    return text, None if text.encode() == data else base64.b64encode(data).decode()
