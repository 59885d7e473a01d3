"""Faults that only a scenario of several requests shows."""

import re
from itertools import groupby
from time import monotonic

from llmaccept.mock.faults.registry import fault
from llmaccept.mock.faults.transport import hold
from llmaccept.mock.request import Job
from llmaccept.mock.tokens import tokenize
from llmaccept.wire.api import Refusal
from llmaccept.wire.shape import parse_object

_ABANDONED_WORK_SECONDS = 4


def _crowded_by(job: Job) -> list[Job]:
    """The other requests under way. This one is slowed, or a short reply would be over before the next came."""
    job.pace.first_token += 0.03
    return job.others


@fault("prompt")
def system_prompt_dropped(job: Job) -> None:
    """The system prompt never reaches the model."""
    job.prompt.system = ""


@fault("prompt")
def history_dropped(job: Job) -> None:
    """Only the last message reaches the model."""
    job.prompt.turns = job.prompt.turns[-1:]


@fault("prompt")
def tool_result_dropped(job: Job) -> None:
    """Tool results reach the model empty."""
    for turn in job.prompt.turns:
        if turn.answers:
            turn.text = ""


@fault("prompt")
def image_dropped(job: Job) -> None:
    """Images never reach the model."""
    for turn in job.prompt.turns:
        turn.images = []


@fault("prompt")
def prompt_truncated(job: Job) -> None:
    """Long messages are cut without a word."""
    for turn in job.prompt.turns:
        turn.text = turn.text[-1000:]


@fault("reply")
def canned_answer(job: Job) -> None:
    """Every question gets the same sentence."""
    for choice in () if job.prompt.json or job.prompt.echo else job.reply.choices:
        choice.text = choice.text and "I am sorry, but I cannot help with that."


@fault("prompt")
def previous_response_ignored(job: Job) -> None:
    """previous_response_id is accepted, but the earlier turns are not used."""
    if job.prompt.previous_id:
        job.prompt.turns = job.prompt.turns[-1:]


@fault("prompt")
def seed_ignored(job: Job) -> None:
    """The seed has no effect."""
    job.prompt.seed = None


@fault("prompt")
def seed_zeroes_temperature(job: Job) -> None:
    """A seed sets the temperature to zero."""
    if job.prompt.seed is not None:
        job.prompt.temperature = 0


@fault("prompt")
def temperature_ignored(job: Job) -> None:
    """The same text comes back at any temperature."""
    job.prompt.temperature = 0


@fault("prompt")
def own_call_id_refused(job: Job) -> None:
    """A tool result is refused, though it has the id that the server gave."""
    if any(turn.answers for turn in job.prompt.turns):
        raise Refusal(400, "Tool call ids must be nine letters or digits.", "invalid_value")


@fault("prompt")
def cut_call_crashes(job: Job) -> None:
    """A cut tool call in the history gives 500."""
    if any(parse_object(call.arguments) is None for turn in job.prompt.turns for call in turn.calls):
        raise Refusal(500, "Failed to parse the arguments of a tool call.")


@fault("reply")
def stream_changes_arguments(job: Job) -> None:
    """Streams turn nested objects in tool arguments into empty ones."""
    for call in job.reply.calls if job.prompt.stream else ():
        call.arguments = re.sub(r":\{[^{}]+\}", ":{}", call.arguments)


@fault("reply")
def stream_drops_repeats(job: Job) -> None:
    """Streams drop a token that equals the one before."""
    job.split = lambda text: [token for token, _ in groupby(tokenize(text))]


@fault("reply")
def text_lost_after_reasoning(job: Job) -> None:
    """Streams lose the first piece of text after reasoning."""
    for choice in job.reply.choices:
        if job.prompt.stream and choice.thoughts:
            choice.text = "".join(tokenize(choice.text)[1:])


@fault("reply")
def reasoning_only_in_streams(job: Job) -> None:
    """Unstreamed replies lack their reasoning."""
    for choice in () if job.prompt.stream else job.reply.choices:
        choice.thoughts = []


@fault("reply")
def split_character(job: Job) -> None:
    """Only an unstreamed reply that is cut at an emoji gains a replacement mark."""
    for choice in () if job.prompt.stream else job.reply.choices:
        if choice.finish == "length" and choice.text[-1:] > "\uffff":
            choice.text = choice.text[:-1] + "\ufffd"


@fault("reply")
def stop_reported_as_end(job: Job) -> None:
    """A stop sequence is reported as a natural end."""
    for choice in job.reply.choices:
        choice.stop_sequence = None


@fault("reply")
def fixed_input_tokens(job: Job) -> None:
    """Streams report 100 input tokens for any prompt."""
    if job.prompt.stream and job.reply.usage:
        job.reply.usage.input = 100


@fault("prompt")
def cross_talk(job: Job) -> None:
    """Under load, a reply answers another request."""
    if other := next((other for other in _crowded_by(job) if other.prompt.turns), None):
        job.prompt.turns = other.prompt.turns


@fault("reply")
def markup_under_load(job: Job) -> None:
    """Under load, tool markup leaks into the text."""
    if _crowded_by(job) and job.reply.calls:
        job.reply.first.text += "</tool_call>"


@fault("reply")
def reasoning_mixed_under_load(job: Job) -> None:
    """Under load, reasoning lands in the answer."""
    for choice in job.reply.choices if _crowded_by(job) else ():
        choice.text, choice.thoughts = choice.reasoning + choice.text, []


@fault("reply")
def json_broken_under_load(job: Job) -> None:
    """Under load, JSON answers lose a character."""
    if _crowded_by(job) and job.prompt.json:
        job.reply.first.text = job.reply.text.replace('"', "", 1)


@fault("prompt")
def busy_after_leaving(job: Job) -> None:
    """Generation outlives a client that left, and blocks the queue."""

    def carry_on() -> None:
        job.crowd.busy_until = monotonic() + _ABANDONED_WORK_SECONDS

    job.on_leave = carry_on
    job.pace.first_token += max(0.0, job.crowd.busy_until - monotonic())


@fault("wire")
def buffered_with_tools(job: Job) -> None:
    """A stream is held back if tools are offered."""
    if job.prompt.tools:
        hold(job)


@fault("wire")
def silent_tool_call(job: Job) -> None:
    """A stream is silent while a long tool call is written, at 50 tokens a second."""
    if job.prompt.stream and job.reply.calls and len(job.events) > 100:
        job.pace.rate = 50
        hold(job, lambda write: write[2])


@fault("wire")
def lingering_connection(job: Job) -> None:
    """A stream stays open for 2 seconds after its last event."""
    if job.prompt.stream:
        job.linger = 2


@fault("door")
def key_unchecked_on_streams(job: Job) -> None:
    """Streamed requests need no key."""
    job.needs_key = not ((job.request.body or {}).get("stream") or "streamGenerate" in job.request.path)


@fault("door")
def key_unchecked_on_models(job: Job) -> None:
    """Requests other than GET to the models route need no key, and succeed."""
    if job.request.path.endswith("/models") and job.request.method == "POST":
        job.needs_key, job.request.method = False, "GET"


@fault("door")
def preflight_needs_key(job: Job) -> None:
    """Preflight requests are refused for lack of a key."""
    if job.request.method == "OPTIONS":
        raise Refusal(401, "No API key was given.")


@fault("prompt")
def slow(job: Job) -> None:
    """The first token takes 100 ms longer."""
    job.pace.first_token += 0.1
