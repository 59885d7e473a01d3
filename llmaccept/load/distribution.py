"""The values of one figure, in histograms that merge exactly, and whose memory does not grow with the run."""

import math
from collections import Counter
from collections.abc import Iterable

from ddsketch import DDSketch

from llmaccept.load.figures import Interval

_ACCURACY = 0.0005
_MOST_PENDING = 1024  # so that no flush stalls the client
_MEASURED, _LOW, _HIGH = range(3)


class Distribution:
    """It also knows how far the client's lag may have moved each value."""

    def __init__(self) -> None:
        self.size = 0
        self.histograms = [DDSketch(_ACCURACY) for _ in range(3)]  # as measured, at the least, and at the most
        self.extremes = [(math.inf, -math.inf)] * 3  # which stay exact
        self.pending: Counter[float] = Counter()  # counting equal values first is much faster

    def add(self, value: float, interval: Interval | None = None) -> None:
        if interval is None or interval[0] == interval[1]:
            self.add_all([value])
            return
        self.size += 1
        for which, each in enumerate((value, *interval)):
            self._record(which, {max(0.0, each): 1})

    def add_all(self, values: list[float]) -> None:
        self.size += len(values)
        self.pending.update(values)
        if len(self.pending) > _MOST_PENDING:
            self._flush()

    def merge(self, other: "Distribution") -> None:
        self.size += other.size
        self.pending.update(other.pending)
        for which, histogram in enumerate(other.histograms):
            self.histograms[which].merge(histogram)
            self._widen(which, *other.extremes[which])

    def at_ranks(self, ranks: Iterable[int], which: int = _MEASURED) -> list[float]:
        """Counted from 1."""
        self._flush()
        (least, most), values = self.extremes[which], []
        for rank in ranks:
            value = least if rank <= 1 else most
            if 1 < rank < self.size:
                value = self.histograms[which].get_quantile_value((rank - 0.5) / (self.size - 1)) or 0.0
            values.append(round(min(max(value, least), most), 3))
        return values

    def percentile(self, percent: float) -> float | None:
        """By nearest rank."""
        return self.at_ranks([self._rank(percent)])[0] if self.size else None

    def bounds(self, percent: float) -> Interval:
        """Where the percentile would lie had the client never lagged."""
        low, high = (self.at_ranks([self._rank(percent)], which)[0] for which in (_LOW, _HIGH))
        return low, high

    def uncertain(self, percent: float) -> bool:
        """Whether the client's lag may have moved the percentile by more than 5% and 1 ms."""
        low, high = self.bounds(percent)
        return high - low > max(1.0, 0.05 * high)

    def _rank(self, percent: float) -> int:
        return math.ceil(round(self.size * percent / 100, 9))

    def _flush(self) -> None:
        for which in range(3) if self.pending else ():
            self._record(which, self.pending)
        self.pending.clear()

    def _record(self, which: int, counts: dict[float, int]) -> None:
        for value, count in counts.items():
            self.histograms[which].add(round(value, 3), count)
        self._widen(which, min(counts), max(counts))

    def _widen(self, which: int, low: float, high: float) -> None:
        least, most = self.extremes[which]
        self.extremes[which] = min(least, low), max(most, high)
