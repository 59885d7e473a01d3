"""The counts and figures of many exchanges."""

from collections import Counter

from llmaccept.load.distribution import Distribution
from llmaccept.load.figures import FIGURES, GATEWAY_FIGURES, gap_intervals, intervals
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.timing import Timing

_MAX_CAUSES = 50
_COUNTS = ("requests", "errors", "client_errors", "input_tokens", "output_tokens", "token_mismatches")


class Tally:
    """Only requests without an error count in the figures."""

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
        names = [name for name in FIGURES if name not in GATEWAY_FIGURES]
        self.figures = {name: Distribution() for name in names}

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

    def merge(self, other: "Tally") -> None:
        for name in _COUNTS:
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.token_methods += other.token_methods
        self.causes += other.causes
        self.examples = other.examples | self.examples
        self.warnings += other.warnings
        self.clock = self.clock or other.clock
        for name, distribution in self.figures.items():
            distribution.merge(other.figures[name])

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
                distribution.add(value, moved.get(name))

    def _add_gaps(self, distribution: Distribution, timing: Timing) -> None:
        gaps = [(gap + 5000) // 10_000 / 100 for gap in timing.gaps_ns]  # to 0.01 ms, so that many are equal
        unsure = gap_intervals(timing)
        for place in reversed(unsure):
            distribution.add(gaps.pop(place), unsure[place])
        distribution.add_all(gaps)
