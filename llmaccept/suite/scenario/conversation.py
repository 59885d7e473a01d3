"""A scenario's conversation with the server: the one object that every step gets."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from llmaccept import filler
from llmaccept.client.transport import DEFAULT_OPTIONS, SendOptions
from llmaccept.errors import CannotRun
from llmaccept.load.profile import LoadProfile
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch, Missing, NotApplicable, Stop, Unreadable
from llmaccept.suite.scenario.sender import Sender
from llmaccept.targets.probes import find_gap
from llmaccept.targets.server import KEY_HEADERS, Server, key_in
from llmaccept.verdict.results import Stat
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.capabilities import capabilities_used
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.model.parts import Image, Part, Text, ToolResult
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.reply import Choice, Reply
from llmaccept.wire.shape import json_text, parse_json

DEFAULT_TOKEN_LIMIT = 256
MAX_REQUESTS_A_STEP = 10_000
MAX_FILLER_WORDS = 25_000_000
_LEFT_EMPTY = "the token limit left the answer empty"
_PLACEHOLDER = re.compile(r"\{(?:mark|(\d+) words)\}", re.IGNORECASE)


class Conversation:
    def __init__(self, server: Server, sender: Sender, api: Api, streamed: bool, folder: Path, required: bool) -> None:
        self.server = server
        self.api = api
        self.folder = folder  # that of the feature file
        self._sender = sender
        self._required = required

        # What the next request is made from. The prompt's turns are the history that each question follows.
        self.prompt = Prompt(model=server.model, stream=streamed, max_tokens=DEFAULT_TOKEN_LIMIT)
        self.images: list[Image] = []
        self.limit_includes_reasoning = False
        self.repeatable = False
        self.key = server.key
        self.key_header: str | None = None
        self.base_path: str | None = None
        self.edits: list[Callable[[Request], Request]] = []
        self.patient = True  # whether to wait as Retry-After asks

        self.analyses: list[Analysis] = []
        self.latest: list[Analysis] = []  # those of the last step that sent any
        self.previous: list[Analysis] = []
        self._turns: list[Turn] | None = None  # those of the latest request, if it was a question
        self._displaced: dict[str, tuple[Any, Any]] = {}  # by setting: the scenario's value, and a replay's
        self.marks: list[str] = []  # one for each of the latest requests
        self.profile = LoadProfile()  # that of the latest requests
        self.remeasured: dict[int, list[Analysis]] = {}  # by the id of the reading that each repeats
        self._mark_of: dict[int, str] = {}  # by the id of a reading
        self.notes: dict[str, Any] = {}  # for one step to leave something for another

        # For the result.
        self.focus: Analysis | None = None  # the one that a failing step was looking at
        self.expected_errors: set[int] = set()  # ids of readings
        self.capabilities: set[str] = set()
        self.latency: dict[str, Stat] = {}
        self.pictures: dict[str, str] = {}
        self.waited_out: list[Analysis] = []
        self.unused_setting = ""  # the last one, if no request came after it
        self.step = ""  # the one that is running
        self.doubts: list[tuple[str, str]] = []  # a step, and why it proved nothing
        self.meant_to_be_cut: set[int] = set()  # ids of readings whose limit leaves no room for reasoning
        self.stopped: Stop | None = None

    def ask(self, text: str, times: int = 1, profile: LoadProfile | None = None) -> list[Analysis]:
        """Ask after the given history. Earlier questions are not part of it."""
        while self._displaced:
            name, (own, replayed) = self._displaced.popitem()
            if getattr(self.prompt, name) == replayed:
                setattr(self.prompt, name, own)
        return self.send([*self.prompt.turns, Turn("user", [Text(text), *self.images])], times, profile)

    @property
    def turns(self) -> list[Turn]:
        if self._turns is None:
            raise CannotRun("This step goes on from a question, but the request before it was none that it can repeat.")
        return self._turns

    def go_on_from(self, replayed: Prompt) -> None:
        """Until the next question, the conversation continues with a replayed request's turns and settings."""
        self._turns = replayed.turns
        for name in set(Prompt.__struct_fields__) - {"turns", "model", "stream"}:
            own = self._displaced[name][0] if name in self._displaced else getattr(self.prompt, name)
            self._displaced[name] = (own, getattr(replayed, name))
            setattr(self.prompt, name, getattr(replayed, name))

    def follow_up(self, text: str) -> list[Analysis]:
        return self.send([Turn("user", text)], after=[*self.turns, self.reply.first.as_turn()])

    def send(
        self,
        turns: list[Turn],
        times: int = 1,
        profile: LoadProfile | None = None,
        after: Sequence[Turn] = (),
        **settings: Any,
    ) -> list[Analysis]:
        """Send these turns with the scenario's settings, and any others given. Their replies become the latest."""
        if not 0 < times <= MAX_REQUESTS_A_STEP:
            raise CannotRun(f"One step sends from 1 to {MAX_REQUESTS_A_STEP:,} requests, not {times:,}.")
        marks = [filler.new_mark() for _ in range(times)]
        filled = [[*after, *(_filled(turn, mark) for turn in turns)] for mark in marks]
        analyses = self.send_requests([self.request(each, **settings) for each in filled], profile)
        self._turns, self.marks = filled[0], marks
        self._mark_of.update(zip(map(id, analyses), marks, strict=True))
        return analyses

    def aside(self, turns: list[Turn] | None = None, **settings: Any) -> Analysis:
        """A control: the latest request again, or other turns, leaving the latest replies as they are."""
        return self.usable(self.exchange([self.request(turns or self.turns, **settings)])[0])

    def resend(self, analyses: list[Analysis]) -> list[Analysis]:
        """Their requests again, at the same pace but with new marks, leaving the latest replies as they are."""
        requests = [analysis.exchange.request for analysis in analyses]
        for at, analysis in enumerate(analyses):
            if (mark := self._mark_of.get(id(analysis))) and isinstance(body := requests[at].body, dict):
                requests[at] = replace(requests[at], body=parse_json(json_text(body).replace(mark, filler.new_mark())))
        return self.exchange(requests, self.profile)

    def request(self, turns: list[Turn], **settings: Any) -> Request:
        """Skips the scenario if the API or the server lacks what the request uses."""
        prompt = replace(self.prompt, turns=turns, **settings)
        prompt.instructions = prompt.instructions and _filled(prompt.instructions, "")
        self.need(*capabilities_used(prompt))
        if self.repeatable and prompt.temperature is None:
            wanted = "steady_reasoning" if prompt.reasoning else "temperature"
            if not find_gap(self.server, self.api, wanted):
                self.capabilities.add(wanted)
                prompt.temperature = 0.0
        if prompt.max_tokens is not None:
            prompt.max_tokens += 0 if self.limit_includes_reasoning else self.server.allowance_for(prompt)
            if prompt.max_tokens < self.api.min_tokens:
                raise NotApplicable(f"the {self.api.name} API takes no token limit under {self.api.min_tokens}")
        return self.edited(self.server.generation(self.api, prompt, self.base_path))

    def edited(self, request: Request) -> Request:
        """An addressed request, with the key, headers and fields that the scenario has set."""
        server, api = self.server, self.api
        if (self.key, self.key_header) != (server.key, None):
            request.headers = self._without_targets_key(request.headers)
            if self.key:
                request.headers |= key_in(self.key_header or server.key_header(api), self.key)
        before = dict(request.headers)
        for edit in self.edits:
            request = edit(request)
        # A scenario that brings a key of its own must not be let in on the target's.
        own = {name: value for name, value in request.headers.items() if before.get(name) != value}
        if own.keys() & {*KEY_HEADERS, server.key_header(api)} or request.query("key"):
            request.headers = self._without_targets_key(request.headers) | own
        return request

    def _without_targets_key(self, headers: dict[str, str]) -> dict[str, str]:
        """Where no key is set, the target may give one among its headers."""
        key, login = self.server.key, self.server.login
        if key:
            return {name: value for name, value in headers.items() if key not in (value, value.partition(" ")[2])}
        return {name: value for name, value in headers.items() if name not in KEY_HEADERS or value == login}

    def call(self, request: Request) -> Analysis:
        """Send a request to any route, as its API spells it."""
        return self.send_requests([self.edited(self.server.addressed(self.api, request, self.base_path))])[0]

    def send_requests(self, requests: list[Request], profile: LoadProfile | None = None) -> list[Analysis]:
        self.previous, self.latest = self.latest, self.exchange(requests, profile)
        self.focus, self.profile, self._turns, self.marks = self.latest[0], profile or LoadProfile(), None, []
        return self.latest

    def exchange(
        self, requests: list[Request], profile: LoadProfile | None = None, options: SendOptions = DEFAULT_OPTIONS
    ) -> list[Analysis]:
        for request in requests:
            self.server.mask.add_credentials(request)
        analyses = self._sender.send(
            requests, profile or LoadProfile(), self.waited_out if self.patient else None, options
        )
        self.analyses += analyses
        self.meant_to_be_cut.update(map(id, analyses if self.limit_includes_reasoning else ()))
        self.unused_setting = ""
        return analyses

    def need(self, *capabilities: str, probing: bool = False) -> None:
        """A scenario that is a requirement goes on without a probe, and fails if the server refuses it."""
        for capability in capabilities:
            if gap := find_gap(self.server, self.api, capability, probing or not self._required):
                raise Missing(gap)
        self.capabilities.update(capabilities)

    def doubt(self, reason: str) -> None:
        """This step found no fault, but proved nothing. The scenario goes on, and is inconclusive unless it fails."""
        self.doubts.append((self.step, reason))

    def usable(self, analysis: Analysis) -> Analysis:
        """Ends the step unless the request was answered, and the reply could be read whole."""
        self.focus = self.arrived(analysis)
        if finding := analysis.unreadable:
            raise Unreadable(finding.message)
        if analysis.refusal:
            raise refusal(analysis)
        return analysis

    def arrived(self, analysis: Analysis) -> Analysis:
        """Ends the step unless some response came."""
        if analysis.exchange.ending == "exhausted":
            raise Inconclusive(analysis.exchange.error)
        if not analysis.status and analysis.unreadable:
            raise Unreadable(analysis.unreadable.message)
        return analysis

    def responses(self) -> Iterator[Analysis]:
        """The latest readings, refusals included."""
        if not self.latest:
            raise CannotRun("This step needs a request before it.")
        for analysis in self.latest:
            self.focus = analysis
            yield self.arrived(analysis)

    def first_tries(self, analyses: list[Analysis]) -> list[Analysis]:
        """For each, the refusal that was first waited out, or else itself."""
        refusals = {id(each.exchange.request): each for each in reversed(self.waited_out)}
        return [refusals.get(id(each.exchange.request), each) for each in analyses]

    def replies(self) -> Iterator[Reply]:
        """Each of the latest replies."""
        return (self.usable(analysis).reply for analysis in self.responses())

    def answers(self) -> Iterator[Choice]:
        """Each choice of the latest replies. One that the token limit left empty is inconclusive, after the others."""
        left_empty = False
        for reply in self.replies():
            for choice in reply.choices or [Choice()]:
                if self._left_empty(choice):
                    left_empty = True
                else:
                    yield choice
        if left_empty:
            raise Inconclusive(_LEFT_EMPTY)

    def _left_empty(self, choice: Choice) -> bool:
        return self.was_cut(choice) and not choice.text.strip() and not choice.calls

    def doubt_if_cut(self, choice: Choice) -> None:
        """For a check that more of the answer could have undone, such as that something is absent."""
        if self.was_cut(choice):
            self.doubt("the token limit cut the answer, so this check proves nothing")
        elif choice.finish == "filter":
            self.doubt("a filter cut the answer, so this check proves nothing")

    def was_cut(self, choice: Choice) -> bool:
        """Whether the token limit ended a choice of the reply in focus, even if the server does not say so."""
        unreported = self.focus is not None and self.focus.breaks(rules.FINISH_CAP_UNREPORTED, rules.FINISH_CUT_CALL)
        return choice.finish == "length" or unreported

    @property
    def reply(self) -> Reply:
        return next(self.replies())

    @property
    def answer(self) -> str:
        return self.choice.text

    @property
    def choice(self) -> Choice:
        """The first of the latest."""
        if self._left_empty(choice := self.reply.first):
            raise Inconclusive(_LEFT_EMPTY)
        return choice


def refusal(analysis: Analysis) -> Mismatch:
    return Mismatch("an answer", analysis.refusal or "", rules.REQUEST_REFUSED, f"status {analysis.status}")


def _filled(turn: Turn, mark: str) -> Turn:
    def filled(part: Part) -> Part:
        if isinstance(part, ToolResult):
            return replace(part, parts=list(map(filled, part.parts)))
        return replace(part, text=fill(part.text, mark)) if isinstance(part, Text) else part

    return Turn(turn.role, list(map(filled, turn.parts)), turn.extra)


def fill(text: str, mark: str) -> str:
    """Text with its placeholders filled in: {mark} and {200 words}."""

    def filled(match: re.Match[str]) -> str:
        if match[1] and int(match[1]) > MAX_FILLER_WORDS:
            raise CannotRun(f"A placeholder stands for at most {MAX_FILLER_WORDS:,} words.")
        return filler.words(int(match[1])) if match[1] else mark or filler.new_mark()

    return _PLACEHOLDER.sub(filled, text) if "{" in text else text
