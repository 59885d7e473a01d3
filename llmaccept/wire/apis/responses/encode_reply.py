"""Responses and their streams, for the mock."""

import time
from collections.abc import Iterator
from itertools import count

from llmaccept.wire.api import Split
from llmaccept.wire.apis.responses.request import (
    encode_call,
    encode_format,
    encode_thought,
    encode_tool_choice,
    encode_tools,
)
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Choice, Reply
from llmaccept.wire.sse import Event
from llmaccept.wire.vendors.choices.encode_reply import encode_logprob

ID_PREFIX = "resp_"
_CUT_REASONS = {"length": "max_output_tokens", "filter": "content_filter"}
Step = tuple[str, Json]


def encode_reply(prompt: Prompt, reply: Reply) -> Json:
    reason, usage = _CUT_REASONS.get(reply.first.finish or ""), reply.usage
    return {
        "id": ID_PREFIX + reply.id,
        "object": "response",
        "created_at": int(time.time()),
        "status": "incomplete" if reason else "completed",
        "model": reply.model,
        "output": _items(reply, cut=reason is not None),
        "error": None,
        "incomplete_details": reason and {"reason": reason},
        "instructions": prompt.system or None,
        "max_output_tokens": prompt.max_tokens,
        "metadata": {},
        "parallel_tool_calls": prompt.parallel_calls is not False,
        "previous_response_id": prompt.previous_id,
        "store": prompt.store,
        "temperature": 1.0 if prompt.temperature is None else prompt.temperature,
        "text": {"format": encode_format(prompt)},
        "tool_choice": encode_tool_choice(prompt) or "auto",
        "tools": encode_tools(prompt),
        "top_p": 1.0,
        "truncation": "disabled",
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
    items = [{**encode_thought(thought), "id": f"rs_{reply.id}{n}"} for n, thought in enumerate(choice.thoughts)]
    if choice.text or not (items or choice.calls):
        logprobs = [encode_logprob(entry) for entry in choice.logprobs]
        part = {"type": "output_text", "text": choice.text, "annotations": [], "logprobs": logprobs}
        items.append({"type": "message", "id": f"msg_{reply.id}", "role": "assistant", "content": [part]})
    items += [{**encode_call(call), "id": f"fc_{reply.id}{n}"} for n, call in enumerate(choice.calls)]
    for item in items:
        item["status"] = "incomplete" if cut and item is items[-1] else "completed"
    return items


def encode_stream(prompt: Prompt, reply: Reply, split: Split) -> Iterator[Event]:
    numbers = count()
    for step, fields in _steps(encode_reply(prompt, reply), reply.first, split):
        name = f"response.{step}"
        yield Event({"type": name, "sequence_number": next(numbers), **fields}, name, tokens="delta" in fields)


def _steps(final: Json, choice: Choice, split: Split) -> Iterator[Step]:
    begun: Json = {**final, "status": "in_progress", "output": [], "usage": None, "incomplete_details": None}
    yield "created", {"response": begun}
    yield "in_progress", {"response": dict(begun)}
    for index, item in enumerate(final["output"]):
        field = {"message": "content", "reasoning": "summary", "function_call": "arguments"}[item["type"]]
        opened = {**item, "status": "in_progress", field: item[field][:0]}
        yield "output_item.added", {"output_index": index, "item": opened}
        place = {"item_id": item["id"], "output_index": index}
        if field == "arguments":
            for piece in split(item["arguments"]):
                yield "function_call_arguments.delta", {**place, "delta": piece}
            yield "function_call_arguments.done", {**place, "name": item["name"], "arguments": item["arguments"]}
        elif field == "content":
            yield from _text_steps({**place, "content_index": 0}, item["content"][0], choice, split)
        elif item["summary"]:
            yield from _summary_steps({**place, "summary_index": 0}, item["summary"][0], split)
        yield "output_item.done", {"output_index": index, "item": item}
    yield final["status"], {"response": final}


def _text_steps(place: Json, part: Json, choice: Choice, split: Split) -> Iterator[Step]:
    yield "content_part.added", {**place, "part": {**part, "text": "", "logprobs": []}}
    for piece, entries in choice.with_logprobs(split(part["text"])):
        yield "output_text.delta", {**place, "delta": piece, "logprobs": list(map(encode_logprob, entries))}
    yield "output_text.done", {**place, "text": part["text"], "logprobs": part["logprobs"]}
    yield "content_part.done", {**place, "part": part}


def _summary_steps(place: Json, part: Json, split: Split) -> Iterator[Step]:
    yield "reasoning_summary_part.added", {**place, "part": {**part, "text": ""}}
    for piece in split(part["text"]):
        yield "reasoning_summary_text.delta", {**place, "delta": piece}
    yield "reasoning_summary_text.done", {**place, "text": part["text"]}
    yield "reasoning_summary_part.done", {**place, "part": part}
