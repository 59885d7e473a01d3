"""What a run should have seen, and did not. Each shortfall has a rule, by which the target can accept it."""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from llmaccept.verdict.exercises import ANSWERS, CHOSEN_CALLS, EXERCISES, FORCED_CALLS
from llmaccept.verdict.results import Result, Run
from llmaccept.wire import rules

_ENOUGH_TRIES = 3  # one scenario may well get nothing from a weak model


class Shortfall(NamedTuple):
    """One piece of evidence that a run lacks."""

    rule: str
    place: str  # in words
    results: list[Result]  # those in which it should have been seen
    exercise: str = ""

    @property
    def field(self) -> str:
        return "" if self.exercise == ANSWERS else self.exercise

    def counts(self, had: set[tuple[str, str]]) -> bool:
        """A weak model may never choose a call, so that counts only where an earlier night saw one."""
        return self.exercise != CHOSEN_CALLS or (self.results[0].api, CHOSEN_CALLS) in had


def shortfalls(run: Run) -> Iterator[Shortfall]:
    for result in run.results:
        if result.open_budgets:
            yield Shortfall(
                rules.RUN_BUDGET.id, f'"{result.open_budgets[0]}" in {result.key}: {result.reason}', [result]
            )
    if run.missing_shards or run.cut_short or run.error:
        return  # the rest of the run may have the evidence
    for results in _grouped(run.results, lambda result: (result.api, result.mode)):
        yield from _never_worked(run, results)
    for results in _grouped([each for each in run.results if each.required], lambda each: (each.feature, each.name)):
        applicable = [each for each in results if not (each.gap and each.gap.cause == "not applicable")]
        # A narrowed run may have left out just the APIs that the scenario is for.
        if not any(each.judged for each in results) and (applicable or not run.selection):
            first = (applicable or results)[0]
            yield Shortfall(rules.RUN_UNJUDGED.id, f'"{first.name}": {first.reason}', results)


def _never_worked(run: Run, results: list[Result]) -> Iterator[Shortfall]:
    """On one API and mode. Only the catalogue promises to give each kind of request a fair try."""
    for name, exercise in EXERCISES.items():
        trying = [result for result in results if name in result.exercised]
        fairly = name == ANSWERS or (not run.suite and (run.full or len(trying) >= _ENOUGH_TRIES))
        if trying and fairly and not any(result.exercised[name] for result in trying):
            yield Shortfall(exercise.rule, f"{trying[0].api} {trying[0].mode}", trying, name)
            if name in (ANSWERS, FORCED_CALLS):
                return  # the rest follows from this


def _grouped(results: list[Result], key: Callable[[Result], Hashable]) -> list[list[Result]]:
    groups: dict[Hashable, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return list(groups.values())
