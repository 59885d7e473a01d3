"""The values of one figure, kept as counts so that memory does not grow with the run."""

import math
from collections import Counter
from collections.abc import Iterable

from llmaccept.load.figures import Interval


class Distribution:
    """A histogram that also knows how far the client's lag may have moved each value."""

    def __init__(self, step: float = 0.001) -> None:
        self.step = step
        self.counts: Counter[int] = Counter()
        self.size = 0
        # What to add to the counts to move every uncertain value to the low end of its interval, and to the high end.
        self.moves: tuple[Counter[int], Counter[int]] = (Counter(), Counter())

    def add(self, value: float) -> None:
        self.counts[round(value / self.step)] += 1
        self.size += 1

    def add_uncertainty(self, value: float, interval: Interval) -> None:
        """For a value that has been added."""
        for moves, bound in zip(self.moves, interval, strict=True):
            moves[round(value / self.step)] -= 1
            moves[round(max(0.0, bound) / self.step)] += 1

    def merge(self, other: "Distribution") -> None:
        self.size += other.size
        for own, theirs in zip((self.counts, *self.moves), (other.counts, *other.moves), strict=True):
            own.update(theirs)

    def at_ranks(self, ranks: Iterable[int], counts: Counter[int] | None = None) -> list[float]:
        """The values at rising ranks, counted from 1."""
        counts = counts or self.counts
        values, seen, steps, step = [], 0, iter(sorted(counts)), 0
        for rank in ranks:
            while seen < min(max(rank, 1), self.size):
                step = next(steps)
                seen += counts[step]
            values.append(round(step * self.step, 3))
        return values

    def percentile(self, percent: float) -> float | None:
        """By nearest rank, so that it is a value that was measured."""
        return self.at_ranks([self._rank(percent)])[0] if self.size else None

    def bounds(self, percent: float) -> Interval:
        """Where the percentile would lie had the client never lagged."""
        low, high = (self.at_ranks([self._rank(percent)], moves and self.counts + moves)[0] for moves in self.moves)
        return low, high

    def uncertain(self, percent: float) -> bool:
        """Whether the client's lag may have moved the percentile by more than 5% and 1 ms."""
        low, high = self.bounds(percent)
        return high - low > max(1.0, 0.05 * high)

    def _rank(self, percent: float) -> int:
        return math.ceil(round(self.size * percent / 100, 9))
