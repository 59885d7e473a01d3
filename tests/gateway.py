"""A gateway for the tests: faithful, or with one of the faults that real ones have.

It puts its own key in place of the client's. With `onto`, it translates Chat to that API, by the product's own codecs.
"""

import asyncio
import base64
import json
import threading
from contextlib import contextmanager

import aiohttp
from aiohttp import web

from llmaccept.mock.serving import listening
from llmaccept.wire.analyze import analyze
from llmaccept.wire.apis import APIS, find_route
from llmaccept.wire.error_format import ApiError
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Exchange, Request, Response
from llmaccept.wire.model.parts import Image, Text, ToolResult
from llmaccept.wire.model.tools import Tool
from llmaccept.wire.shape import parse_object
from tests.exchanges import response_of

UPSTREAM_KEY = "sk-behind-91c4e07a55d2"
_PASSED_ON = ("content-type", "content-encoding", "anthropic", "origin", "access-control", "retry-after")


def _passed_on(headers):
    return {name.lower(): value for name, value in headers.items() if name.lower().startswith(_PASSED_ON)}


class Faithful:
    """Subclasses change one thing."""

    def __init__(self, port):
        self.upstream = f"http://127.0.0.1:{port}"

    async def handle(self, incoming):
        body = await incoming.read()
        request = Request(incoming.method, incoming.raw_path, _passed_on(incoming.headers), parse_object(body) or body)
        request.headers.pop("content-encoding", None)
        if isinstance(request.body, dict):
            self.change_request(request)
        async with aiohttp.ClientSession() as session:
            try:
                async with await self.ask(session, request) as answer:
                    return await self.pass_back(incoming, request, answer)
            except aiohttp.ClientError:
                return self.on_broken(incoming)

    def change_request(self, request):
        pass

    async def ask(self, session, request):
        headers = request.headers | {"authorization": f"Bearer {UPSTREAM_KEY}"}
        return await session.request(
            request.method, self.upstream + request.path, headers=headers, data=request.encoded_body() or None
        )

    def head(self, answer):
        return answer.status, _passed_on(answer.headers)

    async def chunks(self, answer):
        async for data in answer.content.iter_any():
            yield data

    async def pass_back(self, incoming, _request, answer):
        status, headers = self.head(answer)
        response = web.StreamResponse(status=status, headers=headers)
        await response.prepare(incoming)
        async for data in self.chunks(answer):
            await response.write(data)
        return response

    def on_broken(self, incoming):
        incoming.transport.close()
        return web.Response()


def editing(*pairs):
    """One that replaces bytes on their way down."""

    class Editing(Faithful):
        async def chunks(self, answer):
            async for data in answer.content:  # by the line
                for old, new in pairs:
                    data = data.replace(old.encode(), new.encode())
                yield data

    return Editing


def changing(change):
    """One that changes the body on its way up."""

    class Changing(Faithful):
        def change_request(self, request):
            change(request.body)

    return Changing


def changing_prompt(change):
    class Changing(Faithful):
        def change_request(self, request):
            if (route := find_route(request)) and route.action == "generate":
                change(prompt := route.api.decode_request(request, Findings()))
                request.body = route.api.encode_request(prompt).body

    return Changing


def drop_second_system_part(prompt):
    if prompt.instructions:
        del prompt.instructions.parts[1:]


def drop_tool_schemas(prompt):
    prompt.tools = [Tool(tool.name, tool.description, {"type": "object"}) for tool in prompt.tools]


def image_as_text(prompt):
    for result in (result for turn in prompt.turns for result in turn.results):
        result.parts = [Text(part.data) if isinstance(part, Image) else part for part in result.parts]


def drop_extras(prompt):
    for part in (part for turn in (prompt.instructions, *prompt.turns) if turn for part in turn.parts):
        part.extra = {} if isinstance(part, Text | ToolResult) else part.extra


class Lumpy(Faithful):
    async def chunks(self, answer):
        held = b""
        async for data in answer.content.iter_any():
            if len(held := held + data) >= 4096:
                yield held
                held = b""
        yield held


