"""Sound exchanges, and ways to damage them."""

import copy
import re

import msgspec

from llmaccept.mock.tokens import tokenize
from llmaccept.wire.apis import APIS
from llmaccept.wire.model.exchange import Exchange, Request, Response
from llmaccept.wire.model.parts import Call, Reasoning, Text
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.reply import Choice, Reply, Usage
from llmaccept.wire.model.tools import Tool

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = Tool("weather", "", CITY)
OSLO = Call("call_1", "weather", '{"city":"Oslo"}')
LIMA = Call("call_2", "weather", '{"city":"Lima"}')
THOUGHT = Reasoning("Let me see.", "c2ln")


def exchange_of(name, prompt, reply, array=False, split=tokenize):
    api = APIS[name]
    request = api.encode_request(prompt)
    request.headers |= api.headers
    if array:
        request.path = request.path.removesuffix("?alt=sse")
    return Exchange(request, response_of(api, request, prompt, reply, split))


def response_of(api, request, prompt, reply, split=tokenize):
    if not prompt.stream:
        body = msgspec.json.encode(api.encode_reply(prompt, reply))
        return Response(200, [("content-type", "application/json")], body)
    framing = api.framing_for(request)
    body = b"".join(data for data, _ in framing.encode(api.encode_stream(prompt, reply, split)))
    return Response(200, [("content-type", framing.media_type)], body)


def request_with(api, body, stream=False):
    return Request(
        "POST", api.encode_request(Prompt(model="mock-inference", stream=stream)).path, {**api.headers}, body
    )


class Unchanged(AssertionError):
    pass


class Sample:
    """An exchange whose every change must hit something."""

    def __init__(self, exchange):
        self.exchange = exchange

    def _with(self, **response):
        exchange = copy.copy(self.exchange)
        exchange.response = msgspec.structs.replace(exchange.response, **response)
        if exchange == self.exchange:
            raise Unchanged
        return Sample(exchange)

    def with_text(self, text):
        return self._with(body=text.encode(errors="surrogateescape"))

    def sub(self, pattern, new, count=0):
        return self.with_text(re.sub(pattern, lambda _: new, self.text, count=count))

    def frames(self, change):
        return self.with_text("".join(f"{frame}\n\n" for frame in change(self.text.split("\n\n")[:-1])))

    def drop(self, pattern):
        return self.frames(lambda frames: [frame for frame in frames if not re.search(pattern, frame)])

    def twice(self, pattern):
        return self.frames(lambda frames: [f for f in frames for _ in range(2 if re.search(pattern, f) else 1)])

    def insert(self, position, frame):
        return self.frames(lambda frames: [*frames[:position], frame, *frames[position:]])

    def headers(self, **headers):
        changed = dict(self.exchange.response.headers) | {k.replace("_", "-"): v for k, v in headers.items()}
        return self._with(headers=list(changed.items()))

    def answered(self, status, body):
        body = body if isinstance(body, bytes) else msgspec.json.encode(body)
        return self._with(status=status, body=body, headers=[("content-type", "application/json")])

    def asked(self, **request):
        return self.having(request=msgspec.structs.replace(self.exchange.request, **request))

    def having(self, **fields):
        return Sample(msgspec.structs.replace(self.exchange, **fields))

    @property
    def text(self):
        return self.exchange.response.body.decode()


def choice(text="Hello there, my friend.", thoughts=(), calls=(), finish="stop", **more):
    return Choice([*thoughts, *([Text(text)] if text else []), *calls], finish, **more)


def sample(api="chat", stream=True, says=None, usage=None, question="Greet me.", array=False, **settings):
    prompt = Prompt(
        **{"model": "big", "turns": [Turn("user", question)], "stream": stream, "max_tokens": 99} | settings
    )
    return Sample(exchange_of(api, prompt, Reply("r1", "big", [choice(**says or {})], usage or Usage(9, 6)), array))


def calling(api="chat", calls=(OSLO,), finish="tool_calls", **settings):
    return sample(api, says={"text": "", "calls": list(calls), "finish": finish}, **{"tools": [WEATHER]} | settings)


def side_route(method, path, body, answer, **headers):
    request = Request(method, path, {name.replace("_", "-"): value for name, value in headers.items()}, body)
    return Sample(Exchange(request, Response(200, [("content-type", "application/json")], msgspec.json.encode(answer))))
