"""Completions replies and streams, for the mock."""

from collections.abc import Iterator
from itertools import accumulate

from llmaccept.wire.api import Split
from llmaccept.wire.framing import Event
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Logprob, Reply
from llmaccept.wire.vendors.choices.encode_reply import encode_end, encode_finish, encode_head, encode_usage


def encode_reply(_prompt: Prompt, reply: Reply) -> Json:
    choices = [
        _choice(index, choice.text, choice.logprobs, 0, encode_finish(choice))
        for index, choice in enumerate(reply.choices)
    ]
    return {**encode_head(reply, "cmpl-", "text_completion"), "choices": choices, "usage": encode_usage(reply.usage)}


def encode_stream(prompt: Prompt, reply: Reply, split: Split) -> Iterator[Event]:
    head = encode_head(reply, "cmpl-", "text_completion")
    for index, choice in enumerate(reply.choices):
        offset, covering = 0, choice.logprobs_by_delta()
        for piece in split(choice.text):
            entries = covering(piece) if choice.logprobs else []
            yield Event({**head, "choices": [_choice(index, piece, entries, offset, None)]}, tokens=True)
            offset += len(piece)
        yield Event({**head, "choices": [_choice(index, "", [], offset, encode_finish(choice))]})
    yield from encode_end(prompt, reply, head)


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
