"""Alterations of Chat, and the like ones of other APIs."""

import json

from tests.clients.alterations.edits import (
    both,
    counting,
    drop,
    insert,
    moved,
    payloads,
    streamed,
    sub,
    twice,
    unstreamed,
)
from tests.clients.alterations.table import call_in, wire

wire("choices numbered from 1", "chat gemini", sub(r'"index":0(?=,"(?:delta|message|finishR)|\})', '"index":1'))
wire("an index that counts the chunks", "chat", streamed(counting(r'(?<="index":)0(?=,"delta")', "%d")))
wire("no choice", "chat", unstreamed(payloads(lambda bodies: bodies[0].update(choices=[]))))
wire("another role", "chat", sub('"role":"assistant"', '"role":"model"'))
wire("the role in each delta", "chat", streamed(sub(r'"delta":\{(?=")(?!"role)', '"delta":{"role":"assistant",')))
wire("an empty role", "chat", streamed(sub(r'"delta":\{\}', '"delta":{"role":""}')))
wire("chunks called completions", "chat", sub("chat.completion.chunk", "chat.completion"))
wire(
    "an empty list of calls",
    "chat",
    unstreamed(sub(r'"role":"assistant",(?!.*tool_calls)', '"role":"assistant","tool_calls":[],')),
)
wire("Azure's filter chunk", "chat", insert(0, 'data: {"id":"","object":"","created":0,"model":"","choices":[]}'))
wire("calls under one index", "chat", streamed(sub(r'\[\{"index":1', '[{"index":0')), calls=2)
wire("calls numbered from 1", "chat", streamed(sub(r'(?<="tool_calls":\[\{"index":)0', "1")))
wire(
    "a call's id in each piece",
    "chat",
    streamed(lambda s: s.sub(r'(?<=\[\{"index":0,)"function"', f'"id":"{call_in(s).id}","function"')),
)
wire("a new id for each piece", "chat", streamed(counting(r'(?<=\[\{"index":0,)(?="function")', '"id":"call_%d",')))
wire(
    "a call's name in each piece",
    "chat",
    streamed(lambda s: s.sub(r'"function":\{(?="arg)', f'"function":{{"name":"{call_in(s).name}",')),
)
wire(
    "a call's opening twice in a chunk",
    "chat",
    streamed(
        both(
            drop('"role"|reasoning_content'),
            sub(r'"delta":\{"tool_calls":(?=\[\{"index":0,"id")', '"delta":{"role":"assistant","tool_calls":'),
            sub(r'"arguments":""\}\}', '"arguments":""}},{"index":0,"function":{"arguments":" "}}'),
        )
    ),
)
wire("another type of call", "chat", sub('"type":"function"', '"type":"tool"'))
wire("no usage", "chat", drop('"usage"'))
wire("usage before the finish reason", "chat", moved('"usage"', -1))


def _usage_on_finish(chunks):
    chunks[-2]["usage"] = chunks[-1]["usage"]
    del chunks[-1]


def _usage_throughout(chunks):
    for chunk in chunks:
        chunk["usage"] = chunks[-1]["usage"]


def _falling_usage(chunks):
    last = chunks[-1]
    chunks.append(
        last | {"usage": last["usage"] | {"completion_tokens": 1, "total_tokens": last["usage"]["prompt_tokens"] + 1}}
    )


def _arguments_as_object(bodies):
    for call in bodies[0]["choices"][0]["message"].get("tool_calls", ()):
        call["function"]["arguments"] = json.loads(call["function"]["arguments"])


wire("usage beside the finish reason", "chat", streamed(payloads(_usage_on_finish)))
wire("usage in each chunk", "chat", streamed(payloads(_usage_throughout)))
wire("usage that falls", "chat", streamed(payloads(_falling_usage)))
wire("arguments as an object", "chat", unstreamed(payloads(_arguments_as_object)))
wire("a wrong total", "chat responses gemini", sub(r'(?:(?<="total_tokens":)|(?<="totalTokenCount":))', "9"))
wire("each delta twice", "chat", twice(r'"delta":\{"content":"[^"]'))
wire("each delta twice", "messages", twice("text_delta"))
wire("each delta twice", "gemini", twice(r'\{"text":"[^"]+"\}'))
