"""Prompts, replies and damaged JSON, for the property tests."""

import json

from hypothesis import strategies as st

from llmaccept.mock.tokens import tokenize
from llmaccept.wire.model.parts import Call, Document, Image, Reasoning, Text
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.reply import Choice, Logprob, Reply, Usage
from llmaccept.wire.model.tools import Tool
from tests.exchanges import CITY, exchange_of

AWKWARD = ["word", " ", "\n", "\r\n", "\n\n", "é", "東", "🦊", "\u2028", '"', "\\", "data: ", "[DONE]", "}", "]", "\0"]
ODD_VALUES = [None, True, -1, 0, 1, 10**30, 1.5, "", "x", [], [None], [[]], {}, {"type": "x"}, {"type": []}, [{}]]
REMOVED = object()
FUNCTION, CUSTOM = Tool("f", "Does f."), Tool("free", kind="custom")
TOOLS = [FUNCTION, Tool("g", "", CITY), CUSTOM, Tool("space", kind="namespace", members=[FUNCTION, CUSTOM])]

# Numbered, so that no text looks like a server that repeats its deltas.
texts = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=8).map(
    lambda pieces: "".join(f"{piece}{number}" for number, piece in enumerate(pieces))
)
arguments = texts.map(lambda text: json.dumps({"a": [text, {}]}))


@st.composite
def model_parts(draw, api, kinds_of_call):
    """What a model may say, in any order that the API can hold."""
    options = [st.builds(Text, texts)]
    if "reasoning" in api.capabilities:
        options.append(texts.map(lambda text: Reasoning(f"Hm: {text}", "c2ln")))
    if "tools" in api.capabilities:
        for kind, namespace in kinds_of_call:
            tool, inputs = (CUSTOM, texts) if kind == "custom" else (FUNCTION, arguments)
            options.append(inputs.map(lambda text, t=tool, n=namespace: Call("", t.name, text, "", t.kind, n)))
    parts = draw(st.lists(st.one_of(options), min_size=1, max_size=5))
    for number, part in enumerate(parts):
        if isinstance(part, Call):
            part.id = f"c{number}"
    if api.name in ("chat", "completions"):  # a message has one field for each kind
        parts.sort(key=lambda part: [Reasoning, Text, Call].index(type(part)))
    return parts


def native_calls(api):
    kinds = ["function", "custom"] if api.name in ("chat", "responses") else ["function"]
    return [(kind, namespace) for kind in kinds for namespace in (["", "space"] if api.name == "responses" else [""])]


@st.composite
def exchanges(draw, api):
    """A sound exchange, after the reply that it holds."""
    can = api.capabilities
    prompt = Prompt(model="m", turns=[Turn("user", "Hi")], stream=draw(st.booleans()), max_tokens=4000)
    prompt.choices = draw(st.integers(1, 3)) if "choices" in can else 1
    prompt.logprobs = draw(st.sampled_from([None, 0, 2])) if "logprobs" in can else None
    prompt.tools = TOOLS if "tools" in can else []
    choices = []
    for _ in range(prompt.choices):
        choice = Choice(draw(model_parts(api, native_calls(api))))
        choice.finish = "tool_calls" if choice.calls else draw(st.sampled_from(["stop", "length", "filter"]))
        if not choice.calls and not choice.text:
            choice.finish = "length"
        if prompt.logprobs is not None:
            tokens = [token for part in choice.parts if isinstance(part, Text) for token in tokenize(part.text)]
            tokens = tokenize(choice.text) if api.name in ("chat", "completions") else tokens
            choice.logprobs = [Logprob(token, -0.5, prompt.logprobs) for token in tokens]
        choices.append(choice)
    reply = Reply("id", "m", choices, Usage(draw(st.integers(5, 99)), 3000, draw(st.integers(0, 5))))
    array = prompt.stream and len(api.framings) > 1 and draw(st.booleans())
    return reply, exchange_of(api.name, prompt, reply, array)


@st.composite
def prompts(draw, api):
    """A conversation of several rounds, with all four kinds of tool but the provider's."""
    files = st.sampled_from([Image("image/png", "aW1n"), Document("application/pdf", "cGRm")])
    user_parts = st.lists(st.builds(Text, texts) | files, min_size=1, max_size=3)
    prompt = Prompt(model="m", turns=[Turn("user", draw(user_parts))], tools=TOOLS, max_tokens=99)
    prompt.system = draw(st.just("") | texts)
    for _ in range(draw(st.integers(0, 2))):
        said = Turn("assistant", draw(model_parts(api, native_calls(api))))
        results = [call.result(draw(texts)) for call in said.calls]
        prompt.turns += [said, Turn("tool", results) if results else Turn("user", draw(user_parts))]
    return prompt


def read_ends(size):
    """Any split of so many bytes into reads, by the size after each."""
    splits = st.sets(st.integers(1, size), max_size=12) | st.just(range(1, size))
    return splits.map(lambda ends: sorted({*ends, size})) if size else st.just([])


def _places(value, path=()):
    yield path
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield from _places(value[key], (*path, key))


def _changed(value, path, new):
    if not path:
        return None if new is REMOVED else new
    copy = value.copy()
    if new is REMOVED and len(path) == 1:
        del copy[path[0]]
    else:
        copy[path[0]] = _changed(value[path[0]], path[1:], new)
    return copy


@st.composite
def damaged_json(draw, value):
    for _ in range(draw(st.integers(1, 4))):
        place = draw(st.sampled_from(list(_places(value))[::-1]))
        value = _changed(value, place, draw(st.sampled_from([REMOVED, *ODD_VALUES])))
    return value


@st.composite
def damaged_body(draw, body):
    """With some bytes replaced, its events in another order, or the JSON of one changed."""
    lines, events = body.split(b"\n"), body.split(b"\n\n")
    how = draw(st.sampled_from(["json", "json", "bytes", "order"]))
    if how == "bytes":
        start = draw(st.integers(0, len(body)))
        return body[:start] + draw(st.binary(max_size=4)) + body[start + draw(st.integers(0, 40)) :]
    if how == "order":
        return b"\n\n".join(draw(st.lists(st.sampled_from(events), max_size=len(events))))
    at = draw(st.sampled_from([at for at, line in enumerate(lines) if b"{" in line]))
    head, brace, rest = lines[at].partition(b"{")
    value, _ = json.JSONDecoder().raw_decode((brace + rest).decode())
    lines[at] = head + json.dumps(draw(damaged_json(value))).encode()
    return b"\n".join(lines)
