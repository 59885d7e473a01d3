"""Paced URLs, where the path decides the reply: /<rate>/<tokens>[/t<percent>][/s<id>]/v1/…"""

import random
import re
import time
from collections.abc import Iterator
from itertools import cycle, islice
from typing import NamedTuple

from llmaccept.mock.model import MAX_OUTPUT_TOKENS, WORDS, input_tokens, new_id
from llmaccept.mock.request import MockRequest, TokenSchedule
from llmaccept.wire.error_format import ApiError
from llmaccept.wire.framing import Encoded
from llmaccept.wire.model.parts import Call
from llmaccept.wire.model.reply import Choice, Reply, Usage

_PREFIX = re.compile(r"/(\d{1,9}(?:\.\d{1,9})?)/(\d{1,12})((?:/t\d{1,3}|/s[^/]*)*)(?=/v1)")
_MOST_SHARED_TOKENS = 1024
_TEXT = [f" {word}" for word in WORDS]


class PacedUrl(NamedTuple):
    """What a paced URL asks for, and the path that follows it."""

    rate: float
    tokens: int
    tool_percent: int
    stream_id: str
    rest: str


def parse_paced(path: str) -> PacedUrl | None:
    if not (match := _PREFIX.match(path)):
        return None
    options = {option[0]: option[1:] for option in match[3].split("/")[1:]}
    share = min(100, int(options.get("t", 0)))
    return PacedUrl(float(match[1]), int(match[2]), share, options.get("s", "0"), path[match.end() :])


def answer_paced(request: MockRequest, url: PacedUrl) -> None:
    prompt = request.prompt
    count = url.tokens if prompt.max_tokens is None or prompt.max_tokens < 0 else min(url.tokens, prompt.max_tokens)
    if count > MAX_OUTPUT_TOKENS:
        raise ApiError(400, f"The mock sends at most {MAX_OUTPUT_TOKENS} tokens.", "invalid_value")
    in_call = count * url.tool_percent // 100
    words = list(islice(cycle(_TEXT), count - in_call))
    code = [f"print({number});" for number in range(in_call)]
    if code:
        code[0] = '{"code":"' + code[0]
        code[-1] += '"}'
    reply_id = new_id()
    choice = Choice([Call(f"call_{reply_id}", "python", "".join(code))] if code else [])
    choice.text = "".join(words)
    choice.finish = "length" if count == prompt.max_tokens else "tool_calls" if code else "stop"
    prompt.stream = request.http.body.get("stream") is not False and (prompt.stream or "stream" in request.api.fields)
    prompt.usage = prompt.usage or "stream_options" not in request.http.body
    request.reply = Reply(reply_id, prompt.model or "mock", [choice], Usage(max(1, input_tokens(prompt)), count))
    request.split = lambda text: words if text == choice.text else code if text else []
    # A random phase, so that parallel streams do not all send in one instant.
    request.schedule = TokenSchedule(first_token=random.random() / url.rate if url.rate else 0.0, rate=url.rate)


class SharedFrames:
    """Equal paced requests differ only in their id, so within one second they share one encoding."""

    def __init__(self) -> None:
        self._key: tuple[object, ...] = ()
        self._id = b""
        self._frames: list[Encoded] = []

    def get(self, request: MockRequest, own: Iterator[Encoded]) -> Iterator[Encoded]:
        reply = request.reply
        if not reply.usage or reply.usage.output > _MOST_SHARED_TOKENS:
            return own
        key = (request.api.name, request.content_type, request.prompt, reply.text, reply.usage, int(time.time()))
        if key != self._key:
            self._key, self._id, self._frames = key, reply.id.encode(), list(own)
        old, new = self._id, reply.id.encode()
        return ((data.replace(old, new), has_tokens) for data, has_tokens in self._frames)
