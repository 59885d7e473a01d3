"""Faults that a single exchange shows."""

from collections.abc import Iterator
from typing import Any

from llmaccept.mock.faults.registry import fault
from llmaccept.mock.model import new_id
from llmaccept.mock.request import Job
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.sse import DONE


def _objects(value: Any) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _objects(item)


def _holding(job: Job, key: str) -> list[Json]:
    """Every object of the reply that has this key."""
    return [each for each in _objects([job.body, *(event.data for event in job.events)]) if key in each]


def _drop_events(job: Job, *names: str) -> None:
    job.events = [event for event in job.events if event.name not in names]


@fault("wire")
def no_done(job: Job) -> None:
    """Streams lack the closing [DONE]."""
    job.events = [event for event in job.events if event.data != DONE]


@fault("wire")
def no_finish_reason(job: Job) -> None:
    """No reply says why it ended."""
    for key in ("finish_reason", "stop_reason", "finishReason"):
        for each in _holding(job, key):
            each[key] = None


@fault("wire")
def unknown_finish_reason(job: Job) -> None:
    """Chat and Completions end with "eos_token"."""
    for each in _holding(job, "finish_reason"):
        each["finish_reason"] = each["finish_reason"] and "eos_token"


@fault("wire")
def no_role(job: Job) -> None:
    """Chat streams never name the assistant role."""
    for each in _holding(job, "delta"):
        if isinstance(each["delta"], dict):
            each["delta"].pop("role", None)


@fault("wire")
def changing_id(job: Job) -> None:
    """Every chunk has a new id."""
    for event in job.events:
        if isinstance(event.data, dict) and "id" in event.data:
            event.data["id"] = new_id()


@fault("wire")
def no_event_names(job: Job) -> None:
    """Events have no event line."""
    for event in job.events:
        event.name = ""


@fault("wire")
def no_output_index(job: Job) -> None:
    """Responses events lack output_index."""
    for each in _holding(job, "output_index"):
        del each["output_index"]


@fault("wire")
def no_opening_event(job: Job) -> None:
    """Deltas come for a block or part that was never opened."""
    _drop_events(job, "content_block_start", "response.content_part.added")


@fault("wire")
def tool_index_reused(job: Job) -> None:
    """Chat streams every tool call under index 0."""
    for each in _holding(job, "function"):
        if "index" in each:
            each["index"] = 0


@fault("wire")
def wrong_content_type(job: Job) -> None:
    """Streams are labelled application/json."""
    job.content_type = "application/json"


@fault("wire")
def wrong_usage_total(job: Job) -> None:
    """The total of the token counts is not their sum."""
    for key in ("total_tokens", "totalTokenCount"):
        for each in _holding(job, key):
            each[key] += 7


@fault("wire")
def error_as_200(job: Job) -> None:
    """An unstreamed request gets an error body with status 200."""
    job.body = {"error": {"message": "The upstream server failed.", "type": "server_error"}}


@fault("reply")
def zero_usage(job: Job) -> None:
    """The prompt is counted as zero tokens."""
    if job.reply.usage:
        job.reply.usage.input = 0


@fault("reply")
def leaked_markup(job: Job) -> None:
    """Tool calls arrive as DSML markup in the text."""
    for choice in job.reply.choices:
        for call in choice.calls:
            choice.text += (
                f'<｜DSML｜tool_calls><｜DSML｜invoke name="{call.name}"></｜DSML｜invoke></｜DSML｜tool_calls>'
            )
            choice.calls, choice.finish = [], "stop"


@fault("reply")
def answer_dropped(job: Job) -> None:
    """The text is counted, but never sent."""
    for choice in job.reply.choices:
        choice.text = ""


@fault("reply")
def broken_arguments(job: Job) -> None:
    """Tool arguments lack their closing brace."""
    for call in job.reply.calls:
        call.arguments = call.arguments.removesuffix("}")


@fault("reply")
def broken_characters(job: Job) -> None:
    """Characters outside ASCII arrive as replacement marks."""
    for choice in job.reply.choices:
        choice.text = choice.text.encode().decode("ascii", "replace")


@fault("reply")
def cut_reported_whole(job: Job) -> None:
    """A reply that the token limit cut says that it ended by itself."""
    for choice in job.reply.choices:
        if choice.finish == "length":
            choice.finish = "stop"


@fault("prompt")
def limit_ignored(job: Job) -> None:
    """The token limit has no effect."""
    job.prompt.max_tokens = None


@fault("prompt")
def stop_ignored(job: Job) -> None:
    """Stop sequences have no effect."""
    job.prompt.stop = []


@fault("prompt")
def tool_choice_ignored(job: Job) -> None:
    """The tool choice has no effect."""
    job.prompt.tool_choice, job.prompt.tool_names = None, []


@fault("prompt")
def schema_ignored(job: Job) -> None:
    """JSON mode and schemas have no effect."""
    job.prompt.json, job.prompt.schema = False, None
