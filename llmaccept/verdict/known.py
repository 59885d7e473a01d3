"""Known failures: which causes they excuse, and the entries for today's."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

import msgspec

from llmaccept.targets.file import Known
from llmaccept.verdict.clients import ClientVerdict
from llmaccept.verdict.evidence import Shortfall, shortfalls
from llmaccept.verdict.history import Night, expected
from llmaccept.verdict.results import Result, Run, ScenarioFinding
from llmaccept.wire import rules
from llmaccept.wire.rules import RULES

# A broken reply or an open server is never the lesser failure for which a scenario was excused.
_ONLY_BY_NAME = {rules.KEY_IGNORED.id, *(rule.id for rule in RULES.values() if rule.makes_unreadable)}


def same_name(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


def covers(entry: Known, result: Result) -> bool:
    """Whether the entry speaks of this scenario, on this API and in this mode."""
    return (
        (not entry.api or result.api in entry.api)
        and entry.mode in (None, result.mode)
        and (not entry.feature or same_name(entry.feature, result.feature))
        and (not entry.scenario or any(same_name(entry.scenario, name) for name in (result.name, result.outline)))
    )


def excuses(entry: Known, result: Result, finding: ScenarioFinding) -> bool:
    """An entry without a rule excuses its scenario's failed step, and no finding beside that."""
    if entry.step and not any(same_name(entry.step, step) for step in (finding.step, _without_keyword(finding.step))):
        return False
    if entry.rule:
        return entry.rule == finding.rule and entry.field in (None, finding.field) and covers(entry, result)
    only_by_name = bool(finding.rule) if entry.step else finding.rule in _ONLY_BY_NAME
    return bool(finding.step) and not only_by_name and covers(entry, result)


def accepting(run: Run, shortfall: Shortfall) -> list[int]:
    """The entries that accept it."""
    return [
        index
        for index, entry in enumerate(run.known)
        if entry.rule == shortfall.rule
        and entry.field in (None, shortfall.field)
        and any(covers(entry, result) for result in shortfall.results)
    ]


def unaccepted(run: Run, nights: list[Night]) -> list[Shortfall]:
    had = expected(run, nights)
    return [each for each in shortfalls(run) if each.counts(had) and not accepting(run, each)]


def stale_entries(run: Run, last: Night | None) -> list[Known]:
    """Those whose scenarios were judged, and no longer show the failure."""
    showing = {index for result in run.results for finding in result.findings for index in finding.known}
    showing |= {index for shortfall in shortfalls(run) for index in accepting(run, shortfall)}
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
        cleared = [result for result in covered if result.judged and not any(p.step for p in result.findings)]
        if cleared and not (showed and len(cleared) < len(covered)):
            stale.append(entry)
    return stale


@dataclass(frozen=True, order=True)
class _Scope:
    """An entry, less its APIs and mode."""

    rule: str = ""
    field: str = ""
    feature: str = ""
    scenario: str = ""
    step: str = ""


def entries_for(run: Run, nights: list[Night], reason: str, clients: list[ClientVerdict]) -> list[Known]:
    """The narrowest entries that excuse every failure of a run, and all that breaks these clients."""
    breaking = {id(finding) for client in clients for _, finding in client.new_causes}
    places: dict[_Scope, set[tuple[str, str]]] = defaultdict(set)
    features = Counter(name for name, _ in {(result.name, result.feature) for result in run.results})

    def add(result: Result, scope: _Scope, general: bool) -> None:
        if not general:
            scope = replace(scope, scenario=result.name, feature=result.feature if features[result.name] > 1 else "")
        places[scope].add((result.api, result.mode))

    required = [result for result in run.results if result.required and result.judged]
    judged = Counter((result.api, result.mode) for result in required)
    hit = Counter((each.api, each.mode, p.rule, p.field) for each in required for p in each.findings)
    for result in run.results:
        failures = [*result.failures(run.strict), *(each for each in result.findings if id(each) in breaking)]
        for finding in failures if result.outcome != "error" else ():
            # A refusal or a difference can have many causes. So can a finding in only some of the user's scenarios.
            general = finding.rule not in ("", rules.REQUEST_REFUSED.id, rules.STREAM_DIFFERS.id) and (
                not result.required
                or hit[result.api, result.mode, finding.rule, finding.field] == judged[result.api, result.mode]
            )
            step = "" if finding.rule else _without_keyword(finding.step)
            add(result, _Scope(finding.rule, finding.field, step=step), general)
    for shortfall in unaccepted(run, nights):
        for result in shortfall.results:
            if result.outcome != "error":
                add(result, _Scope(shortfall.rule, shortfall.field), general=bool(shortfall.exercise))
    return [entry for scope, hits in sorted(places.items()) for entry in _entries(scope, hits, reason)]


def _entries(scope: _Scope, hits: set[tuple[str, str]], reason: str) -> Iterator[Known]:
    by_mode = defaultdict(list)
    for api in sorted({api for api, _ in hits}):
        modes = {mode for hit, mode in hits if hit == api}
        by_mode[modes.pop() if len(modes) == 1 else None].append(api)
    fields = {name: value for name, value in asdict(scope).items() if value}
    for mode, apis in by_mode.items():
        yield msgspec.convert({**fields, "api": apis, "mode": mode, "reason": reason}, Known)


def _without_keyword(step: str) -> str:
    return step.partition(" ")[2]
