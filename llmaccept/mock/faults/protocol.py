"""Faults that a single exchange shows."""

from collections.abc import Iterator
from typing import Any

from llmaccept.mock.faults.registry import fault
from llmaccept.mock.model import new_id
from llmaccept.mock.request import MockRequest
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.parts import Call
from llmaccept.wire.sse import DONE


def _objects(value: Any) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _objects(item)


def _holding(request: MockRequest, key: str) -> list[Json]:
    """Every object of the reply that has this key."""
    return [each for each in _objects([request.body, *(event.data for event in request.events)]) if key in each]


def _drop_events(request: MockRequest, *names: str) -> None:
    request.events = [event for event in request.events if event.name not in names]


@fault("wire")
def no_done(request: MockRequest) -> None:
    """Streams lack the closing [DONE]."""
    request.events = [event for event in request.events if event.data != DONE]


@fault("wire")
def no_finish_reason(request: MockRequest) -> None:
    """No reply says why it ended."""
    for key in ("finish_reason", "stop_reason", "finishReason"):
        for each in _holding(request, key):
            each[key] = None


@fault("wire")
def unknown_finish_reason(request: MockRequest) -> None:
    """Chat and Completions end with "eos_token"."""
    for each in _holding(request, "finish_reason"):
        each["finish_reason"] = each["finish_reason"] and "eos_token"


@fault("wire")
def no_role(request: MockRequest) -> None:
    """Chat streams never name the assistant role."""
    for each in _holding(request, "delta"):
        if isinstance(each["delta"], dict):
            each["delta"].pop("role", None)


@fault("wire")
def changing_id(request: MockRequest) -> None:
    """Every chunk, and every state of a response, has a new id."""
    for event in request.events:
        if isinstance(event.data, dict) and "id" in (holder := event.data.get("response", event.data)):
            holder["id"] = new_id()


@fault("wire")
def no_event_names(request: MockRequest) -> None:
    """Events have no event line."""
    for event in request.events:
        event.name = ""


@fault("wire")
def no_output_index(request: MockRequest) -> None:
    """Responses events lack output_index."""
    for each in _holding(request, "output_index"):
        del each["output_index"]


@fault("wire")
def no_opening_event(request: MockRequest) -> None:
    """Deltas come for a block or part that was never opened."""
    _drop_events(request, "content_block_start", "response.content_part.added")


@fault("wire")
def tool_index_reused(request: MockRequest) -> None:
    """Chat streams every tool call under index 0."""
    for each in _holding(request, "function"):
        if "index" in each:
            each["index"] = 0


@fault("wire")
def wrong_content_type(request: MockRequest) -> None:
    """Streams are labelled application/json."""
    request.content_type = "application/json"


@fault("wire")
def wrong_usage_total(request: MockRequest) -> None:
    """The total of the token counts is not their sum."""
    for key in ("total_tokens", "totalTokenCount"):
        for each in _holding(request, key):
            each[key] += 7


@fault("wire")
def error_as_200(request: MockRequest) -> None:
    """An unstreamed request gets an error body with status 200."""
    request.body = {"error": {"message": "The upstream server failed.", "type": "server_error"}}


@fault("reply")
def zero_usage(request: MockRequest) -> None:
    """The prompt is counted as zero tokens."""
    if request.reply.usage:
        request.reply.usage.input = 0


@fault("reply")
def leaked_markup(request: MockRequest) -> None:
    """Tool calls arrive as DSML markup in the text."""
    for choice in request.reply.choices:
        for call in choice.calls:
            choice.text += (
                f'<｜DSML｜tool_calls><｜DSML｜invoke name="{call.name}"></｜DSML｜invoke></｜DSML｜tool_calls>'
            )
            choice.remove(Call)
            choice.finish = "stop"


@fault("reply")
def answer_dropped(request: MockRequest) -> None:
    """The text is counted, but never sent."""
    for choice in request.reply.choices:
        choice.text = ""


@fault("reply")
def broken_arguments(request: MockRequest) -> None:
    """Tool arguments lack their closing brace."""
    for call in request.reply.calls:
        call.arguments = call.arguments.removesuffix("}")


@fault("reply")
def broken_characters(request: MockRequest) -> None:
    """Characters outside ASCII arrive as replacement marks."""
    for choice in request.reply.choices:
        choice.text = choice.text.encode().decode("ascii", "replace")


@fault("reply")
def cut_reported_whole(request: MockRequest) -> None:
    """A reply that the token limit cut says that it ended by itself."""
    for choice in request.reply.choices:
        if choice.finish == "length":
            choice.finish = "stop"


@fault("prompt")
def limit_ignored(request: MockRequest) -> None:
    """The token limit has no effect."""
    request.prompt.max_tokens = None


@fault("prompt")
def stop_ignored(request: MockRequest) -> None:
    """Stop sequences have no effect."""
    request.prompt.stop = []


@fault("prompt")
def tool_choice_ignored(request: MockRequest) -> None:
    """The tool choice has no effect."""
    request.prompt.tool_choice, request.prompt.tool_names = None, []


@fault("prompt")
def schema_ignored(request: MockRequest) -> None:
    """JSON mode and schemas have no effect."""
    request.prompt.json, request.prompt.schema = False, None
