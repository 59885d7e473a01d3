"""Messages and their streams, for the mock."""

from collections.abc import Iterator
from typing import Any

from llmaccept.wire.api import Split
from llmaccept.wire.apis.messages.conversation import encode_block
from llmaccept.wire.framing import Event
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.parts import Call
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Reply, Usage

_REASONS = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use", "filter": "refusal"}
_DIRECT = {"caller": {"type": "direct"}}
# For each kind of block: the field that streams, and its delta's type and field.
_STREAMED = {
    "text": ("text", "text_delta", "text"),
    "thinking": ("thinking", "thinking_delta", "thinking"),
    "tool_use": ("input", "input_json_delta", "partial_json"),
}


def encode_reply(_prompt: Prompt, reply: Reply) -> Json:
    choice, usage = reply.first, reply.usage or Usage(0, 0)
    return {
        "id": f"msg_{reply.id}",
        "type": "message",
        "role": "assistant",
        "model": reply.model,
        "content": [encode_block(part) | (_DIRECT if isinstance(part, Call) else {}) for part in choice.parts],
        "stop_reason": "stop_sequence" if choice.stop_sequence else _REASONS.get(choice.finish or ""),
        "stop_sequence": choice.stop_sequence,
        "stop_details": None,
        "usage": {
            "input_tokens": usage.input - usage.cached - usage.cache_writes,
            "cache_creation_input_tokens": usage.cache_writes,
            "cache_read_input_tokens": usage.cached,
            "cache_creation": {"ephemeral_5m_input_tokens": usage.cache_writes, "ephemeral_1h_input_tokens": 0},
            "output_tokens": usage.output,
            "service_tier": "standard",
            "inference_geo": "not_available",
        },
    }


def encode_stream(prompt: Prompt, reply: Reply, split: Split) -> Iterator[Event]:
    final = encode_reply(prompt, reply)
    unfinished = {"stop_reason": None, "stop_sequence": None, "usage": {**final["usage"], "output_tokens": 0}}
    yield _event("message_start", message={**final, "content": [], **unfinished})
    for index, (part, block) in enumerate(zip(reply.first.parts, final["content"], strict=True)):
        if block["type"] not in _STREAMED:
            yield _event("content_block_start", index=index, content_block=block)
            yield _event("content_block_stop", index=index)
            continue
        field, kind, delta_field = _STREAMED[block["type"]]
        blank = {field: {} if field == "input" else ""} | ({"signature": ""} if "signature" in block else {})
        yield _event("content_block_start", index=index, content_block=block | blank)
        for piece in split(part.as_function().arguments if isinstance(part, Call) else block[field]):
            yield _event("content_block_delta", tokens=True, index=index, delta={"type": kind, delta_field: piece})
        if "signature" in block:
            signature = {"type": "signature_delta", "signature": block["signature"]}
            yield _event("content_block_delta", index=index, delta=signature)
        yield _event("content_block_stop", index=index)
    ending = {"stop_reason": final["stop_reason"], "stop_sequence": final["stop_sequence"]}
    counts = {name: count for name, count in final["usage"].items() if name.endswith("_tokens")}
    yield _event("message_delta", delta=ending | {"stop_details": None}, usage=counts)
    yield _event("message_stop")


def _event(name: str, tokens: bool = False, **fields: Any) -> Event:
    return Event({"type": name, **fields}, name, tokens)
