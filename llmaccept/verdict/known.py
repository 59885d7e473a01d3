"""Known failures: which causes they excuse, and the entries for today's."""

from collections import defaultdict

import msgspec

from llmaccept.target.file import Known
from llmaccept.verdict.results import Problem, Result, Run
from llmaccept.wire.rules import RULES

# A broken reply or an open server is never the lesser fault for which a scenario was excused.
_ONLY_BY_NAME = {"key.ignored", *(rule.id for rule in RULES.values() if rule.spoils)}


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


def excuses(entry: Known, result: Result, problem: Problem) -> bool:
    """An entry without a rule excuses its scenario's failed step, and no finding beside that."""
    if entry.rule:
        return entry.rule == problem.rule and entry.field in (None, problem.field) and covers(entry, result)
    return bool(problem.step) and problem.rule not in _ONLY_BY_NAME and covers(entry, result)


def entries_for(run: Run, reason: str) -> list[Known]:
    """The narrowest entries that excuse every failure of a run."""
    places: dict[tuple[str, str, str], set[tuple[str, str]]] = defaultdict(set)
    for result in run.results:
        for problem in result.problems if result.blocks(run.strict) and result.outcome != "error" else ():
            if not problem.known and (problem.level == "must" or run.strict):
                # A refusal or a difference can have many causes, so those are tied to their scenario.
                general = problem.rule not in ("", "request.refused", "stream.differs")
                scenario = "" if general else result.outline or result.name
                places[problem.rule, problem.field, scenario].add((result.api, result.mode))
    entries = []
    for (rule, field, scenario), hits in sorted(places.items()):
        by_mode = defaultdict(list)
        for api in sorted({api for api, _ in hits}):
            modes = {mode for hit, mode in hits if hit == api}
            by_mode[modes.pop() if len(modes) == 1 else None].append(api)
        for mode, apis in by_mode.items():
            fields = {"rule": rule or None, "field": field or None, "scenario": scenario or None, "mode": mode}
            entries.append(msgspec.convert({**fields, "api": apis, "reason": reason}, Known))
    return entries
