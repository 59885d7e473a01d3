"""The requests of one shrinking: each candidate is sent at most once, within a bound, and the smallest is kept."""

from collections.abc import Callable

from llmaccept.incidents.pieces import walk
from llmaccept.incidents.symptom import Symptom, symptom_of, words_of
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.error_format import BUSY_STATUSES
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.shape import json_text


class Stopped(Exception):
    """The search cannot go on, for this reason."""


class Trials:
    """A request is a dictionary of its "headers", "query" and "body". One that `request_of` makes is for `send`."""

    def __init__(
        self,
        api: Api,
        request_of: Callable[[Json], Request],
        send: Callable[[Request], Analysis],
        tries: int,
        most: int,
    ) -> None:
        self.sent = 0
        self.smallest: tuple[Json, Analysis] | None = None
        self.symptom: Symptom | None = None
        self._api = api
        self._request_of = request_of
        self._send = send
        self._tries = tries
        self._most = most
        self._errors: set[str] = set()
        self._outcomes: dict[int, bool] = {}

    def begin(self, whole: Json) -> Analysis:
        """Sends the request as it is, until it fails."""
        for _ in range(min(self._tries, self._most)):
            analysis = self._sent(whole)
            if symptom := symptom_of(analysis):
                self.symptom, self.smallest, self._errors = symptom, (whole, analysis), self._errors_in(whole)
                self._outcomes[hash(json_text(whole))] = True
                break
        return analysis

    def fails(self, whole: Json) -> bool:
        """One that a vendor would refuse for a new reason is not sent, since it could fail alike by chance."""
        if (key := hash(json_text(whole))) not in self._outcomes:
            is_valid = self._errors_in(whole) <= self._errors
            self._outcomes[key] = is_valid and any(self._shows(whole) for _ in range(self._tries))
        return self._outcomes[key]

    def _shows(self, whole: Json) -> bool:
        echoed = {word for _, value in walk(whole) if isinstance(value, str) for word in words_of(value)}
        for _ in range(2):
            analysis = self._sent(whole)
            if self.symptom and self.smallest and self.symptom.shows_in(analysis, echoed):
                self.smallest = min(self.smallest, (whole, analysis), key=lambda pair: len(json_text(pair[0])))
                return True
            if not is_turned_away(analysis):
                return False
        raise Stopped(f"the server no longer looks at requests ({analysis.error})")

    def _sent(self, whole: Json) -> Analysis:
        if self.sent >= self._most:
            raise Stopped(f"it has sent its {self._most:,} requests")
        self.sent += 1
        return self._send(self._request_of(whole))

    def _errors_in(self, whole: Json) -> set[str]:
        errors = Findings()
        prompt = self._api.decode_request(self._request_of(whole), errors)
        offered = {name for space, tool in prompt.offered_tools() for name in (space, tool.name)}
        called = {name for turn in prompt.turns for call in turn.calls for name in (call.id, call.name)}
        answered = {each.call_id or each.name for turn in prompt.turns for each in turn.results}
        others = {
            "a tool choice without its tools": prompt.tool_choice
            and not (offered and offered >= set(prompt.tool_names)),
            "no opening question": next((turn.role for turn in prompt.turns if not turn.is_system), "") != "user",
            "broken arguments": any(call.input is None for turn in prompt.turns for call in turn.calls),
            "a result without its call": not answered <= called,
            "a call without its result": any(
                not {c.id, c.name} & answered for turn in prompt.turns for c in turn.calls
            ),
            "options without a stream": not prompt.stream and whole["body"].keys() & set(self._api.stream_fields),
        }
        return {error.field for error in errors.settled()} | {name for name, holds in others.items() if holds}


def is_turned_away(analysis: Analysis) -> bool:
    """Such an answer says nothing about the request."""
    return analysis.status in BUSY_STATUSES or analysis.exchange.ending in ("unreachable", "exhausted")
