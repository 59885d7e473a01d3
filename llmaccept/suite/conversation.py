"""A scenario's conversation with the server: the one object that every step gets."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from llmaccept import filler
from llmaccept.client.load import Pace
from llmaccept.errors import CannotRun
from llmaccept.suite.sender import Sender
from llmaccept.suite.stops import Inconclusive, Mismatch, Skip, Stop, Unreadable
from llmaccept.target.probes import why_lacking
from llmaccept.target.server import Server
from llmaccept.verdict.results import Stat
from llmaccept.wire.api import Api
from llmaccept.wire.exchange import Request
from llmaccept.wire.prompt import Image, Prompt, Turn
from llmaccept.wire.reading import Reading
from llmaccept.wire.reply import Choice, Reply
from llmaccept.wire.shape import json_text, parse_json

DEFAULT_TOKEN_LIMIT = 256
MAX_REQUESTS_A_STEP = 10_000
MAX_FILLER_WORDS = 25_000_000
_PLACEHOLDER = re.compile(r"\{(?:mark|(\d+) words)\}", re.IGNORECASE)


class Conversation:
    def __init__(self, server: Server, sender: Sender, api: Api, streamed: bool, folder: Path) -> None:
        self.server = server
        self.api = api
        self.folder = folder  # that of the feature file
        self._sender = sender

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

        self.readings: list[Reading] = []
        self.latest: list[Reading] = []  # those of the last step that sent any
        self.previous: list[Reading] = []
        self.turns: list[Turn] = []  # those of the latest request
        self.marks: list[str] = []  # one for each of the latest requests
        self.pace = Pace()  # that of the latest requests
        self._mark_of: dict[int, str] = {}  # by the id of a reading
        self.notes: dict[str, Any] = {}  # for one step to leave something for another

        # For the result.
        self.focus: Reading | None = None  # the one that a failing step was looking at
        self.expected_errors: set[int] = set()  # ids of readings
        self.capabilities: set[str] = set()
        self.latency: dict[str, Stat] = {}
        self.pictures: dict[str, str] = {}
        self.waited_out: list[Reading] = []
        self.unused_setting = ""  # the last one, if no request came after it
        self.stopped: Stop | None = None

    def ask(self, text: str, times: int = 1, pace: Pace | None = None) -> list[Reading]:
        """Ask after the given history. Earlier questions are not part of it."""
        return self.send([*self.prompt.turns, Turn("user", text, self.images)], times, pace)

    def follow_up(self, text: str) -> list[Reading]:
        return self.send([*self.turns, self.reply.first.as_turn(), Turn("user", text)])

    def send(self, turns: list[Turn], times: int = 1, pace: Pace | None = None, **settings: Any) -> list[Reading]:
        """Send these turns with the scenario's settings, and any others given. Their replies become the latest."""
        if not 0 < times <= MAX_REQUESTS_A_STEP:
            raise CannotRun(f"One step sends from 1 to {MAX_REQUESTS_A_STEP:,} requests, not {times:,}.")
        marks = [filler.new_mark() for _ in range(times)]
        filled = [[replace(turn, text=fill(turn.text, mark)) for turn in turns] for mark in marks]
        readings = self.send_requests([self.request(each, **settings) for each in filled], pace)
        self.turns, self.marks = filled[0], marks
        self._mark_of.update(zip(map(id, readings), marks, strict=True))
        return readings

    def aside(self, turns: list[Turn] | None = None, **settings: Any) -> Reading:
        """A control: the latest request again, or other turns, leaving the latest replies as they are."""
        return self.usable(self.exchange([self.request(turns or self.turns, **settings)])[0])

    def resend(self, readings: list[Reading]) -> list[Reading]:
        """Their requests again, at the same pace but with new marks, leaving the latest replies as they are."""
        requests = [reading.exchange.request for reading in readings]
        for at, reading in enumerate(readings):
            if (mark := self._mark_of.get(id(reading))) and isinstance(body := requests[at].body, dict):
                requests[at] = replace(requests[at], body=parse_json(json_text(body).replace(mark, filler.new_mark())))
        return self.exchange(requests, self.pace)

    def request(self, turns: list[Turn], **settings: Any) -> Request:
        """Skips the scenario if the API or the server lacks what the request uses."""
        prompt = replace(self.prompt, turns=turns, **settings)
        prompt.system = fill(prompt.system, "")
        self.need(*prompt.capabilities())
        if self.repeatable and prompt.temperature is None:
            wanted = "steady_reasoning" if prompt.reasoning else "temperature"
            if not why_lacking(self.server, self.api, wanted):
                self.capabilities.add(wanted)
                prompt.temperature = 0.0
        if prompt.max_tokens is not None:
            prompt.max_tokens += 0 if self.limit_includes_reasoning else self.server.allowance_for(prompt)
            if prompt.max_tokens < self.api.min_tokens:
                raise Skip(f"the {self.api.name} API takes no token limit under {self.api.min_tokens}")
        return self.edited(self.server.generation(self.api, prompt, self.base_path))

    def edited(self, request: Request) -> Request:
        """An addressed request, with the key, headers and fields that the scenario has set."""
        if (self.key, self.key_header) != (self.server.key, None):
            request.headers.pop(self.server.key_header(self.api), None)
            request.headers |= self.server.headers(self.api, self.key, self.key_header)
        for edit in self.edits:
            request = edit(request)
        return request

    def call(self, request: Request) -> Reading:
        """Send a request to any route, as its API spells it."""
        return self.send_requests([self.edited(self.server.addressed(self.api, request, self.base_path))])[0]

    def send_requests(self, requests: list[Request], pace: Pace | None = None) -> list[Reading]:
        self.previous, self.latest = self.latest, self.exchange(requests, pace)
        self.focus, self.pace = self.latest[0], pace or Pace()
        return self.latest

    def exchange(self, requests: list[Request], pace: Pace | None = None, **leaving: Any) -> list[Reading]:
        for request in requests:
            self.server.mask.add_credentials(request)
        readings = self._sender.send(requests, pace or Pace(), self.waited_out if self.patient else None, **leaving)
        self.readings += readings
        self.unused_setting = ""
        return readings

    def need(self, *capabilities: str) -> None:
        for capability in capabilities:
            if reason := why_lacking(self.server, self.api, capability):
                raise Skip(reason)
        self.capabilities.update(capabilities)

    def usable(self, reading: Reading) -> Reading:
        """Ends the step unless the request was answered, and the reply could be read whole."""
        self.focus = self.arrived(reading)
        if fault := reading.spoiled_by:
            raise Unreadable(fault.message)
        if reading.refusal:
            raise refusal(reading)
        return reading

    def arrived(self, reading: Reading) -> Reading:
        """Ends the step unless some response came."""
        if reading.exchange.ending == "exhausted":
            raise Inconclusive(reading.exchange.trouble)
        if not reading.status and reading.spoiled_by:
            raise Unreadable(reading.spoiled_by.message)
        return reading

    def responses(self) -> Iterator[Reading]:
        """The latest readings, refusals included."""
        if not self.latest:
            raise CannotRun("This step needs a request before it.")
        for reading in self.latest:
            self.focus = reading
            yield self.arrived(reading)

    def replies(self) -> Iterator[Reply]:
        """Each of the latest replies."""
        return (self.usable(reading).reply for reading in self.responses())

    def answers(self) -> Iterator[Choice]:
        """Each choice of the latest replies. One that the token limit left empty is inconclusive."""
        for reply in self.replies():
            for choice in reply.choices or [Choice()]:
                if self.was_cut(choice) and not choice.text.strip() and not choice.calls:
                    raise Inconclusive("the token limit left the answer empty")
                yield choice

    def was_cut(self, choice: Choice) -> bool:
        """Whether the token limit ended a choice of the reply in focus, even if the server does not say so."""
        unreported = self.focus is not None and self.focus.breaks("finish.cap-unreported", "finish.cut-call")
        return choice.finish == "length" or unreported

    @property
    def reply(self) -> Reply:
        return next(self.replies())

    @property
    def answer(self) -> str:
        return next(self.answers()).text


def refusal(reading: Reading) -> Mismatch:
    return Mismatch("an answer", reading.refusal or "", "request.refused", f"status {reading.status}")


def fill(text: str, mark: str) -> str:
    """Text with its placeholders filled in: {mark} and {200 words}."""

    def filled(match: re.Match[str]) -> str:
        if match[1] and int(match[1]) > MAX_FILLER_WORDS:
            raise CannotRun(f"A placeholder stands for at most {MAX_FILLER_WORDS:,} words.")
        return filler.words(int(match[1])) if match[1] else mark or filler.new_mark()

    return _PLACEHOLDER.sub(filled, text) if "{" in text else text
