"""The mock behind a gateway. It records each traced request, and takes a run's scripts on routes of their own."""

import asyncio
from dataclasses import dataclass, field, replace
from itertools import accumulate
from time import time_ns

import msgspec
from aiohttp import web

from llmaccept.mock.memory import Memory
from llmaccept.mock.paced import PacedUrl
from llmaccept.mock.request import MockRequest
from llmaccept.mock.script import HEADER, Script
from llmaccept.mock.server import Mock, read_body
from llmaccept.mock.settings import Settings, UpstreamSettings
from llmaccept.wire.apis import Route, find_route
from llmaccept.wire.findings import Findings
from llmaccept.wire.gateway.tracers import TRACER, tracer_in
from llmaccept.wire.model.exchange import Ending, Exchange, Request, Response, Stamps
from llmaccept.wire.shape import parse_object


@dataclass
class _Arrival:
    """One request from the gateway, and its answer so far."""

    at: int = field(default_factory=time_ns)
    tracer: str = ""
    request: Request = field(default_factory=lambda: Request("", ""))
    response: Response = field(default_factory=Response)
    writes: list[bytes] = field(default_factory=list)
    sent: list[int] = field(default_factory=list)  # writes are made ahead, so only the first so many have left
    ending: Ending = "left"
    ended: int | None = None

    @property
    def size(self) -> int:
        return len(self.request.body) + sum(map(len, self.writes))

    def as_exchange(self) -> Exchange:
        """One that is still open has no end time."""
        writes = self.writes[: len(self.sent)]
        reads = list(zip((time - self.at for time in self.sent), accumulate(map(len, writes)), strict=True))
        response = Response(self.response.status or 200 * bool(writes), self.response.headers, b"".join(writes))
        return Exchange(self.request, response, Stamps(self.at, reads, ended=self.ended), self.ending)


class UpstreamMock(Mock):
    """Until it is told to settle, it may take any model name, and it keeps those for the rest of the run."""

    def __init__(self, settings: Settings, own: UpstreamSettings) -> None:
        super().__init__(replace(settings, api_key=own.key), Script())
        self._control = f"/{own.token}/"
        self._learning = own.learns_models
        self._scripts: Memory[str] = Memory(16 << 20)
        self._arrivals: Memory[list[_Arrival]] = Memory(256 << 20)
        self._open: dict[MockRequest, _Arrival] = {}

    async def handle(self, incoming: web.BaseRequest) -> web.StreamResponse:
        if not incoming.raw_path.startswith(self._control):
            return await super().handle(incoming)
        match incoming.raw_path.removeprefix(self._control).split("/"):
            case ["script", tracer]:
                script = await incoming.text()
                self._scripts.put(tracer, script, len(script))
            case ["arrivals", tracer]:
                exchanges = [arrival.as_exchange() for arrival in self._arrivals.get(tracer) or ()]
                return web.Response(body=msgspec.msgpack.encode(exchanges))
            case ["settle", size]:
                self._learning = False
                self._change(replace(self.settings, context_size=int(size) or self.settings.context_size))
        return web.Response()

    async def read_request(self, incoming: web.BaseRequest, request: MockRequest) -> None:
        http, arrival, body = request.http, self._open[request], await read_body(incoming)
        if tracer := tracer_in(body):
            headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in incoming.raw_headers}
            arrival.tracer, arrival.request = tracer, Request(http.method, http.path, headers, body)
            request.kept, request.sent = arrival.writes, arrival.sent
            earlier = self._arrivals.get(tracer) or []
            request.is_retry = bool(earlier)
            self._keep(tracer, [*earlier, arrival])
            if script := self._scripts.get(tracer):
                http.headers[HEADER] = script
        http.body = parse_object(TRACER.sub(b"", body))
        if self._learning and (route := find_route(http)) and route.action == "generate":
            self._learn(route.api.decode_request(http, Findings()).model)

    async def respond(
        self, incoming: web.BaseRequest, request: MockRequest, route: Route | None, paced: PacedUrl | None
    ) -> web.StreamResponse:
        arrival = self._open[request] = _Arrival()
        try:
            response = await super().respond(incoming, request, route, paced)
            self._note_end(arrival, request, response)
            return response
        except asyncio.CancelledError:
            arrival.response.headers = [("content-type", request.content_type)]
            raise
        finally:
            del self._open[request]
            arrival.ended = time_ns() - arrival.at
            if arrivals := self._arrivals.get(arrival.tracer):
                self._keep(arrival.tracer, arrivals)

    def _note_end(self, arrival: _Arrival, request: MockRequest, response: web.StreamResponse) -> None:
        arrival.response = Response(response.status, [(str(name), value) for name, value in response.headers.items()])
        if isinstance(response, web.Response) and isinstance(response.body, bytes):
            arrival.writes.append(response.body)
            arrival.sent.append(time_ns())
        unsent = len(arrival.sent) < len(arrival.writes)
        arrival.ending = "left" if unsent else "reset" if request.hang_up else "complete"

    def _keep(self, tracer: str, arrivals: list[_Arrival]) -> None:
        self._arrivals.put(tracer, arrivals, sum(arrival.size for arrival in arrivals))

    def _learn(self, model: str) -> None:
        if model and model not in self.settings.models:
            self._change(replace(self.settings, models=(*self.settings.models, model)))

    def _change(self, settings: Settings) -> None:
        self.settings = self.generation.settings = settings
