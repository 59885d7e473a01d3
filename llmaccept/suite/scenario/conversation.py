"""A scenario's conversation with the server: the one object that every step gets."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from llmaccept import filler
from llmaccept.client.transport import DEFAULT_OPTIONS, SendOptions
from llmaccept.errors import CannotRun
from llmaccept.load.delivery import Delivery
from llmaccept.load.profile import LoadProfile
from llmaccept.profiles.roster import Roster
from llmaccept.suite.scenario.history import Batch, RequestHistory
from llmaccept.suite.scenario.log import ScenarioLog
from llmaccept.suite.scenario.next_request import NextRequest
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch, Unreadable, too_costly
from llmaccept.suite.scenario.placeholders import fill_turn
from llmaccept.suite.scenario.sender import Sender
from llmaccept.suite.scenario.upstream_log import UpstreamLog
from llmaccept.targets.ceiling import Unlimited, within
from llmaccept.targets.server import Server
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.model.parts import Text
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.reply import Choice, Reply

MAX_REQUESTS_A_STEP = 10_000
_FEW_USERS = 16
_LEFT_EMPTY = "the token limit left the answer empty"


class Conversation:
    """It sends what `next` describes, keeps the replies in `history`, and notes everything in `log`.

    docs/scenarios.md lists the names that users' steps may rely on.
    """

    def __init__(
        self, server: Server, sender: Sender, clients: Roster, api: Api, streamed: bool, folder: Path, required: bool
    ) -> None:
        self.server = server
        self.clients = clients
        self.api = api
        self.folder = folder  # that of the feature file
        self.notes: dict[str, Any] = {}  # for one step to leave something for another
        self.log = ScenarioLog()
        self.next = NextRequest(server, api, streamed, required, self.log)
        self.history = RequestHistory()
        self.focus: Analysis | None = None  # the one that a step is looking at, and that its failure will show
        self.upstream = UpstreamLog(server.upstream, server.mask) if server.upstream else None
        self._sender = sender

    @property
    def prompt(self) -> Prompt:
        """The settings of the next request. Its turns are those that each question follows."""
        return self.next.prompt

    @prompt.setter
    def prompt(self, prompt: Prompt) -> None:
        self.next.prompt = prompt

    @property
    def latest(self) -> list[Analysis]:
        return self.history.latest.analyses

    @property
    def delivery(self) -> Delivery:
        """Of the requests that were sent last."""
        return self._sender.delivery

    def ask(self, text: str, times: int = 1, profile: LoadProfile | None = None) -> list[Analysis]:
        """Start anew: earlier questions are not part of it."""
        self.next.restore_settings()
        return self.send([*self.prompt.turns, Turn("user", [Text(text), *self.next.attachments])], times, profile)

    def follow_up(self, text: str) -> list[Analysis]:
        turns = [*self.history.turns, self.reply.first.as_turn()]
        sent = {id(part) for turn in turns for part in turn.parts}
        attached_since = [part for part in self.next.attachments if id(part) not in sent]
        return self.send([Turn("user", [Text(text), *attached_since])], after=turns)

    def send(
        self,
        turns: list[Turn],
        times: int = 1,
        profile: LoadProfile | None = None,
        after: Sequence[Turn] = (),
        **settings: Any,
    ) -> list[Analysis]:
        """Placeholders are filled in only in `turns`. Those that they come `after` go as they are."""
        if not 0 < times <= MAX_REQUESTS_A_STEP:
            raise CannotRun(f"One step sends from 1 to {MAX_REQUESTS_A_STEP:,} requests, not {times:,}.")
        marks = [filler.new_mark() for _ in range(times)]
        filled = [[*after, *(fill_turn(turn, mark) for turn in turns)] for mark in marks]
        while True:
            analyses = self.send_requests([self.next.generation(each, **settings) for each in filled], profile)
            if not self.server.adapt_to(analyses[0]):
                break
            self.log.analyses, self.history.latest = self.log.analyses[:-times], self.history.previous
            self.log.reworded += times
        self.history.latest.turns, self.history.latest.marks = filled[0], dict(zip(analyses, marks, strict=True))
        return analyses

    def send_requests(self, requests: list[Request], profile: LoadProfile | None = None) -> list[Analysis]:
        """Their analyses become the latest."""
        self.history.add(Batch(self.send_aside(requests, profile, self.next.options), profile or LoadProfile()))
        self.focus = self.latest[0]
        # A few users who are paused go on together, so the server has the same load, only later.
        is_few = 0 < self.delivery.users <= _FEW_USERS and self.delivery.sent == self.delivery.due
        if not is_few and (shortfall := self.delivery.shortfall):
            self.doubt(f"the load was not delivered: {shortfall}")
            self.history.latest.delivered = False
        return self.latest

    def send_aside(
        self, requests: list[Request], profile: LoadProfile | None = None, options: SendOptions = DEFAULT_OPTIONS
    ) -> list[Analysis]:
        """They are logged, but leave the history as it is."""
        for request in requests:
            self.server.mask.add_credentials(request)
        requests = self.upstream.trace(requests) if self.upstream else requests
        waited_out = self.log.waited_out if self.next.waits else None
        send = partial(self._sender.send, requests, profile or LoadProfile(), waited_out, options)
        try:
            analyses = within(self.server.ceiling, requests, send)
        except Unlimited:
            raise too_costly("a request without a token limit") from None
        self.log.analyses += analyses
        self.log.expected_cuts.update(analyses if self.next.limit_includes_reasoning else ())
        self.log.unused_setting = ""
        if self.upstream:
            self.upstream.note(analyses)
            if any(self.upstream.missed_script(each) for each in analyses if each.exchange.ending != "left"):
                self.doubt("the request did not reach the upstream, so the script had no part in its answer")
        return analyses

    def control(self, **settings: Any) -> Analysis:
        """The latest question again, aside, with these settings changed."""
        return self.usable(self.send_aside([self.next.generation(self.history.turns, **settings)])[0])

    def expect_error(self, analysis: Analysis) -> None:
        """Its refusal or broken connection does not fail the scenario."""
        self.log.expected_errors.add(analysis)

    def doubt(self, reason: str) -> None:
        """This step passed, but proved nothing. The scenario goes on, and is inconclusive unless it fails."""
        self.log.doubts.append((self.log.step, reason))

    def warn(self, mismatch: Mismatch) -> None:
        """This step found a lesser fault than its scenario is about. The scenario goes on, and ends as a warning."""
        mismatch.analysis = self.focus
        self.log.warnings.append((self.log.step, mismatch))

    def usable(self, analysis: Analysis) -> Analysis:
        """Ends the step unless the request was answered, and the reply is readable."""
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
        """The latest analyses, refusals included."""
        if not self.latest:
            raise CannotRun("This step needs a request before it.")
        for analysis in self.latest:
            self.focus = analysis
            yield self.arrived(analysis)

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
