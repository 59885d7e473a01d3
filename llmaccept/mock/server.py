"""The mock's HTTP side: routing, keys, CORS and errors."""

import asyncio
import re
import sys
from time import monotonic
from typing import Any

import msgspec
from aiohttp import web

from llmaccept.mock import checks
from llmaccept.mock.delivery import deliver, play_back
from llmaccept.mock.faults import Page
from llmaccept.mock.generation import Generation
from llmaccept.mock.memory import Memory
from llmaccept.mock.paced import PacedUrl, parse_paced
from llmaccept.mock.pacer import Pacer
from llmaccept.mock.request import Crowd, MockRequest
from llmaccept.mock.script import Script
from llmaccept.mock.serving import MAX_BODY_BYTES
from llmaccept.mock.settings import SERVER_NAME, Settings
from llmaccept.mock.side_routes import answer_side_route
from llmaccept.wire.apis import Route, find_route, likeliest_api
from llmaccept.wire.error_format import ApiError
from llmaccept.wire.model.exchange import Exchange, Request
from llmaccept.wire.shape import parse_object

_PREFIXES = re.compile(r"(?:/v1(?:alpha|beta1?)?)?")


class Mock:
    """The handler of every route."""

    def __init__(self, settings: Settings, script: Script) -> None:
        self.settings = settings
        self.generation = Generation(settings, script)
        self.pacer = Pacer()
        self.crowd = Crowd()
        self.slots = asyncio.Semaphore(script.file.slots or sys.maxsize)
        self.timings: Memory[list[int]] = Memory(64 << 20)

    async def handle(self, incoming: web.BaseRequest) -> web.StreamResponse:
        paced = parse_paced(incoming.raw_path)
        http = Request(incoming.method, paced.rest if paced else incoming.raw_path, dict(incoming.headers))
        route = find_route(http)
        request = MockRequest(route.api if route else likeliest_api(http), http, self.crowd, monotonic())
        return await self.respond(incoming, request, route, paced)

    async def read_request(self, incoming: web.BaseRequest, request: MockRequest) -> None:
        request.http.body = parse_object(await read_body(incoming))

    async def respond(
        self, incoming: web.BaseRequest, request: MockRequest, route: Route | None, paced: PacedUrl | None
    ) -> web.StreamResponse:
        http = request.http
        headers = {"server": SERVER_NAME, **_cors_headers(http)}
        try:
            await self.read_request(incoming, request)
            self.generation.at_door(request)
            path = http.path.partition("?")[0]
            if http.method == "OPTIONS":
                return web.Response(status=204, headers=headers)
            if path in ("/health", "/v1/health"):
                return _json({"status": "healthy", "type": SERVER_NAME}, headers)
            if path == "/timings" or path.startswith("/timings/"):
                return _json(self.timings.get(path[len("/timings/") :].strip("/") or "0") or [], headers)
            if route is None or not (route.prefix == route.api.base or _PREFIXES.fullmatch(route.prefix)):
                raise ApiError(404, "There is no such route.", "unknown_url")
            if request.needs_key:
                checks.check_key(request.api, http, self.settings.api_key)
            return await self._answer(incoming, request, route, paced, headers)
        except ApiError as error:
            wait = {"retry-after": error.retry_after} if error.retry_after else {}
            return _json(request.api.errors.encode(error), headers | wait, error.status)
        except Page as page:
            return web.Response(status=page.status, text=page.html, content_type="text/html")

    async def _answer(
        self,
        incoming: web.BaseRequest,
        request: MockRequest,
        route: Route,
        paced: PacedUrl | None,
        headers: dict[str, str],
    ) -> web.StreamResponse:
        http = request.http
        if http.method == "POST" and http.body is None and route.action in ("generate", "count", "embed"):
            if not paced:
                raise ApiError(400, "The request body is not a JSON object.", "invalid_json")
            http.body = {}
        if route.action != "generate" or http.method != "POST":
            return _json(answer_side_route(route, http, self.generation), headers)
        self.crowd.requests[request] = None
        try:
            writes = self.generation.prepare(request, paced)
            if isinstance(writes, Exchange):
                return await play_back(incoming, writes, headers)
            if paced and request.reply.usage:
                self.timings.put(paced.stream_id, request.sent, 44 * request.reply.usage.output)
            waits = self.slots.locked()
            async with self.slots:
                request.arrived = monotonic() if waits else request.arrived
                return await deliver(incoming, request, writes, self.pacer, headers)
        except (asyncio.CancelledError, ConnectionError) as error:
            if request.on_leave:
                request.on_leave()
            raise asyncio.CancelledError from error
        finally:
            del self.crowd.requests[request]


async def read_body(incoming: web.BaseRequest) -> bytes:
    if incoming.headers.get("expect", "").lower() == "100-continue" and incoming.transport:
        incoming.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    try:
        if (incoming.content_length or 0) <= MAX_BODY_BYTES:
            return await incoming.read()
    except web.HTTPRequestEntityTooLarge:
        pass
    except web.RequestPayloadError:
        incoming.content.set_exception(asyncio.CancelledError())  # or aiohttp reads on, and logs the error
        raise ApiError(400, "The request body does not fit its Content-Encoding.", "invalid_body") from None
    raise ApiError(413, f"The request is larger than {MAX_BODY_BYTES >> 20} MB.", "request_too_large")


def _json(body: Any, headers: dict[str, str], status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(body), status=status, headers=headers, content_type="application/json")


def _cors_headers(http: Request) -> dict[str, str]:
    if (origin := http.header("origin")) is None:
        return {}
    headers = {"access-control-allow-origin": origin, "vary": "Origin"}
    if http.method == "OPTIONS":
        headers["access-control-allow-methods"] = "GET, POST, DELETE"
        headers["access-control-allow-headers"] = http.header("access-control-request-headers") or "*"
    return headers
