"""What both encode alike."""

import time
from collections.abc import Iterator

from llmaccept.wire.framing import Event
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Choice, Logprob, Reply, Usage
from llmaccept.wire.sse import DONE


def encode_usage(usage: Usage | None) -> Json | None:
    if usage is None:
        return None
    return {
        "prompt_tokens": usage.input,
        "completion_tokens": usage.output,
        "total_tokens": usage.input + usage.output,
        "prompt_tokens_details": {"cached_tokens": usage.cached},
        "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
    }


def encode_head(reply: Reply, prefix: str, kind: str) -> Json:
    return {"id": prefix + reply.id, "object": kind, "created": int(time.time()), "model": reply.model}


def encode_end(prompt: Prompt, reply: Reply, head: Json) -> Iterator[Event]:
    if prompt.usage:
        yield Event({**head, "choices": [], "usage": encode_usage(reply.usage)})
    yield Event(DONE)


def encode_logprob(entry: Logprob) -> Json:
    def token(text: str, logprob: float) -> Json:
        return {"token": text, "logprob": logprob, "bytes": list(text.encode())}

    return {**token(entry.token, entry.logprob), "top_logprobs": [token(*pair) for pair in entry.ranked()]}


def encode_finish(choice: Choice) -> str | None:
    return "content_filter" if choice.finish == "filter" else choice.finish
