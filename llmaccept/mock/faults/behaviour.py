"""Faults that only a scenario of several requests shows."""

import re
from itertools import groupby
from time import monotonic

from llmaccept.mock.faults.registry import fault
from llmaccept.mock.faults.transport import hold
from llmaccept.mock.request import MockRequest
from llmaccept.mock.tokens import tokenize
from llmaccept.wire.error_format import ApiError
from llmaccept.wire.model.parts import Image, Reasoning, Text

_ABANDONED_WORK_SECONDS = 4


def _crowded_by(request: MockRequest) -> list[MockRequest]:
    """The other requests under way. This one is slowed, or a short reply would be over before the next came."""
    request.schedule.first_token += 0.03
    return request.others


@fault("prompt")
def system_prompt_dropped(request: MockRequest) -> None:
    """The system prompt never reaches the model."""
    request.prompt.system = ""


@fault("prompt")
def history_dropped(request: MockRequest) -> None:
    """Only the last message reaches the model."""
    request.prompt.turns = request.prompt.turns[-1:]


@fault("prompt")
def tool_result_dropped(request: MockRequest) -> None:
    """Tool results reach the model empty."""
    for turn in request.prompt.turns:
        for result in turn.results:
            result.parts = []


@fault("prompt")
def image_dropped(request: MockRequest) -> None:
    """Images never reach the model."""
    for turn in request.prompt.turns:
        turn.remove(Image)


@fault("prompt")
def prompt_truncated(request: MockRequest) -> None:
    """Long messages are cut without a word."""
    for part in (part for turn in request.prompt.turns for part in turn.all_parts()):
        if isinstance(part, Text):
            part.text = part.text[-1000:]


@fault("reply")
def canned_answer(request: MockRequest) -> None:
    """Every question gets the same sentence."""
    for choice in () if request.prompt.json or request.prompt.echo else request.reply.choices:
        choice.text = choice.text and "I am sorry, but I cannot help with that."


@fault("prompt")
def previous_response_ignored(request: MockRequest) -> None:
    """previous_response_id is accepted, but the earlier turns are not used."""
    if request.prompt.previous_id:
        request.prompt.turns = request.prompt.turns[-1:]


@fault("prompt")
def seed_ignored(request: MockRequest) -> None:
    """The seed has no effect."""
    request.prompt.seed = None


@fault("prompt")
def seed_zeroes_temperature(request: MockRequest) -> None:
    """A seed sets the temperature to zero."""
    if request.prompt.seed is not None:
        request.prompt.temperature = 0


@fault("prompt")
def temperature_ignored(request: MockRequest) -> None:
    """The same text comes back at any temperature."""
    request.prompt.temperature = 0


@fault("prompt")
def own_call_id_refused(request: MockRequest) -> None:
    """A tool result is refused, though it has the id that the server gave."""
    if any(turn.results for turn in request.prompt.turns):
        raise ApiError(400, "Tool call ids must be nine letters or digits.", "invalid_value")


@fault("prompt")
def cut_call_crashes(request: MockRequest) -> None:
    """A cut tool call in the history gives 500."""
    if any(call.input is None for turn in request.prompt.turns for call in turn.calls):
        raise ApiError(500, "Failed to parse the arguments of a tool call.")


@fault("reply")
def stream_changes_arguments(request: MockRequest) -> None:
    """Streams turn nested objects in tool arguments into empty ones."""
    for call in request.reply.calls if request.prompt.stream else ():
        call.arguments = re.sub(r":\{[^{}]+\}", ":{}", call.arguments)


@fault("reply")
def stream_drops_repeats(request: MockRequest) -> None:
    """Streams drop a token that equals the one before."""
    request.split = lambda text: [token for token, _ in groupby(tokenize(text))]


@fault("reply")
def text_lost_after_reasoning(request: MockRequest) -> None:
    """Streams lose the first piece of text after reasoning."""
    for choice in request.reply.choices:
        if request.prompt.stream and choice.thoughts:
            choice.text = "".join(tokenize(choice.text)[1:])


