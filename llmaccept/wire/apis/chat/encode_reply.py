"""Chat replies and streams, for the mock."""

from collections.abc import Iterator

from llmaccept.wire.api import Split
from llmaccept.wire.apis.chat.request import encode_call
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import Call, Prompt
from llmaccept.wire.model.reply import Choice, Logprob, Reply
from llmaccept.wire.shape import given
from llmaccept.wire.sse import Event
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
        for piece, entries in choice.with_logprobs(split(choice.text)):
            yield Event(chunk(index, {"content": piece}, _logprobs(entries) if entries else None), tokens=True)
        for position, call in enumerate(choice.calls):
            yield Event(
                chunk(index, {"tool_calls": [{"index": position, **encode_call(Call(call.id, call.name, ""))}]})
            )
            for piece in split(call.arguments):
                fragment = {"index": position, "function": {"arguments": piece}}
                yield Event(chunk(index, {"tool_calls": [fragment]}), tokens=True)
        yield Event(chunk(index, {}, finish=encode_finish(choice)))
    yield from encode_end(prompt, reply, head)


def _message(choice: Choice) -> Json:
    content = None if choice.calls and not choice.text else choice.text
    calls = [encode_call(call) for call in choice.calls] or None
    more = given(reasoning_content=choice.reasoning or None, tool_calls=calls)
    return {"role": "assistant", "content": content, "refusal": None, **more}


def _logprobs(entries: list[Logprob]) -> Json | None:
    return {"content": [encode_logprob(entry) for entry in entries], "refusal": None} if entries else None