class Delaying(Faithful):
    """By 60 ms on the way up, and each read by 20 ms on the way down."""

    async def ask(self, session, request):
        await asyncio.sleep(0.06)
        return await super().ask(session, request)

    async def chunks(self, answer):
        loop, due = asyncio.get_running_loop(), asyncio.Queue()

        async def read():
            async for data in answer.content.iter_any():
                loop.call_later(0.02, due.put_nowait, data)
            loop.call_later(0.021, due.put_nowait, b"")

        reading = asyncio.create_task(read())
        while data := await due.get():
            yield data
        await reading


class Swallowing(Faithful):
    """It ends a broken stream as if the upstream had."""

    ending = b""

    async def chunks(self, answer):
        last = b""
        try:
            async for last in answer.content.iter_any():
                yield last
        except aiohttp.ClientError:
            pass
        if answer.content_type == "text/event-stream" and b"[DONE]" not in last:
            yield self.ending


class InventingFinish(Swallowing):
    ending = b'data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n'


class RenamingRetryAfter(Faithful):
    def head(self, answer):
        status, headers = super().head(answer)
        return status, {name.replace("retry-after", "provider-retry-after"): value for name, value in headers.items()}


class BlamingClient(Faithful):
    def head(self, answer):
        status, headers = super().head(answer)
        return 400 if status >= 500 else status, headers


class ShowingKey(Faithful):
    async def chunks(self, answer):
        if answer.status == 401:
            yield json.dumps({"error": {"message": f"{UPSTREAM_KEY} was refused", "type": "auth"}}).encode()
        else:
            async for data in super().chunks(answer):
                yield data


class ShowingBasicKey(Faithful):
    """In a header of its good replies."""

    async def ask(self, session, request):
        basic = base64.b64encode(f"gateway:{UPSTREAM_KEY}".encode()).decode()
        headers = request.headers | {"authorization": f"Basic {basic}"}
        return await session.request(request.method, self.upstream + request.path, headers=headers, json=request.body)

    def head(self, answer):
        status, headers = super().head(answer)
        return status, headers | {"x-debug": UPSTREAM_KEY}


def changing_head(change):
    class Changing(Faithful):
        def head(self, answer):
            return change(*super().head(answer))

    return Changing


def swap_results(prompt):
    if results := [result for turn in prompt.turns for result in turn.results]:
        results[0].parts, results[-1].parts = results[-1].parts, results[0].parts


def repeat_question(prompt):
    prompt.turns += prompt.turns[-1:]


def reverse_system_parts(prompt):
    if prompt.instructions:
        prompt.instructions.parts.reverse()


class AskingTwice(Faithful):
    first_with = ()

    async def ask(self, session, request):
        body = request.body | dict(self.first_with) if isinstance(request.body, dict) else request.body
        await (await super().ask(session, Request(request.method, request.path, request.headers, body))).read()
        return await super().ask(session, request)


class Guarding(AskingTwice):
    first_with = (("max_tokens", 2),)


class StartingOver(Faithful):
    """After a reset, it asks again and passes all of that on."""

    async def pass_back(self, incoming, request, answer):
        response = web.StreamResponse(status=answer.status, headers=_passed_on(answer.headers))
        await response.prepare(incoming)
        try:
            async for data in answer.content:
                await response.write(data)
        except aiohttp.ClientPayloadError:
            async with aiohttp.ClientSession() as session, await self.ask(session, request) as again:
                await response.write(b"\n\n" + await again.read())
        return response


class Holding(Faithful):
    async def chunks(self, answer):
        yield await answer.read()


class Storming(Faithful):
    tries, waits, statuses = 5, False, (429, 500)

    async def ask(self, session, request):
        for _ in range(self.tries - 1):
            if (answer := await super().ask(session, request)).status not in self.statuses:
                return answer
            answer.release()
            await asyncio.sleep(float(answer.headers.get("retry-after", 0)) * self.waits)
        return await super().ask(session, request)


class RetryingPolitely(Storming):
    tries, waits = 2, True


class RetryingRefusals(Storming):
    tries, statuses = 2, (400,)


