"""Whether a run is accepted, and why not."""

from collections import Counter
from dataclasses import dataclass

from llmaccept.quantities import counted
from llmaccept.verdict.causes import Cause, group_causes
from llmaccept.verdict.changes import Changes, Trend, compare_latency, compare_outcomes
from llmaccept.verdict.history import Night
from llmaccept.verdict.known import covers
from llmaccept.verdict.results import OUTCOMES, Run
from llmaccept.wire.prompt import CAPABILITIES


@dataclass
class Verdict:
    run: Run
    causes: list[Cause]
    changes: Changes
    trends: list[Trend]
    nights: list[Night]
    objections: list[str]  # what stands against the run as a whole, beside its scenarios

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(result.outcome for result in self.run.results)
        return {outcome: counts[outcome] for outcome in OUTCOMES if counts[outcome]}

    @property
    def judged(self) -> int:
        return sum(result.judged for result in self.run.results)

    @property
    def reasons(self) -> list[str]:
        blocking = sum(result.blocks(self.run.strict) for result in self.run.results)
        causes = sum(cause.weight in ("error", "failure") for cause in self.causes)
        failed = [f"{counted(blocking, 'scenario')} did not pass, for {counted(causes, 'cause')}."] if blocking else []
        return self.objections + failed

    @property
    def accepted(self) -> bool:
        return not self.reasons

    @property
    def slowdowns(self) -> list[Trend]:
        return sorted((trend for trend in self.trends if trend.slower), key=lambda trend: -(trend.ratio or 0))

    @property
    def headline(self) -> str:
        run = self.run
        if not run.finished and not run.results:
            return "Not accepted: incomplete"
        model = f" ({run.model})" if run.model else ""
        return f"{'Accepted' if self.accepted else 'Not accepted'}: {run.target}{model}"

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
        waited = f" Waited {counted(waits, 'time')} as Retry-After asked." if waits else ""
        amounts = f"{counted(self.requests, 'request')} and {counted(self.tokens, 'token')}"
        return f"{amounts} in {self.run.seconds:,.0f} s.{waited}"

    @property
    def exit_status(self) -> int:
        return 0 if self.accepted else 2 if self.run.write_error or (self.run.error and not self.judged) else 1


def describe_slowdown(trend: Trend) -> str:
    return (
        f"The {trend.title} is {trend.ratio:.1f} times the usual: {trend.stat.p50:,.1f} ms against "
        f"{trend.usual:,.1f} ms ({trend.result.name}, {trend.result.api})."
    )


def judge(run: Run, nights: list[Night]) -> Verdict:
    changes = compare_outcomes(run, nights)
    verdict = Verdict(run, group_causes(run), changes, compare_latency(run, nights), nights, [])
    objections = verdict.objections
    objections += dict.fromkeys(filter(None, [run.error, run.write_error]))
    if not run.finished:
        objections.append("The run is incomplete: it is still going, or it was killed.")
    if run.interrupted:
        objections.append("The run was interrupted, so it is incomplete.")
    if run.merged and run.missing_shards:
        objections.append(f"Shard {', '.join(map(str, run.missing_shards))} of {run.shard_count} is missing.")
    if not verdict.judged and not objections:
        objections.append("No scenario was judged.")
    if run.whole and verdict.judged:
        objections += [*_gaps(run, changes.since), *_stale_entries(run, changes.since)]
    if run.block_on_slowdown and verdict.slowdowns:
        objections.append(describe_slowdown(verdict.slowdowns[0]))
    return verdict


def _gaps(run: Run, last: Night | None) -> list[str]:
    gone = [api for api in (last.apis if last and not run.apis_declared else ()) if api not in run.apis]
    gaps = [f"The {api} API was there last time, and is missing now." for api in gone]
    if not run.suite:  # only the catalogue promises to try everything
        judged = [result for result in run.results if result.judged]
        apis, used = {result.api for result in judged}, {name for result in judged for name in result.capabilities}
        gaps += [f"No scenario was judged on the {api} API." for api in run.apis if api not in apis]
        unjudged = [CAPABILITIES.get(name, name) for name in run.capabilities if name not in used]
        gaps += [f"The target declares {what}, but no scenario could judge that." for what in unjudged]
    return gaps


def _stale_entries(run: Run, last: Night | None) -> list[str]:
    showing = {index for result in run.results for problem in result.problems for index in problem.known}
    stale = []
    for index, entry in enumerate(run.known):
        if index in showing or entry.sometimes:
            continue
        covered = [result for result in run.results if covers(entry, result)]
        if showed := last and last.excused.get(entry.title):
            covered = [result for result in covered if result.key in showed] or covered
        elif run.suite and not entry.scenario:
            continue  # these features may never have shown it
        # A scenario that failed for another cause may have stopped before this one.
        cleared = [result for result in covered if result.judged and not any(p.step for p in result.problems)]
        if cleared and not (showed and len(cleared) < len(covered)):
            stale.append(f"The known failure {entry.title} no longer shows: remove this entry.")
    return stale
