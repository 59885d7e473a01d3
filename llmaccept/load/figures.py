"""The figures of many exchanges, kept as counts so that memory does not grow with the run."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from llmaccept.wire.analyze import Analysis
from llmaccept.wire.timing import MS, Timing


class Figure(NamedTuple):
    title: str
    unit: str = "ms"


FIGURES = {
    "ttft_ms": Figure("time to first token"),
    "tpot_ms": Figure("time per token"),
    "gap_ms": Figure("gap between tokens"),
    "longest_gap_ms": Figure("longest gap"),
    "total_ms": Figure("total time"),
    "tokens_per_second": Figure("tokens per second", "tokens/s"),
    "connect_ms": Figure("time to connect"),
    "headers_ms": Figure("time to headers"),
    "first_text_ms": Figure("time to first visible text"),
    "last_token_ms": Figure("time to last token"),
}
_MAX_CAUSES = 50
_ENDLESS_SPEED = 1e9  # tokens a second, for those that may all have come at once
Interval = tuple[float, float]


class Distribution:
    def __init__(self, step: float = 0.001) -> None:
        self.step = step
        self.counts: Counter[int] = Counter()
        self.size = 0
        # What to add to the counts to move every doubtful value to its lowest reading, and to its highest.
        self._moves: tuple[Counter[int], Counter[int]] = (Counter(), Counter())

    def add(self, value: float) -> None:
        self.counts[round(value / self.step)] += 1
        self.size += 1

    def add_doubt(self, value: float, interval: Interval) -> None:
        """For a value that has been added."""
        for moves, bound in zip(self._moves, interval, strict=True):
            moves[round(value / self.step)] -= 1
            moves[round(max(0.0, bound) / self.step)] += 1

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
        low, high = (self.at_ranks([self._rank(percent)], moves and self.counts + moves)[0] for moves in self._moves)
        return low, high

    def uncertain(self, percent: float) -> bool:
        """Whether the client's lag may have moved the percentile by more than 5% and 1 ms."""
        low, high = self.bounds(percent)
        return high - low > max(1.0, 0.05 * high)

    def _rank(self, percent: float) -> int:
        return math.ceil(round(self.size * percent / 100, 9))


def intervals(timing: Timing) -> dict[str, Interval]:
    """The lowest and highest reading of each figure of one exchange that the client's lag may have moved."""
    times, earliest = timing.token_times_ns, timing.earliest_ns
    first, last = ((times[at] - earliest[at]) / MS for at in (0, -1)) if earliest else (0.0, 0.0)
    late = {
        "connect_ms": 0.0,
        "headers_ms": timing.headers_doubt_ms,
        "ttft_ms": first,
        "first_text_ms": timing.first_text_doubt_ms,
        "last_token_ms": last,
        "total_ms": timing.end_doubt_ms,
    }
    found = {
        name: (value - doubt - timing.start_doubt_ms, value)
        for name, doubt in late.items()
        if (doubt or timing.start_doubt_ms) and (value := getattr(timing, name)) is not None
    }
    if earliest and timing.gaps_ns:
        least, most = zip(*_gap_intervals(timing), strict=True)
        found["longest_gap_ms"] = found["gap_ms"] = (max(least), max(most))
    if timing.tpot_ms is not None and (first or last):
        low, high = max(0.0, timing.tpot_ms - last / timing.token_steps), timing.tpot_ms + first / timing.token_steps
        found["tpot_ms"] = (low, high)
        found["tokens_per_second"] = (1000 / high if high else _ENDLESS_SPEED, 1000 / low if low else _ENDLESS_SPEED)
    elif not times and timing.tokens_per_second and "total_ms" in found:
        shortest = found["total_ms"][0]
        fastest = 1000 * timing.tokens / shortest if shortest > 0 else _ENDLESS_SPEED
        found["tokens_per_second"] = (timing.tokens_per_second, fastest)
    return found


def _gap_intervals(timing: Timing) -> list[Interval]:
    events = zip(timing.earliest_ns, timing.token_times_ns, strict=True)
    return [
        (max(0, b_low - a_high) / MS, (b_high - a_low) / MS) for (a_low, a_high), (b_low, b_high) in pairwise(events)
    ]


def has_no_token(analysis: Analysis) -> bool:
    if analysis.prompt.stream:
        return analysis.timing.ttft_ms is None
    if analysis.action != "generate":
        return not analysis.timing.tokens
    return not any(each.text or each.reasoning or each.calls or each.refusal for each in analysis.reply.choices)


def is_filtered(analysis: Analysis) -> bool:
    """As when a guardrail cannot keep up, and turns requests away with status 200."""
    return analysis.reply.first.finish == "filter"


def timing_error(analysis: Analysis) -> str | None:
    """Why a timed request does not count. A fast wrong answer is an error, and so is none."""
    if is_filtered(analysis) and not analysis.error:
        return "a filter ended the reply"
    return analysis.error or ("the reply holds no token" if has_no_token(analysis) else None)


class Tally:
    def __init__(self) -> None:
        self.requests = 0
        self.errors = 0
        self.client_errors = 0  # requests that the client could not even send
        self.input_tokens = 0
        self.output_tokens = 0
        self.token_mismatches = 0
        self.token_methods: Counter[str] = Counter()
        self.causes: Counter[str] = Counter()
        self.examples: dict[str, str] = {}
        self.warnings: Counter[str] = Counter()
        self.clock = ""
        self.figures = {name: Distribution(0.01 if name == "gap_ms" else 0.001) for name in FIGURES}

    def add(self, analysis: Analysis, error: str | None) -> None:
        self.requests += 1
        self.warnings.update({finding.rule for finding in analysis.findings if finding.level == "should"})
        if analysis.exchange.ending == "exhausted":
            self.client_errors += 1
        elif error:
            self.errors += 1
            cause = error.partition(":")[0]
            if cause in self.causes or len(self.causes) < _MAX_CAUSES:
                self.causes[cause] += 1
                self.examples.setdefault(cause, error)
        else:
            self.input_tokens += max(0, analysis.reply.usage.input) if analysis.reply.usage else 0
            self._add_timing(analysis.timing)

    def _add_timing(self, timing: Timing) -> None:
        self.clock = timing.clock
        self.output_tokens += timing.tokens
        self.token_methods[timing.token_method] += 1
        self.token_mismatches += timing.token_mismatch
        moved = intervals(timing)
        for name, distribution in self.figures.items():
            if name == "gap_ms":
                self._add_gaps(distribution, timing)
            elif (value := getattr(timing, name)) is not None or name in moved:
                value = moved[name][0] if value is None else value  # tokens that all merged still had some speed
                distribution.add(value)
                if name in moved:
                    distribution.add_doubt(value, moved[name])

    def _add_gaps(self, distribution: Distribution, timing: Timing) -> None:
        steps = [(gap + 5000) // 10_000 for gap in timing.gaps_ns]
        distribution.counts.update(steps)
        distribution.size += len(steps)
        for step, (low, high) in zip(steps, _gap_intervals(timing), strict=True) if timing.earliest_ns else ():
            if low != high:
                distribution.add_doubt(step * distribution.step, (low, high))