class RunningOn(Faithful):
    async def handle(self, incoming):
        return await asyncio.shield(super().handle(incoming))

    async def pass_back(self, incoming, request, answer):
        try:
            return await super().pass_back(incoming, request, answer)
        except ConnectionError:
            await answer.read()


class Poisoned(Faithful):
    """After a reset, it turns the next request away."""

    status, poisoned = 500, False

    async def handle(self, incoming):
        if self.poisoned:
            self.poisoned = False
            return web.json_response({"error": {"message": "Not now.", "type": "server_error"}}, status=self.status)
        return await super().handle(incoming)

    def on_broken(self, incoming):
        self.poisoned = True
        return super().on_broken(incoming)


class CoolingDown(Poisoned):
    status = 503


class Caching(Faithful):
    """By the messages alone."""

    def __init__(self, port):
        super().__init__(port)
        self.seen = {}

    async def handle(self, incoming):
        key = json.dumps((parse_object(await incoming.read()) or {}).get("messages"))
        if key in self.seen:
            return web.Response(body=self.seen[key], content_type="application/json")
        return await super().handle(incoming)

    async def pass_back(self, _incoming, request, answer):
        body = await answer.read()
        if isinstance(request.body, dict):
            self.seen[json.dumps(request.body.get("messages"))] = body
        return web.Response(body=body, status=answer.status, content_type="application/json")


def translating(onto):
    """Unstreamed Chat to another API, with each of the liberties that a fair translation may take."""
    api, chat = APIS[onto], APIS["chat"]

    class Translating(Faithful):
        async def handle(self, incoming):
            asked = Request("POST", incoming.raw_path, body=parse_object(await incoming.read()))
            if incoming.path != "/v1/chat/completions":
                return web.json_response({"error": {"message": "No such route.", "type": "missing"}}, status=404)
            own, prompt = (chat.decode_request(asked, Findings()) for _ in range(2))
            request = self.translate(prompt)
            async with aiohttp.ClientSession() as session, await self.ask(session, request) as answer:
                response = Response(answer.status, list(answer.headers.items()), await answer.read())
            reply = analyze(Exchange(request, response)).reply
            if reply.error:
                return web.json_response(chat.errors.encode(ApiError(answer.status, reply.error)), status=answer.status)
            if own.schema:
                reply.first.parts, reply.first.finish = [Text(reply.calls[0].arguments)], "stop"
            for number, part in enumerate(reply.first.parts):
                part.extra = {}
                if hasattr(part, "id"):
                    part.id = f"own{number}"
            return web.Response(body=response_of(chat, asked, own, reply).body, content_type="application/json")

        def translate(self, prompt):
            for turn in filter(None, (prompt.instructions, *prompt.turns)):
                turn.extra, names = {}, {c.id: c.name for each in prompt.turns for c in each.calls}
                turn.parts = [part for part in turn.parts if part not in turn.thoughts]
                for part in turn.parts:
                    part.extra = {}
                for result in turn.results:
                    result.name, result.parts = names[result.call_id], [Text(json.dumps({"output": result.text}))]
            for tool in prompt.tools:
                tool.extra, tool.parameters = {}, {k: v for k, v in tool.parameters.items() if v != []}
            if prompt.schema:
                prompt.tools, prompt.tool_choice = [Tool("answer", "", prompt.schema)], "required"
                prompt.json, prompt.schema = False, None
            if prompt.tool_choice == "none":
                prompt.tools, prompt.tool_choice = [], None
            prompt.temperature = None if prompt.reasoning else 1.0 if prompt.temperature is None else prompt.temperature
            prompt.source = None
            request = api.encode_request(prompt)
            request.headers |= api.headers
            return request

    return Translating


@contextmanager
def gateway(kind, port):
    """Gives its URL."""
    loop = asyncio.new_event_loop()
    serving = listening(kind(port).handle, "127.0.0.1", 0)
    url = loop.run_until_complete(serving.__aenter__())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield url
    finally:
        asyncio.run_coroutine_threadsafe(serving.__aexit__(None, None, None), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
