"""What a run should have seen, and did not. Each shortfall has a rule, by which the target can accept it."""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from llmaccept.verdict.results import Exercise, Result, Run


class Shortfall(NamedTuple):
    rule: str
    place: str  # in words
    results: list[Result]  # those in which it should have been seen


def shortfalls(run: Run) -> Iterator[Shortfall]:
    for result in run.results:
        if result.open_budgets:
            yield Shortfall("run.budget", f'"{result.open_budgets[0]}" in {result.key}: {result.reason}', [result])
    if run.missing_shards or run.cut_short or run.error:
        return  # the rest of the run may have the evidence
    for results in _unseen(run, "question", "answer", lambda result: (result.api, result.mode)):
        yield Shortfall("run.no-answer", f"{results[0].api} {results[0].mode}", results)
    if run.whole and not run.suite:  # one scenario may well get no call from a weak model
        for results in _unseen(run, "forced call", "call", lambda result: result.api):
            yield Shortfall("run.no-call", results[0].api, results)
    for results in _grouped([each for each in run.results if each.required], lambda each: (each.feature, each.name)):
        applicable = [each for each in results if not (each.gap and each.gap.cause == "not applicable")]
        # A narrowed run may have left out just the APIs that the scenario is for.
        if not any(each.judged for each in results) and (applicable or not run.selection):
            first = (applicable or results)[0]
            yield Shortfall("run.unjudged", f'"{first.name}": {first.reason}', results)


def _unseen(run: Run, tried: Exercise, seen: Exercise, place: Callable[[Result], Hashable]) -> Iterator[list[Result]]:
    for results in _grouped(run.results, place):
        trying = [result for result in results if tried in result.exercised]
        if trying and not any(seen in result.exercised for result in results):
            yield trying


def _grouped(results: list[Result], key: Callable[[Result], Hashable]) -> list[list[Result]]:
    groups: dict[Hashable, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return list(groups.values())
