"""Earlier nights of one suite on one target."""

import hashlib
import re
from pathlib import Path

from msgspec import Struct

from llmaccept.errors import CannotRun
from llmaccept.targets.gaps import API_ITSELF
from llmaccept.userfiles import read_json
from llmaccept.verdict.clients import client_verdicts
from llmaccept.verdict.coverage import gaps, served
from llmaccept.verdict.exercises import CHOSEN_CALLS
from llmaccept.verdict.results import Result, Run

FORMAT = 1
MAX_NIGHTS = 1000
_DETAILED_NIGHTS = 3  # older nights keep their figures, but not each scenario's outcome


class Night(Struct, omit_defaults=True):
    """What is kept of one run."""

    id: str
    started: float
    accepted: bool
    apis: list[str] = []
    latency: dict[str, tuple[float, float]] = {}  # p50 and p95, by series
    intervals: dict[str, tuple[float, float]] = {}  # where a p50 lies, if the client's lag may have moved it
    has: dict[str, list[str]] = {}  # by API: what it had on this night or an earlier one, and the target still expects
    clients: list[str] = []  # each with an API on which it works, or did and has not been accepted as broken since
    outcomes: dict[str, list[str]] = {}  # by case: its outcome, then its causes
    excused: dict[str, list[str]] = {}  # by known failure: the cases that showed it

    def worst_p50(self, series: str) -> float:
        return self.intervals[series][1] if series in self.intervals else self.latency[series][0]


class History(Struct):
    """The stored file, oldest night first."""

    format: int = FORMAT
    nights: list[Night] = []

    def __post_init__(self) -> None:
        if self.format > FORMAT:
            raise ValueError(f"format {self.format} needs a later llmaccept")

    def before(self, run: Run) -> list[Night]:
        return [night for night in self.nights if night.id != run.id and night.started <= run.started]


def history_path(folder: Path, run: Run) -> Path:
    digest = hashlib.sha256(f"{run.target}\n{run.suite}".encode()).hexdigest()[:8]
    return folder / f"{re.sub(r'[^a-z0-9]+', '-', run.target.lower())[:40].strip('-')}-{digest}.json"


def load_history(path: Path) -> History:
    try:
        return read_json(path, History) if path.exists() else History()
    except CannotRun as error:
        raise CannotRun(f"The history cannot be read. Repair it or move it away. {error}") from None


def series_name(result: Result, figure: str) -> str:
    return f"{result.key} {figure}"


def outcome_and_causes(result: Result, strict: bool) -> list[str]:
    outcome = "failed" if strict and result.outcome == "warning" else result.outcome
    return [outcome, *sorted({f"{finding.rule} {finding.field}" for finding in result.failures(strict)})]


def last_full_night(nights: list[Night]) -> Night | None:
    return next((night for night in reversed(nights) if night.outcomes), None)


def clients_that_worked(nights: list[Night]) -> set[str]:
    last = last_full_night(nights)
    return set(last.clients if last else ())


def expected(run: Run, nights: list[Night]) -> set[tuple[str, str]]:
    """The APIs and subjects that earlier nights had, less those that the target now declares absent."""
    if (last := last_full_night(nights)) is None:
        return set()
    had = {(api, subject) for api, subjects in last.has.items() for subject in subjects}
    had |= {(api, API_ITSELF) for api in last.apis}
    if not last.has:  # a night may hold only outcomes, and then a scenario that passed tells what the server had
        passed = {key for key, (outcome, *_) in last.outcomes.items() if outcome in ("passed", "warning")}
        had |= {(each.api, each.gap.subject) for each in run.results if each.gap and each.key in passed}
    absent = {place for place, gap in gaps(run).items() if gap.cause == "declared absent"}
    return {(api, subject) for api, subject in had - absent if api in run.apis or not run.apis_declared}


def with_night(history: History, run: Run, accepted: bool) -> History:
    """A run that is there already takes its own place again."""
    night = Night(run.id, run.started, accepted)
    if run.full:
        night.apis, earlier = run.apis, history.before(run)
        for result in run.results:
            night.outcomes[result.key] = outcome_and_causes(result, run.strict)
            for index in {index for finding in result.findings for index in finding.known}:
                night.excused.setdefault(run.known[index].title, []).append(result.key)
            for figure, stat in result.latency.items() if result.quiet else ():
                night.latency[series_name(result, figure)] = (stat.p50, stat.p95)
                if stat.p50_between:
                    night.intervals[series_name(result, figure)] = stat.p50_between
        chose = {(result.api, CHOSEN_CALLS) for result in run.results if result.exercised.get(CHOSEN_CALLS)}
        for api, subject in sorted(expected(run, earlier) | served(run) | chose):
            if subject != API_ITSELF or api not in run.apis:  # `apis` has the others
                night.has.setdefault(api, []).append(subject)
        worked = clients_that_worked(earlier)
        night.clients = [
            each.key
            for each in client_verdicts(run)
            if each.standing in ("works", "degraded")
            or (each.key in worked and (each.standing == "unjudged" or each.new_causes))
        ]
        # An entry that did not show tonight keeps its cases, or it would be forgotten after one night.
        last = last_full_night(earlier) or night
        night.excused = {e.title: last.excused[e.title] for e in run.known if e.title in last.excused} | night.excused
    nights = sorted([*(n for n in history.nights if n.id != run.id), night], key=lambda n: n.started)[-MAX_NIGHTS:]
    for old in [each for each in nights if each.outcomes][:-_DETAILED_NIGHTS]:
        old.outcomes, old.excused, old.has, old.clients = {}, {}, {}, []
    return History(nights=nights)
