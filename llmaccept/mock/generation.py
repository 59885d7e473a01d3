"""From a request to generate to the bytes of its reply: prompt, pretend model, encoding, and a fault at any stage."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from llmaccept.errors import CannotRun
from llmaccept.mock import checks, model
from llmaccept.mock.delivery import timed, unstreamed_body
from llmaccept.mock.faults import Fault, find_fault
from llmaccept.mock.memory import Memory
from llmaccept.mock.paced import PacedUrl, SharedFrames, answer_paced
from llmaccept.mock.pacer import Write
from llmaccept.mock.prefix_cache import PrefixCache
from llmaccept.mock.request import MockRequest
from llmaccept.mock.script import HEADER, Answer, Script
from llmaccept.mock.settings import Settings
from llmaccept.mock.tokens import tokenize
from llmaccept.quantities import Seconds
from llmaccept.wire.error_format import ApiError
from llmaccept.wire.findings import Findings
from llmaccept.wire.framing import Event
from llmaccept.wire.model.exchange import Exchange
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Reply

_THREAD = "thread:"


class Stored(NamedTuple):
    """A response that can be fetched, or continued by its id."""

    prompt: Prompt
    reply: Reply


class Generation:
    """Answers requests to generate, and keeps the responses that are to be stored."""

    def __init__(self, settings: Settings, script: Script) -> None:
        self.settings = settings
        self.script = script
        self.fault = find_fault(settings.fault) if settings.fault else None
        self._shared_frames = SharedFrames()
        self._prefix_cache = PrefixCache()
        self._stored: Memory[bytes] = Memory(64 << 20)

    def recall(self, response_id: str) -> Stored | None:
        packed = self._stored.get(response_id)
        return msgspec.json.decode(packed, type=Stored) if packed else None

    def forget(self, response_id: str) -> None:
        self._stored.forget(response_id)

    def at_door(self, request: MockRequest) -> None:
        answer = _answer_in_header(request)
        if fault := find_fault(answer.fault) if answer and answer.fault else self.fault:
            fault.at("door", request)

    def prepare(self, request: MockRequest, paced: PacedUrl | None) -> Iterator[Write] | Exchange:
        """The reply's writes, or a saved exchange to play back. Raises ApiError."""
        errors = Findings()
        request.prompt = request.api.decode_request(request.http, errors)
        if paced:
            answer_paced(request, paced)
            return self._encode(request, self.fault, shared=not self.fault)
        checks.refuse_errors(errors)
        request.prompt.model = checks.check_model(request.prompt.model, self.settings)
        rule = self.script.rule_for(request)
        if rule and rule.exchange:
            return self.script.exchanges[rule.exchange]
        answer = _answer_in_header(request) or rule or Answer()
        if error := answer.error:
            wait = "" if error.retry_after is None else f"{error.retry_after:g}"
            raise ApiError(error.status, error.message, retry_after=wait)
        fault = find_fault(answer.fault) if answer.fault else self.fault
        self._set_schedule(request, answer)
        self._think(request, answer, fault)
        return self._encode(request, fault)

    def _set_schedule(self, request: MockRequest, answer: Answer) -> None:
        if request.prompt.stream and (delay := self.settings.stream_delay) is not None:
            request.schedule.rate = 1 / delay if delay else 0.0
        self.script.file.apply(request)
        answer.apply(request)
        if (size := request.schedule.tokens_per_event) > 1:
            request.split = lambda text: _grouped(tokenize(text), size)

    def _think(self, request: MockRequest, answer: Answer, fault: Fault | None) -> None:
        prompt = request.prompt
        self._add_earlier_turns(prompt)
        checks.check_prompt(prompt, Findings())
        if prompt.max_tokens is None:
            prompt.max_tokens = request.api.default_tokens
        if fault:
            fault.at("prompt", request)
        size = checks.check_size(request.api, prompt, self.settings)
        if drafts := [(draft, "") for _ in range(prompt.choices) if (draft := answer.draft(prompt))]:
            request.reply = model.finish(prompt, drafts, size)
        else:
            request.reply = model.answer(prompt, size, raw=not request.api.templated)
        if request.reply.usage:
            request.reply.usage.cached = self._prefix_cache.cached_tokens(prompt, size)
        answer.amend(request)
        if prompt.thread is not None:
            self._store(_THREAD + request.reply.id, request)
        elif prompt.store and request.api.storage:
            self._store(request.api.storage.id_prefix + request.reply.id, request)

    def _store(self, key: str, request: MockRequest) -> None:
        packed = msgspec.json.encode(Stored(replace(request.prompt, source=None), request.reply))
        self._stored.put(key, packed, len(packed))

    def _add_earlier_turns(self, prompt: Prompt) -> None:
        """A thread keeps its tools and system prompt too, and a chain of responses does not."""
        if prompt.thread:
            if (earlier := self.recall(_THREAD + prompt.thread.rpartition("_")[2])) is None:
                raise ApiError(404, "The thread's previous message was not found.", "not_found")
            prompt.tools = prompt.tools or earlier.prompt.tools
            prompt.instructions = prompt.instructions or earlier.prompt.instructions
        elif not prompt.previous_id:
            return
        elif (earlier := self.recall(prompt.previous_id)) is None:
            message = "The previous response was not found."
            raise ApiError(400, message, "previous_response_not_found", "previous_response_id")
        prompt.turns = [*earlier.prompt.turns, earlier.reply.first.as_turn(), *prompt.turns]

    def _encode(self, request: MockRequest, fault: Fault | None, shared: bool = False) -> Iterator[Write]:
        if fault:
            fault.at("reply", request)
        if not request.prompt.stream:
            request.body = request.api.encode_reply(request.prompt, request.reply)
            if fault:
                fault.at("wire", request)
            return unstreamed_body(request)
        framing = request.api.framing_for(request.http)
        request.content_type = framing.media_type
        events: Iterable[Event] = request.api.encode_stream(request.prompt, request.reply, request.split)
        if fault and fault.stage == "wire":
            request.events = list(events)
            fault.at("wire", request)
            events = request.events
        frames = framing.encode(events)
        return timed(self._shared_frames.get(request, frames) if shared else frames, request.schedule)


def _answer_in_header(request: MockRequest) -> Answer | None:
    if (text := request.http.header(HEADER)) is None:
        return None
    try:
        answer = msgspec.json.decode(text, type=Answer, dec_hook=lambda _kind, value: Seconds(value))
        if answer.fault:
            find_fault(answer.fault)
    except (ValueError, CannotRun) as error:
        raise ApiError(400, f"Invalid {HEADER} header: {error}") from None
    return replace(answer, error=None, fault=None) if answer.first_try_only and request.is_retry else answer


def _grouped(tokens: list[str], size: int) -> list[str]:
    """The first token comes alone, as it does from a server's pass over the prompt."""
    return tokens[:1] + ["".join(tokens[start : start + size]) for start in range(1, len(tokens), size)]
