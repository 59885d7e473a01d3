"""What differs from earlier nights: outcomes, and latency."""

from dataclasses import dataclass, field
from statistics import median

from llmaccept.load.figures import ALL_FIGURES, CAPACITY, GATEWAY_EACH, GATEWAY_FIRST
from llmaccept.quantities import counted
from llmaccept.verdict.history import Night, last_full_night, outcome_and_causes, series_name
from llmaccept.verdict.results import JUDGED, Result, Run, Stat

_RECENT_NIGHTS, _PLOTTED_NIGHTS = 10, 30
# The figures that are watched, each with the least rise in milliseconds that is more than a scheduler's whim.
FLOORS = {"ttft_ms": 5.0, "tpot_ms": 0.3, "total_ms": 10.0, GATEWAY_FIRST: 5.0, GATEWAY_EACH: 2.0}


@dataclass
class Changes:
    """The cases whose outcome differs from that of the last full night."""

    since: Night | None = None
    newly_failing: list[str] = field(default_factory=list)
    fixed: list[str] = field(default_factory=list)
    no_longer_tested: list[str] = field(default_factory=list)


@dataclass
class Trend:
    """One latency figure of one case, tonight and before."""

    result: Result
    figure: str
    stat: Stat
    earlier: list[tuple[float, float]]
    usual: float | None = None  # the median p50 of recent nights
    slower: bool | None = False  # None if the client's lag leaves that open

    @property
    def title(self) -> str:
        return ALL_FIGURES[self.figure].title

    @property
    def unit(self) -> str:
        return ALL_FIGURES[self.figure].unit

    @property
    def ratio(self) -> float | None:
        return self.stat.p50 / self.usual if self.usual else None

    def describe(self) -> str:
        where, usual = f"({self.result.name}, {self.result.api})", f"{self.usual:,.1f} ms"
        if self.figure == CAPACITY:
            return f"The capacity is {counted(int(self.stat.p50), 'user')}, against the usual {self.usual:,g} {where}."
        if self.slower is None:
            between = " and ".join(f"{analysis:,.1f}" for analysis in self.stat.interval)
            return f"The client lagged, so the {self.title} lies between {between} ms, against {usual} {where}."
        times = f"{self.ratio:.1f} times" if self.ratio else "above"
        return f"The {self.title} is {times} the usual: {self.stat.p50:,.1f} ms against {usual} {where}."


def compare_outcomes(run: Run, nights: list[Night]) -> Changes:
    last = last_full_night(nights)
    changes = Changes(last)
    if last is None:
        return changes
    # A night on which a scenario could not be judged says nothing about it, so the night before that counts.
    last_judged = {key: each for night in nights for key, each in night.outcomes.items() if each[0] in JUDGED}
    tonight = {result.key: result for result in run.results}
    for key, result in tonight.items():
        now, *causes = outcome_and_causes(result, run.strict)
        before = last.outcomes.get(key, [""])[0]
        judged, *old_causes = last_judged.get(key, [""])
        if (now == "error" and before not in ("failed", "error")) or (
            now == "failed" and (judged != "failed" or {*causes} - {*old_causes})
        ):
            changes.newly_failing.append(key)
        elif now in ("passed", "warning") and (before == "error" or judged in ("failed", "known")):
            changes.fixed.append(key)
    for key, (before, *_) in last.outcomes.items():
        gone = tonight[key].outcome in ("skipped", "inconclusive") if key in tonight else run.meant_full
        if gone and (before in JUDGED or (before == "error" and key in last_judged)):
            changes.no_longer_tested.append(key)
    return changes


def compare_latency(run: Run, nights: list[Night]) -> list[Trend]:
    trends = []
    for result in run.results:
        for figure, stat in result.latency.items() if result.quiet else ():
            name = series_name(result, figure)
            measured = [night for night in nights[-3 * _PLOTTED_NIGHTS :] if name in night.latency]
            trend = Trend(result, figure, stat, [night.latency[name] for night in measured[-_PLOTTED_NIGHTS:]])
            if recent := measured[-_RECENT_NIGHTS:]:
                trend.usual = median(night.latency[name][0] for night in recent)
            if recent and figure in FLOORS:
                worst = [night.worst_p50(name) for night in recent]
                surely, perhaps = (_is_slower(analysis, worst, FLOORS[figure]) for analysis in stat.interval)
                trend.slower = surely or (None if perhaps else False)
            elif recent and figure == CAPACITY:  # as each user's share of the server, which rises as a time does
                shares = [1 / max(0.5, night.latency[name][0]) for night in recent]
                trend.slower = _is_slower(1 / max(0.5, stat.p50), shares, 0.0)
            trends.append(trend)
    return trends


def _is_slower(tonight: float, recent: list[float], floor: float) -> bool:
    """Beyond three robust standard deviations, and by a quarter. Too few nights have no spread, so it takes 40%."""
    usual = median(recent)
    deviation = 1.4826 * median(abs(value - usual) for value in recent)
    share = 0.25 if len(recent) >= 5 else 0.4
    # However noisy the nights, half as slow again is reported if none of them was that slow.
    beyond_noise = tonight - usual > 3 * deviation or (tonight >= 1.5 * usual and tonight > 1.1 * max(recent))
    return beyond_noise and tonight - usual > max(share * usual, floor)
