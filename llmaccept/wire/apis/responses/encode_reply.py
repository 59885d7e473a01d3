"""Responses and their streams, for the mock."""

import time
from collections.abc import Callable, Iterator
from itertools import count

from llmaccept.wire.api import Split
from llmaccept.wire.apis.responses.conversation import encode_output, encode_tool
from llmaccept.wire.apis.responses.request import encode_format, encode_tool_choice
from llmaccept.wire.fields import as_object
from llmaccept.wire.framing import Event
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.parts import Text
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Choice, Logprob, Reply
from llmaccept.wire.vendors.choices.encode_reply import encode_logprob

ID_PREFIX = "resp_"
_CUT_REASONS = {"length": "max_output_tokens", "filter": "content_filter"}
_ID_PREFIXES = {"message": "msg", "reasoning": "rs", "function_call": "fc", "custom_tool_call": "ctc"}
_STREAMED = {"message": "content", "reasoning": "summary", "function_call": "arguments", "custom_tool_call": "input"}
_BLANK_FUNCTION: Json = {"description": None, "parameters": None, "strict": False}
# The settings that a response repeats, with their defaults.
_ECHOED: Json = {
    "background": False,
    "frequency_penalty": 0.0,
    "max_tool_calls": None,
    "metadata": {},
    "presence_penalty": 0.0,
    "prompt_cache_key": None,
    "safety_identifier": None,
    "top_p": 1.0,
    "truncation": "disabled",
    "user": None,
}
Step = tuple[str, Json]


def encode_reply(prompt: Prompt, reply: Reply) -> Json:
    reason, usage = _CUT_REASONS.get(reply.first.finish or ""), reply.usage
    asked, tools = prompt.source or {}, map(encode_tool, prompt.tools)
    return {
        "id": ID_PREFIX + reply.id,
        "object": "response",
        "created_at": int(time.time()),
        "completed_at": None if reason else int(time.time()),
        "status": "incomplete" if reason else "completed",
        "model": reply.model,
        "output": _items(reply, cut=reason is not None),
        "error": None,
        "incomplete_details": reason and {"reason": reason},
        "instructions": prompt.system or None,
        "max_output_tokens": prompt.max_tokens,
        "parallel_tool_calls": prompt.parallel_calls is not False,
        "previous_response_id": prompt.previous_id,
        "service_tier": "default",
        "store": prompt.store,
        "temperature": 1.0 if prompt.temperature is None else prompt.temperature,
        "text": {"format": encode_format(prompt)},
        "tool_choice": encode_tool_choice(prompt) or "auto",
        "tools": [_BLANK_FUNCTION | tool if tool.get("type") == "function" else tool for tool in tools],
        "top_logprobs": prompt.logprobs or 0,
        "reasoning": {"effort": None, "summary": None} | as_object(asked.get("reasoning")),
        **{name: default if asked.get(name) is None else asked[name] for name, default in _ECHOED.items()},
        "usage": usage
        and {
            "input_tokens": usage.input,
            "input_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": 0},
            "output_tokens": usage.output,
            "output_tokens_details": {"reasoning_tokens": usage.reasoning},
            "total_tokens": usage.input + usage.output,
        },
    }


def _items(reply: Reply, cut: bool) -> list[Json]:
    choice = reply.first
    items, covering = encode_output(choice.parts or [Text("")]), choice.logprobs_by_delta()
    for number, item in enumerate(items):
        if item["type"] in _ID_PREFIXES:
            status = "incomplete" if cut and item is items[-1] else "completed"
            item |= {"id": f"{_ID_PREFIXES[item['type']]}_{reply.id}{number}", "status": status}
        for part in item["content"] if item["type"] == "message" else ():
            if part["type"] == "output_text":
                part |= {"annotations": [], "logprobs": list(map(encode_logprob, covering(part["text"])))}
    return items


def encode_stream(prompt: Prompt, reply: Reply, split: Split) -> Iterator[Event]:
    numbers = count()
    for step, fields in _steps(encode_reply(prompt, reply), reply.first, split):
        name = f"response.{step}"
        yield Event({"type": name, "sequence_number": next(numbers), **fields}, name, tokens="delta" in fields)


def encode_failure(events: list[Event], body: Json) -> list[Event]:
    error = {"code": "server_error", "message": body["error"]["message"]}
    failed = events[0].data["response"] | {"status": "failed", "error": error}
    steps = {"error": {**error, "param": None}, "response.failed": {"response": failed}}
    return [
        Event({"type": name, "sequence_number": number, **fields}, name)
        for number, (name, fields) in enumerate(steps.items(), len(events))
    ]


def _steps(final: Json, choice: Choice, split: Split) -> Iterator[Step]:
    begun: Json = {**final, "status": "in_progress", "output": [], "usage": None}
    begun |= {"incomplete_details": None, "completed_at": None}
    yield "created", {"response": begun}
    yield "in_progress", {"response": dict(begun)}
    covering = choice.logprobs_by_delta()
    for index, item in enumerate(final["output"]):
        field = _STREAMED.get(item["type"])
        opened = {**item, "status": "in_progress", field: item[field][:0]} if field else item
        yield "output_item.added", {"output_index": index, "item": opened}
        place = {"item_id": item.get("id"), "output_index": index}
        if field == "content":
            for number, part in enumerate(item["content"]):
                yield from _content_steps({**place, "content_index": number}, part, covering, split)
        elif field == "summary":
            for number, part in enumerate(item["summary"]):
                yield from _summary_steps({**place, "summary_index": number}, part, split)
        elif field:
            for piece in split(item[field]):
                yield f"{item['type']}_{field}.delta", {**place, "delta": piece}
            named = {"name": item["name"]} if field == "arguments" else {}
            yield f"{item['type']}_{field}.done", {**place, **named, field: item[field]}
        yield "output_item.done", {"output_index": index, "item": item}
    yield final["status"], {"response": final}


def _content_steps(place: Json, part: Json, covering: Callable[[str], list[Logprob]], split: Split) -> Iterator[Step]:
    if part["type"] == "refusal":
        yield "content_part.added", {**place, "part": {**part, "refusal": ""}}
        yield from (("refusal.delta", {**place, "delta": piece}) for piece in split(part["refusal"]))
        yield "refusal.done", {**place, "refusal": part["refusal"]}
    else:
        yield "content_part.added", {**place, "part": {**part, "text": "", "logprobs": []}}
        for piece in split(part["text"]):
            logprobs = list(map(encode_logprob, covering(piece))) if part["logprobs"] else []
            yield "output_text.delta", {**place, "delta": piece, "logprobs": logprobs}
        yield "output_text.done", {**place, "text": part["text"], "logprobs": part["logprobs"]}
    yield "content_part.done", {**place, "part": part}


def _summary_steps(place: Json, part: Json, split: Split) -> Iterator[Step]:
    yield "reasoning_summary_part.added", {**place, "part": {**part, "text": ""}}
    for piece in split(part["text"]):
        yield "reasoning_summary_text.delta", {**place, "delta": piece}
    yield "reasoning_summary_text.done", {**place, "text": part["text"]}
    yield "reasoning_summary_part.done", {**place, "part": part}