@fault("reply")
def reasoning_only_in_streams(request: MockRequest) -> None:
    """Unstreamed replies lack their reasoning."""
    for choice in () if request.prompt.stream else request.reply.choices:
        choice.remove(Reasoning)


@fault("reply")
def split_character(request: MockRequest) -> None:
    """Only an unstreamed reply that is cut at an emoji gains a replacement mark."""
    for choice in () if request.prompt.stream else request.reply.choices:
        if choice.finish == "length" and choice.text[-1:] > "\uffff":
            choice.text = choice.text[:-1] + "\ufffd"


@fault("reply")
def stop_reported_as_end(request: MockRequest) -> None:
    """A stop sequence is reported as a natural end."""
    for choice in request.reply.choices:
        choice.stop_sequence = None


@fault("reply")
def fixed_input_tokens(request: MockRequest) -> None:
    """Streams report 100 input tokens for any prompt."""
    if request.prompt.stream and request.reply.usage:
        request.reply.usage.input = 100


@fault("prompt")
def cross_talk(request: MockRequest) -> None:
    """Under load, a reply answers another request."""
    if other := next((other for other in _crowded_by(request) if other.prompt.turns), None):
        request.prompt.turns = other.prompt.turns


@fault("reply")
def markup_under_load(request: MockRequest) -> None:
    """Under load, tool markup leaks into the text."""
    if _crowded_by(request) and request.reply.calls:
        request.reply.first.text += "</tool_call>"


@fault("reply")
def reasoning_mixed_under_load(request: MockRequest) -> None:
    """Under load, reasoning lands in the answer."""
    for choice in request.reply.choices if _crowded_by(request) else ():
        choice.text = choice.reasoning + choice.text
        choice.remove(Reasoning)


@fault("reply")
def json_broken_under_load(request: MockRequest) -> None:
    """Under load, JSON answers lose a character."""
    if _crowded_by(request) and request.prompt.json:
        request.reply.first.text = request.reply.text.replace('"', "", 1)


@fault("prompt")
def busy_after_leaving(request: MockRequest) -> None:
    """Generation outlives a client that left, and blocks the queue."""

    def carry_on() -> None:
        request.crowd.busy_until = monotonic() + _ABANDONED_WORK_SECONDS

    request.on_leave = carry_on
    request.schedule.first_token += max(0.0, request.crowd.busy_until - monotonic())


@fault("wire")
def buffered_with_tools(request: MockRequest) -> None:
    """A stream is held back if tools are offered."""
    if request.prompt.tools:
        hold(request)


@fault("wire")
def silent_tool_call(request: MockRequest) -> None:
    """A stream is silent while a long tool call is written, at 50 tokens a second."""
    if request.prompt.stream and request.reply.calls and len(request.events) > 100:
        request.schedule.rate = 50
        hold(request, lambda write: write[2])


@fault("wire")
def lingering_connection(request: MockRequest) -> None:
    """A stream stays open for 2 seconds after its last event."""
    if request.prompt.stream:
        request.linger = 2


@fault("door")
def key_unchecked_on_streams(request: MockRequest) -> None:
    """Streamed requests need no key."""
    request.needs_key = not ((request.http.body or {}).get("stream") or "streamGenerate" in request.http.path)


@fault("door")
def key_unchecked_on_models(request: MockRequest) -> None:
    """Requests other than GET to the models route need no key, and succeed."""
    if request.http.path.endswith("/models") and request.http.method == "POST":
        request.needs_key, request.http.method = False, "GET"


@fault("door")
def preflight_needs_key(request: MockRequest) -> None:
    """Preflight requests are refused for lack of a key."""
    if request.http.method == "OPTIONS":
        raise ApiError(401, "No API key was given.")


@fault("prompt")
def slow(request: MockRequest) -> None:
    """The first token takes 100 ms longer."""
    request.schedule.first_token += 0.1
