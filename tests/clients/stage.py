"""The mock with one alteration, and with a record of what passed."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from time import monotonic

import msgspec
from aiohttp import web

from llmaccept.mock.faults import Fault
from llmaccept.mock.request import MockRequest
from llmaccept.mock.script import HEADER, Script
from llmaccept.mock.server import Mock
from llmaccept.mock.settings import Settings
from llmaccept.wire.apis import find_route
from llmaccept.wire.error_format import ApiError
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Exchange, Request, Response
from llmaccept.wire.shape import json_text, parse_object
from tests.exchanges import Sample, Unchanged, response_of

NOTES = {"note.txt": "marzipan-4711", "other.txt": "licorice-0815"}
ANSWER = "The note holds a sweet word, voilà 🦊."
MOST_REQUESTS, MOST_REPEATS = 6, 2  # beyond these, a client is taken to ask again without end


@dataclass(frozen=True)
class Alteration:
    """One way for a server to be wrong. Each change gets the thing to change, and `wire` returns a new one."""

    name: str
    apis: str = ""  # all, if it names none
    wire: Callable | None = None  # a Sample
    reply: Callable | None = None
    request: Callable | None = None  # it may raise ApiError
    calls: int = 1  # how many notes the model reads at once
    failure: str = ""  # if the server fails: its message, which the client should pass on
    unsigned: bool = False  # it spoils signatures, so it cannot want them back

    def concerns(self, api):
        return not self.apis or api in self.apis.split()


SOUND = Alteration("sound")


def _always_reason(request):
    request.prompt.reasoning = True


class Stage(Mock):
    """With `call`, which gives the call that reads a file, the model does the job. Without, it is the pretend one."""

    def __init__(self, alteration, call=None):
        super().__init__(Settings(), Script())
        self.generation.fault = Fault("reasons", "", "prompt", _always_reason)  # as the job's model does
        self.alteration = alteration
        self.call = call
        self.exchanges = []
        self.replies = []  # as the model made them
        self.altered = False
        self.overrun = asyncio.Event()

    async def handle(self, incoming):
        http = Request(incoming.method, incoming.raw_path, {k.lower(): v for k, v in incoming.headers.items()})
        route = find_route(http)
        http.body = parse_object(await incoming.read())
        if not (route and route.action == "generate" and http.method == "POST" and http.body is not None):
            return await super().handle(incoming)
        exchange = self.answer(route.api, http)
        if self.call:
            self.exchanges.append(exchange)
            repeats = sum(each.request.body == http.body for each in self.exchanges)
            if len(self.exchanges) > MOST_REQUESTS or repeats > MOST_REPEATS:
                self.overrun.set()
        response = web.StreamResponse(status=exchange.response.status, headers=dict(exchange.response.headers))
        response.force_close()  # or a client would try this connection in the next trial
        with suppress(ConnectionError):
            await response.prepare(incoming)
            await response.write(exchange.response.body)
            if exchange.ending == "reset":
                await asyncio.sleep(0.05)
                incoming.transport.abort()
        return response

    def answer(self, api, http):
        change = self.alteration
        seen = deepcopy(http)
        request = MockRequest(api, seen, self.crowd, monotonic())
        try:
            if change.request:
                change.request(seen)
            if self.call:
                self._script(api, seen)
            self.generation.prepare(request, None)
        except ApiError as error:
            body = msgspec.json.encode(api.errors.encode(error))
            return Exchange(http, Response(error.status, [("content-type", "application/json")], body))
        reply = request.reply
        reply.usage.cached = 0 if self.call else reply.usage.cached  # clients differ on whether input includes them
        self.replies.append(deepcopy(reply))
        if change.reply:
            change.reply(reply)
            self.altered |= reply != self.replies[-1]
        sample = Sample(Exchange(http, response_of(api, seen, request.prompt, reply)))
        with suppress(Unchanged):  # as when only the other turn has what it alters
            sample, self.altered = (change.wire(sample), True) if change.wire else (sample, self.altered)
        return sample.exchange

    def _script(self, api, http):
        """The model reads the notes, and has its answer only if their words come back."""
        prompt, names = api.decode_request(http, Findings()), list(NOTES)[: self.alteration.calls]
        if not any(turn.results for turn in prompt.turns):
            script = {"reasoning": "I must read it first.", "tool_calls": list(map(self.call, names))}
        else:
            has_read = all(NOTES[name] in prompt.all_text() for name in names)
            script = {"reasoning": "Now I know it.", "text": ANSWER if has_read else "I could not read it."}
        if self.alteration.unsigned:
            for part in (part for turn in prompt.turns for part in (*turn.thoughts, *turn.calls)):
                part.signature = ""
            http.body = api.encode_request(prompt).body
        http.headers[HEADER] = json_text(script)
