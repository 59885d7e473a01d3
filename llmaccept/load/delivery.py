"""Whether the server really got the load that was asked for."""

import heapq
import math
from dataclasses import dataclass, field

from llmaccept.client.transport import Flight
from llmaccept.quantities import counted

LATE_NS = 250_000_000
_MOST_LATE = 0.05  # of the requests
_AT_ONCE_NS = 100_000_000
_LEAST_TOGETHER = 0.9  # of the users


@dataclass
class Delivery:
    """Times are on the monotonic clock, which the processes of one machine share."""

    due: int = 0
    sent: int = 0
    peak: int = 0  # in flight: written, and not yet answered to the end
    exhausted: int = 0  # not sent, for lack of descriptors or ports
    late: int = 0  # or never sent, through the client's own delay
    held: int = 0  # late, or never sent, for the cap on requests in flight
    waited: bool = False  # whether any had to wait for that at all
    cap: int = 0
    users: int = 0  # whose first requests were to go at once
    answered: int = 0
    first_answer: float = math.inf
    last_answer: float = -math.inf
    _opening: tuple[float, float] = (math.inf, -math.inf)  # the first and the last of those writes
    _changes: list[tuple[int, int]] = field(default_factory=list)  # to the number in flight, as a heap
    _in_flight: int = 0

    def add(self, flight: Flight, answered: bool, opening: bool) -> None:
        if flight.written:
            heapq.heappush(self._changes, (flight.written, 1))
            heapq.heappush(self._changes, (max(flight.written + 1, flight.ended), -1))
        if flight.written and opening:
            self._opening = min(self._opening[0], flight.written), max(self._opening[1], flight.written)
        if answered:
            self.answered += 1
            self.first_answer = min(self.first_answer, flight.ended)
            self.last_answer = max(self.last_answer, flight.ended)

    def settle(self, before: float = math.inf) -> None:
        """Once every request that began by then has been added."""
        while self._changes and self._changes[0][0] < before:
            self._in_flight += heapq.heappop(self._changes)[1]
            self.peak = max(self.peak, self._in_flight)

    @property
    def requests_per_second(self) -> float:
        """From the first answer to the last, so that neither the start nor the drain counts."""
        span = self.last_answer - self.first_answer
        return 1e9 * (self.answered - 1) / span if span > 0 else 0.0

    @property
    def shortfall(self) -> str:
        """Empty if the load was delivered."""
        spread = self._opening[1] - self._opening[0]
        of_all = f"of {counted(self.due, 'request')}"
        if self.late > _MOST_LATE * self.due or (self.late and not self.held and self.sent + self.exhausted < self.due):
            return (
                f"the client could not keep up: {self.late:,} {of_all} were unsent, or over {LATE_NS / 1e6:g} ms late"
            )
        if self.held > _MOST_LATE * self.due or (self.held and self.sent < self.due):
            return f"the cap of {self.cap:,} in flight held back {self.held:,} {of_all}, and {self.sent:,} were sent"
        if self.sent < self.due:
            why = "the client ran out of file descriptors or ports" if self.exhausted else "it stopped early"
            return f"only {self.sent:,} {of_all} were sent, since {why}"
        if self.peak < _LEAST_TOGETHER * self.users and spread > _AT_ONCE_NS:
            return (
                f"at most {self.peak:,} of {self.users:,} users were in flight at once, since their first requests took"
                f" {spread / 1e6:,.0f} ms to leave"
            )
        return ""
