"""Whether a run is accepted, why not, and what it does not cover."""

from collections import Counter
from dataclasses import dataclass

from llmaccept.quantities import counted
from llmaccept.verdict.causes import Cause, group_causes
from llmaccept.verdict.changes import Changes, Trend, compare_latency, compare_outcomes
from llmaccept.verdict.clients import ClientVerdict, Standing, broken_clients, client_lines, client_verdicts, names_of
from llmaccept.verdict.coverage import Uncovered, listed, uncovered
from llmaccept.verdict.history import Night
from llmaccept.verdict.policy import Blockers, blockers
from llmaccept.verdict.results import OUTCOMES, Run

_MOST_IN_HEADLINE, _MOST_IN_LINE = 3, 30


@dataclass
class Verdict:
    """A run held against its history and the policy, with the sentences that reports share."""

    run: Run
    causes: list[Cause]
    changes: Changes
    trends: list[Trend]
    uncovered: list[Uncovered]
    blockers: Blockers
    clients: list[ClientVerdict]

    @property
    def run_reasons(self) -> list[str]:
        return self.blockers.run_reasons

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(result.outcome for result in self.run.results)
        return {outcome: counts[outcome] for outcome in OUTCOMES if counts[outcome]}

    @property
    def judged(self) -> int:
        return sum(result.judged for result in self.run.results)

    @property
    def reasons(self) -> list[str]:
        blocking = len(self.blockers.results)
        causes = sum(cause.weight in ("error", "failure") for cause in self.causes)
        failed = [f"{counted(blocking, 'scenario')} did not pass, for {counted(causes, 'cause')}."] if blocking else []
        return self.run_reasons + failed

    @property
    def accepted(self) -> bool:
        return not self.reasons

    @property
    def slowdowns(self) -> list[Trend]:
        return _worst_first([trend for trend in self.trends if trend.slower])

    @property
    def headline(self) -> str:
        run = self.run
        if not run.finished and not run.results:
            return "Not accepted: incomplete"
        model = f" ({run.model})" if run.model else ""
        if not self.accepted:
            return f"Not accepted: {run.target}{model}"
        broken = _at_most(names_of(broken_clients(self.clients), self.clients, versions=False), _MOST_IN_HEADLINE)
        limits = {
            "but not for": broken,
            "and without" if broken else "without": self._name_uncovered(_MOST_IN_HEADLINE),
        }
        but = "".join(f", {opening} {listed(names, 'or')}" for opening, names in limits.items() if names)
        return f"Accepted{but}: {run.target}{model}"

    @property
    def client_lines(self) -> list[tuple[Standing, str]]:
        return client_lines(self.clients)

    @property
    def not_covered(self) -> str:
        """Empty if the headline says it all."""
        if len(self.uncovered) <= (_MOST_IN_HEADLINE if self.accepted else 0):
            return ""
        return f"Not covered: {'; '.join(self._name_uncovered(_MOST_IN_LINE))}."

    def _name_uncovered(self, most: int) -> list[str]:
        return _at_most(list(map(str, self.uncovered)), most)

    @property
    def scope(self) -> str:
        run = self.run
        shard = f"shard {', '.join(map(str, run.shards))} of {run.shard_count}" if run.missing_shards else ""
        part = "; ".join(filter(None, [run.selection, shard, "incomplete" if run.cut_short else ""]))
        counts = ", ".join(f"{count:,} {outcome}" for outcome, count in self.counts.items())
        judged = f"{self.judged:,} of {counted(max(run.planned, len(run.results)), 'scenario')} judged"
        return f"{judged}{f' ({counts})' if counts else ''}.{f' A partial run: {part}.' if part else ''}"

    @property
    def requests(self) -> int:
        return self.run.probe_requests + sum(result.requests for result in self.run.results)

    @property
    def tokens(self) -> int:
        return self.run.probe_tokens + sum(result.tokens for result in self.run.results)

    @property
    def spent(self) -> str:
        waits = sum(result.waits for result in self.run.results)
        waited = f" Waited {counted(waits, 'time')} as the server asked." if waits else ""
        amounts = f"{counted(self.requests, 'request')} and {counted(self.tokens, 'token')}"
        adapted = sorted({f"{name} on {result.api}" for result in self.run.results for name in result.adaptations})
        reworded = f" The server demanded {listed(adapted, 'and')}." if adapted else ""
        return f"{amounts} in {self.run.seconds:,.0f} s.{waited}{reworded}"

    @property
    def exit_status(self) -> int:
        return 0 if self.accepted else 2 if self.run.write_error or (self.run.error and not self.judged) else 1


def _at_most(names: list[str], most: int) -> list[str]:
    return [*names[:most], f"{len(names) - most:,} more"] if len(names) > most else names


def _worst_first(trends: list[Trend]) -> list[Trend]:
    return sorted(trends, key=lambda trend: (not trend.slower, -(trend.ratio or 0)))


def run_verdict(run: Run, nights: list[Night]) -> Verdict:
    trends = compare_latency(run, nights)
    clients = client_verdicts(run)
    found = blockers(run, nights, _worst_first(trends), clients)
    return Verdict(run, group_causes(run), compare_outcomes(run, nights), trends, uncovered(run), found, clients)
