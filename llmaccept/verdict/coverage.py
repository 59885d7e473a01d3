"""What a run does not cover, and what its server was seen to have."""

from typing import NamedTuple

from llmaccept.targets.gaps import API_ITSELF, KEY_HEADER, SUBJECTS, Gap
from llmaccept.verdict.evidence import shortfalls
from llmaccept.verdict.exercises import CHOSEN_CALLS, EXERCISES, FORCED_CALLS
from llmaccept.verdict.results import Result, Run
from llmaccept.wire import rules


class Uncovered(NamedTuple):
    """Something that the run could not judge, and where."""

    subject: str
    why: str
    apis: list[str]
    everywhere: bool  # no API of the server covers it

    @property
    def what(self) -> str:
        if self.subject == API_ITSELF:
            return f"the {listed(self.apis, 'or')} API"
        title = EXERCISES[self.subject].title if self.subject in EXERCISES else SUBJECTS.get(self.subject, self.subject)
        return title + ("" if self.everywhere else f" on {', '.join(self.apis)}")

    def __str__(self) -> str:
        return f"{self.what} ({self.why})"


def listed(items: list[str], conjunction: str) -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def gaps(run: Run) -> dict[tuple[str, str], Gap]:
    """By API and subject."""
    found = [(each.api, each.gap) for each in run.results] + [(each.api, each.gap) for each in run.probes]
    return {(api, gap.subject): gap for api, gap in found if gap and gap.cause != "not applicable"}


def served(run: Run) -> set[tuple[str, str]]:
    """The APIs and capabilities with which the server took a scenario's requests."""
    return {(result.api, name) for result in run.results if _was_served(result) for name in result.capabilities}


def _was_served(result: Result) -> bool:
    refused = any(finding.rule == rules.REQUEST_REFUSED.id for finding in result.findings)
    return result.requests > 0 and result.outcome not in ("skipped", "error") and not refused


def seen_to_work(run: Run) -> set[str]:
    """A call is evidence for the settings about tools, even if the model did not set the rest of the stage."""
    telling = [r for r in run.results if r.judged or r.exercised.get(FORCED_CALLS) or r.exercised.get(CHOSEN_CALLS)]
    return {name for result in telling for name in result.capabilities}


def uncovered(run: Run) -> list[Uncovered]:
    """The user's own scenarios come first, then what is lacking altogether."""
    places: dict[tuple[str, str], list[str]] = {}
    lacking, working = gaps(run), seen_to_work(run)
    for (api, subject), gap in lacking.items():
        places.setdefault((subject, gap.cause), []).append(api)
    had = served(run)
    for api, name in sorted(had):
        if name not in working:
            places.setdefault((name, "inconclusive"), []).append(api)
    for api, name in dict.fromkeys((each.results[0].api, each.exercise) for each in shortfalls(run) if each.exercise):
        places.setdefault((name, "none seen"), []).append(api)
    tried = {(result.api, name) for result in run.results for name in result.exercised}
    needs = [*lacking, *had, *tried, *((api, KEY_HEADER) for api in run.apis)]
    found = [
        Uncovered(subject, why, apis, all(api in apis for api, name in needs if name == subject))
        for (subject, why), apis in places.items()
    ]
    found = sorted(found, key=lambda each: (each.why == "declared absent", not each.everywhere))
    return _open_requirements(run) + found


def _open_requirements(run: Run) -> list[Uncovered]:
    places: dict[tuple[str, str], list[str]] = {}
    for result in (each for each in run.results if each.required):
        if result.outcome == "inconclusive":
            places.setdefault((f'"{result.name}"', "inconclusive"), []).append(result.api)
        elif result.outcome == "known" and result.stopped_early:
            places.setdefault((f'the rest of "{result.name}"', "a known failure stops it"), []).append(result.api)
    return [Uncovered(subject, why, list(dict.fromkeys(apis)), False) for (subject, why), apis in places.items()]
