"""Chat replies and streams, for the mock."""

from collections.abc import Iterator

from msgspec.structs import replace

from llmaccept.wire.api import Split
from llmaccept.wire.apis.chat.conversation import INPUT_FIELDS, encode_call, encode_message
from llmaccept.wire.fields import with_defaults
from llmaccept.wire.framing import Event
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Choice, Logprob, Reply
from llmaccept.wire.vendors.choices.encode_reply import (
    encode_end,
    encode_finish,
    encode_head,
    encode_logprob,
    encode_usage,
)


def encode_reply(_prompt: Prompt, reply: Reply) -> Json:
    choices = [
        {
            "index": index,
            "message": _message(choice),
            "logprobs": _logprobs(choice.logprobs),
            "finish_reason": encode_finish(choice),
        }
        for index, choice in enumerate(reply.choices)
    ]
    return {
        **encode_head(reply, "chatcmpl-", "chat.completion"),
        "choices": choices,
        "usage": encode_usage(reply.usage),
    }


def encode_stream(prompt: Prompt, reply: Reply, split: Split) -> Iterator[Event]:
    head = encode_head(reply, "chatcmpl-", "chat.completion.chunk")

    def chunk(index: int, delta: Json, logprobs: Json | None = None, finish: str | None = None) -> Json:
        return {**head, "choices": [{"index": index, "delta": delta, "logprobs": logprobs, "finish_reason": finish}]}

    for index, choice in enumerate(reply.choices):
        yield Event(chunk(index, {"role": "assistant", "content": ""}))
        for piece in split(choice.reasoning):
            yield Event(chunk(index, {"reasoning_content": piece}), tokens=True)
        covering = choice.logprobs_by_delta()
        for piece in split(choice.text):
            logprobs = _logprobs(covering(piece)) if choice.logprobs else None
            yield Event(chunk(index, {"content": piece}, logprobs), tokens=True)
        for piece in split(choice.refusal):
            yield Event(chunk(index, {"refusal": piece}), tokens=True)
        for position, call in enumerate(choice.calls):
            opening = {"index": position, **encode_call(replace(call, arguments=""))}
            yield Event(chunk(index, {"tool_calls": [opening]}))
            for piece in split(call.arguments):
                fragment = {"index": position, call.kind: {INPUT_FIELDS[call.kind]: piece}}
                yield Event(chunk(index, {"tool_calls": [fragment]}), tokens=True)
        yield Event(chunk(index, {}, finish=encode_finish(choice)))
    yield from encode_end(prompt, reply, head)


def _message(choice: Choice) -> Json:
    message = encode_message(choice.as_turn())
    return with_defaults(message | {"content": message["content"] and choice.text}, {"refusal": None})


def _logprobs(entries: list[Logprob]) -> Json | None:
    return {"content": [encode_logprob(entry) for entry in entries], "refusal": None} if entries else None
