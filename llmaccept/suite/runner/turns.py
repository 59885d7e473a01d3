"""Which case goes next, among those that may share the server, and how long the run will still take."""

from collections import deque

from llmaccept.suite.runner.matrix import Case
from llmaccept.verdict.results import Result


class Turns:
    """With `by_requests`, `limit` is on the requests in flight, and otherwise on the cases."""

    def __init__(self, cases: list[Case], limit: int, by_requests: bool) -> None:
        self.limit = limit
        self._by_requests = by_requests
        self._waiting = deque(sorted(cases, key=self._width))  # the wide ones last, so that none holds up the others
        self._running: dict[int, tuple[int, int]] = {}  # by position: its width, and the limit when it began

    def __len__(self) -> int:
        return len(self._waiting)

    def take(self) -> Case | None:
        """One that is wider than the limit gets the server to itself."""
        in_flight = sum(width for width, _ in self._running.values())
        if not self._waiting or (in_flight and in_flight + self._width(self._waiting[0]) > self.limit):
            return None
        case = self._waiting.popleft()
        self._running[case.position] = self._width(case), self.limit
        return case

    def finish(self, case: Case, throttled: bool) -> None:
        """A 429 halves the limit, but once for all the cases that had begun under it."""
        _, limit = self._running.pop(case.position)
        if throttled and limit == self.limit:
            self.limit = max(1, limit // 2)

    def share(self, case: Case) -> float:
        """Of the server, while it runs."""
        return min(1.0, self._width(case) / self.limit)

    def _width(self, case: Case) -> int:
        return case.needs.at_once if self._by_requests else 1


class TimeLeft:
    """From the requests that each case sends in a row, and the time that those have taken so far."""

    def __init__(self, shared: list[Case], alone: list[Case], turns: Turns) -> None:
        self._turns = turns
        self._shared, self._alone = ({case.position: case for case in cases} for cases in (shared, alone))
        self._seconds = self._rounds = 0.0

    def note(self, result: Result) -> None:
        if case := self._shared.pop(result.position, None) or self._alone.pop(result.position, None):
            self._seconds += result.seconds
            self._rounds += case.needs.rounds

    def move_to_alone(self, case: Case) -> None:
        self._alone[case.position] = self._shared.pop(case.position)

    def __call__(self) -> float | None:
        rounds = sum(case.needs.rounds * self._turns.share(case) for case in self._shared.values())
        rounds += sum(case.needs.rounds for case in self._alone.values())
        return rounds * self._seconds / self._rounds if self._rounds else None
