"""Seeded properties of the readers, on every API."""

import json
import random
from bisect import bisect_left

import msgspec
import pytest

from llmaccept.mock.tokens import tokenize
from llmaccept.wire.analyze import analyze
from llmaccept.wire.apis import APIS
from llmaccept.wire.model.exchange import SavedExchange, Stamps, encode_exchange
from llmaccept.wire.model.parts import Call, Reasoning, Text
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.reply import Choice, Logprob, Reply, Usage
from llmaccept.wire.model.tools import Tool
from tests.exchanges import exchange_of

PIECES = [
    "word",
    " ",
    "  ",
    "\n",
    "\r\n",
    "\n\n",
    "é",
    "東",
    "🦊",
    "\u2028",
    '"',
    "\\",
    "data: ",
    "[DONE]",
    "}",
    "]",
    "\0",
]
ODD_VALUES = [None, True, -1, 0, 1, 10**30, 1.5, "", "x", [], [None], [[]], {}, {"type": "x"}, {"type": 1}, [{}]]


def some_text(chance):
    return "".join(f"{chance.choice(PIECES)}{number}" for number in range(chance.randint(1, 12)))


def some_exchange(name, chance):
    can = APIS[name].capabilities
    prompt = Prompt(model="m", turns=[Turn("user", "Hi")], stream=chance.random() < 0.75, max_tokens=4000)
    prompt.choices = chance.randint(1, 3) if "choices" in can else 1
    prompt.logprobs = chance.choice([None, 0, 2]) if "logprobs" in can else None
    prompt.tools = [Tool("f")] if "tools" in can else []
    choices = []
    for _ in range(prompt.choices):
        choice = Choice([Text(some_text(chance))], finish=chance.choice(["stop", "stop", "length", "filter"]))
        if "reasoning" in can and chance.random() < 0.5:
            choice.parts.insert(0, Reasoning(some_text(chance), "c2ln"))
        if prompt.tools and chance.random() < 0.5:
            arguments = [json.dumps({"a": [some_text(chance), {}]}) for _ in range(chance.randint(1, 3))]
            choice.parts += [Call(f"c{n}", "f", each) for n, each in enumerate(arguments)]
            choice.finish = "tool_calls"
            choice.text = chance.choice(["", choice.text])
        if prompt.logprobs is not None:
            choice.logprobs = [Logprob(token, -0.5, prompt.logprobs) for token in tokenize(choice.text)]
        choices.append(choice)
    reply = Reply("id", "m", choices, Usage(chance.randint(5, 99), 3000, chance.randint(0, 5)))
    array = prompt.stream and len(APIS[name].framings) > 1 and chance.random() < 0.5
    return reply, exchange_of(name, prompt, reply, array)


def essence(reply):
    return reply.usage, [
        (
            c.text,
            c.reasoning,
            c.finish,
            c.logprobs,
            [(call.id, call.name, json.loads(call.arguments)) for call in c.calls],
        )
        for c in reply.choices
    ]


def cut_into_reads(exchange, chance):
    size = len(exchange.response.body)
    ends = sorted({*chance.choices(range(1, size + 1), k=chance.choice([1, 10, size])), size}) if size else []
    exchange.timing = Stamps(0, [(1000 * number, end) for number, end in enumerate(ends, 1)])
    return ends


@pytest.mark.parametrize("name", APIS)
def test_any_reply_reads_back_equal_and_clean(name):
    chance = random.Random(name)
    for _ in range(150):
        reply, exchange = some_exchange(name, chance)
        cut_into_reads(exchange, chance)
        saved = msgspec.json.decode(encode_exchange(exchange), type=SavedExchange).opened()
        analysis = analyze(saved)
        assert (saved, analysis.api.name, analysis.findings) == (exchange, name, [])
        assert essence(analysis.reply) == essence(reply)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_a_token_has_the_time_of_the_read_that_completed_its_event(ending):
    chance = random.Random(1)
    for _ in range(50):
        reply = Reply("id", "m", [Choice([Text("one two three")], finish="stop")], Usage(5, 3))
        exchange = exchange_of("chat", Prompt(model="m", turns=[Turn("user", "Hi")], stream=True), reply)
        body = exchange.response.body = exchange.response.body.replace(b"\n", ending)
        ends = cut_into_reads(exchange, chance)
        event_ends = [body.index(ending * 2, body.index(word)) + 2 * len(ending) for word in (b"one", b"two", b"three")]
        assert analyze(exchange).timing.token_times_ns == [1000 * (bisect_left(ends, end) + 1) for end in event_ends]


def mangled_json(value, chance):
    if chance.random() < 0.04:
        return chance.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: mangled_json(item, chance) for key, item in value.items() if chance.random() > 0.03}
    return [mangled_json(item, chance) for item in value] if isinstance(value, list) else value


def mangled_body(body, chance):
    lines = body.split(b"\n")
    match chance.randrange(4):
        case 0:
            start = chance.randrange(len(body))
            return body[:start] + chance.randbytes(chance.randint(0, 4)) + body[start + chance.randint(0, 40) :]
        case 1:
            frames = body.split(b"\n\n")
            return b"\n\n".join(chance.choices(frames, k=len(frames)))
    for number, line in enumerate(lines):
        head, brace, rest = line.partition(b"{")
        if brace and head != b"[" and chance.random() < max(0.2, 2 / len(lines)):
            value, _ = json.JSONDecoder().raw_decode((brace + rest).decode())
            lines[number] = head + json.dumps(mangled_json(value, chance)).encode()
    return b"\n".join(lines)


@pytest.mark.parametrize("name", APIS)
def test_mangled_exchanges_give_findings_and_never_an_exception(name):
    chance, found = random.Random(name), 0
    for _ in range(600):
        _, exchange = some_exchange(name, chance)
        exchange.response.body = mangled_body(exchange.response.body, chance)
        exchange.response.status = chance.choice([200] * 9 + [400, 500])
        if chance.random() < 0.3:
            exchange.request.body = mangled_json(exchange.request.body, chance)
        cut_into_reads(exchange, chance)
        found += bool(analyze(exchange).findings)
    assert found > 400


@pytest.mark.parametrize("name", APIS)
def test_a_stream_that_loses_its_end_is_never_clean(name):
    chance = random.Random(name)
    for _ in range(100):
        _, exchange = some_exchange(name, chance)
        exchange.response.body = exchange.response.body[: chance.randrange(len(exchange.response.body))]
        assert analyze(exchange).findings
