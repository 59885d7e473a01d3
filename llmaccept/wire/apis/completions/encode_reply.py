"""Completions replies and streams, for the mock."""

from collections.abc import Iterator
from itertools import accumulate

from llmaccept.wire.api import Split
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Logprob, Reply
from llmaccept.wire.sse import Event
from llmaccept.wire.vendors.choices.encode_reply import render_end, render_finish, render_head, render_usage


def render(_prompt: Prompt, reply: Reply) -> Json:
    choices = [
        _choice(index, choice.text, choice.logprobs, 0, render_finish(choice))
        for index, choice in enumerate(reply.choices)
    ]
    return {**render_head(reply, "cmpl-", "text_completion"), "choices": choices, "usage": render_usage(reply.usage)}


def render_stream(prompt: Prompt, reply: Reply, split: Split) -> Iterator[Event]:
    head = render_head(reply, "cmpl-", "text_completion")
    for index, choice in enumerate(reply.choices):
        offset = 0
        for piece, entries in choice.with_logprobs(split(choice.text)):
            yield Event({**head, "choices": [_choice(index, piece, entries, offset, None)]}, tokens=True)
            offset += len(piece)
        yield Event({**head, "choices": [_choice(index, "", [], offset, render_finish(choice))]})
    yield from render_end(prompt, reply, head)


def _choice(index: int, text: str, entries: list[Logprob], offset: int, finish: str | None) -> Json:
    logprobs = None
    if entries:
        logprobs = {
            "tokens": [entry.token for entry in entries],
            "token_logprobs": [entry.logprob for entry in entries],
            "top_logprobs": [dict(entry.ranked()) for entry in entries],
            "text_offset": list(accumulate((len(entry.token) for entry in entries[:-1]), initial=offset)),
        }
    return {"index": index, "text": text, "logprobs": logprobs, "finish_reason": finish}
