"""Earlier nights of one suite on one target."""

import hashlib
import re
from pathlib import Path

from msgspec import Struct

from llmaccept.errors import CannotRun
from llmaccept.userfiles import read_json
from llmaccept.verdict.results import Result, Run

FORMAT = 1
MAX_NIGHTS = 1000
_DETAILED_NIGHTS = 3  # older nights keep their figures, but not each scenario's outcome


class Night(Struct, omit_defaults=True):
    id: str
    started: float
    accepted: bool
    apis: list[str] = []
    latency: dict[str, tuple[float, float]] = {}  # p50 and p95, by series
    outcomes: dict[str, list[str]] = {}  # by case: its outcome, then its causes
    excused: dict[str, list[str]] = {}  # by known failure: the cases that showed it


class History(Struct):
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
    failing = [problem for problem in result.problems if not problem.known and (problem.level == "must" or strict)]
    outcome = "failed" if strict and result.outcome == "warning" else result.outcome
    return [outcome, *sorted({f"{problem.rule} {problem.field}" for problem in failing})]


def with_night(history: History, run: Run, accepted: bool) -> History:
    """A run that is there already takes its own place again."""
    night = Night(run.id, run.started, accepted)
    if run.whole:
        night.apis = run.apis
        for result in run.results:
            night.outcomes[result.key] = outcome_and_causes(result, run.strict)
            for index in {index for problem in result.problems for index in problem.known}:
                night.excused.setdefault(run.known[index].title, []).append(result.key)
            for figure, stat in result.latency.items() if result.quiet else ():
                if not stat.spoiled:
                    night.latency[series_name(result, figure)] = (stat.p50, stat.p95)
        # An entry that did not show tonight keeps its cases, or it would be forgotten after one night.
        last = next((earlier for earlier in reversed(history.before(run)) if earlier.outcomes), night)
        night.excused = {e.title: last.excused[e.title] for e in run.known if e.title in last.excused} | night.excused
    nights = sorted([*(n for n in history.nights if n.id != run.id), night], key=lambda n: n.started)[-MAX_NIGHTS:]
    for old in [each for each in nights if each.outcomes][:-_DETAILED_NIGHTS]:
        old.outcomes, old.excused = {}, {}
    return History(nights=nights)
