"""Findings grouped by cause, so that one that fails forty scenarios is one entry."""

from copy import copy
from dataclasses import dataclass, field

from llmaccept.verdict.results import Result, Run, ScenarioFinding, Weight
from llmaccept.wire.rules import RULES

_ORDER: tuple[Weight, ...] = ("error", "failure", "warning", "known")


@dataclass
class Cause:
    """The findings of one rule, or the failures of one scenario, across a run."""

    weight: Weight
    title: str
    harm: str = ""
    rule: str = ""
    excuses: list[str] = field(default_factory=list)  # the reasons of the known failures that cover it
    examples: dict[str, tuple[Result, ScenarioFinding]] = field(default_factory=dict)  # one for each field
    hits: dict[str, Result] = field(default_factory=dict)

    @property
    def apis(self) -> list[str]:
        return list(dict.fromkeys(result.api for result in self.hits.values()))


def cause_name(result: Result, finding: ScenarioFinding) -> str:
    return RULES[finding.rule].promise.rstrip(".") if finding.rule in RULES else result.outline or result.name


def group_causes(run: Run) -> list[Cause]:
    causes: dict[tuple[Weight, str], Cause] = {}
    for result in run.results:
        if result.outcome == "error":
            cause = causes.setdefault(("error", result.reason), Cause("error", result.reason))
            cause.hits[result.key] = result
        for finding in result.findings:
            weight, title = finding.weight(run.strict), cause_name(result, finding)
            if (weight, title) not in causes:
                harm = RULES[finding.rule].harm if finding.rule in RULES else result.purpose
                causes[weight, title] = Cause(weight, title, harm, finding.rule)
            cause = causes[weight, title]
            cause.hits[result.key] = result
            cause.excuses = list(dict.fromkeys([*cause.excuses, *(run.known[index].reason for index in finding.known)]))
            _, example = cause.examples.setdefault(finding.field.removeprefix("response."), (result, copy(finding)))
            # Each scenario concerns only some clients, and the example speaks for all of them.
            example.breaks = list(dict.fromkeys([*example.breaks, *finding.breaks]))
            degraded = dict.fromkeys([*example.degrades, *finding.degrades])
            example.degrades = [id for id in degraded if id not in example.breaks]
    return sorted(causes.values(), key=lambda cause: (_ORDER.index(cause.weight), -len(cause.hits)))


def by_scenario(keys: list[str]) -> dict[str, list[str]]:
    """Case keys, as scenarios with the APIs and modes of each."""
    grouped: dict[str, list[str]] = {}
    for key in keys:
        scenario, _, place = key.rpartition(" [")
        grouped.setdefault(scenario, []).append(place.rstrip("]").replace(",", ""))
    return grouped
