"""Outcomes that may be the doing of the run's own haste, and so do not count."""

import time
from contextlib import suppress
from http import HTTPStatus

from llmaccept.suite.runner.scenario_result import Shown
from llmaccept.targets.ceiling import CeilingReached
from llmaccept.targets.probe_http import call
from llmaccept.targets.probes import simplest_prompt
from llmaccept.targets.server import Server
from llmaccept.verdict.results import Result
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.apis import APIS

_QUOTA_SECONDS, _LONGEST_PAUSE = 65.0, 16.0


def is_throttled(analysis: Analysis | None) -> bool:
    return analysis is not None and analysis.status == HTTPStatus.TOO_MANY_REQUESTS


def _fails_only_by_throttling(shown: list[Shown]) -> bool:
    telling = [analysis for finding, analysis in shown if finding.step or finding.level == "must"]
    return bool(telling) and all(map(is_throttled, telling))


def wants_quiet(result: Result, shown: list[Shown]) -> bool:
    """For a case in company. Any other failure stands."""
    return result.outcome == "inconclusive" or _fails_only_by_throttling(shown)


class Quota:
    """A limit on requests a minute, which a run that overlaps may have used up for the cases that run alone."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._comes_back = True
        self._repeated: set[int] = set()  # positions

    def wants_repeat(self, result: Result, shown: list[Shown]) -> bool:
        """Once for each case. If the next request is answered at once, the case's own crowd met the limit."""
        if result.position in self._repeated or not _fails_only_by_throttling(shown):
            return False
        self._repeated.add(result.position)
        return self.wait()

    def wait(self) -> bool:
        """Returns whether it was used up, and is back."""
        server, end, pause = self._server, time.monotonic() + _QUOTA_SECONDS, 0.0
        request = server.generation(APIS[server.apis[0]], simplest_prompt(server))
        with suppress(CeilingReached):
            while self._comes_back:
                if not is_throttled(call(server, request, waits=False)):
                    return pause > 0
                self._comes_back = time.monotonic() < end
                time.sleep((pause := min(_LONGEST_PAUSE, 2 * pause or 1.0)) * self._comes_back)
        return False


def count_as_spent(discarded: Result, server: Server) -> None:
    server.probe_requests += discarded.requests
    server.probe_tokens += discarded.tokens
