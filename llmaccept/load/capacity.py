"""The search for the highest load at which a server keeps its budgets."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from llmaccept.load.measure import LoadSpec
from llmaccept.load.profile import LoadProfile
from llmaccept.load.result import LoadResult
from llmaccept.quantities import counted

DEFAULT_BOUND = 512  # users, or requests in flight
_RESOLUTION = 0.04
_LEAST_REQUESTS = 20  # for a p95
_ROUNDS, _MOST_ROUNDS = 2, 5  # of each user, in a trial that only leads the way
_LEAST_SECONDS, _WAITS_A_TRIAL, _LEAST_AT_RATE = 5.0, 10, 5
_LEAST_RATE = 1 / 16  # of the first
# Why a load is too high. Only the first says anything against the server. "answers" are too short for a figure.
Limit = Literal["server", "client", "bound", "answers"]


@dataclass
class Trial:
    """One load, and what came of it."""

    load: float  # users, or requests a second
    result: LoadResult
    confirming: bool = False

    @property
    def limit(self) -> Limit | None:
        """None if the budgets were kept. A server that misses them under less load would miss them under all of it."""
        result = self.result
        verdicts = [result.within(budget) for budget in result.budgets]
        if result.at_rate and result.delivery.waited and not result.errors_beyond_budget:
            return "bound"  # the wait for a place counts in the times, and is not the server's doing
        if result.errors_beyond_budget or False in verdicts:
            return "server"
        if not result.delivery.shortfall and not all(result.tally.figures[each.figure].size for each in result.budgets):
            return "answers"
        return "client" if result.delivery.shortfall or None in verdicts else None


def requests_for(users: float, confirming: bool) -> int:
    """Each user asks again, since the first requests meet an empty server."""
    rounds = max(_ROUNDS, min(_MOST_ROUNDS, math.ceil(_LEAST_REQUESTS / users)))
    return int(users) * max(rounds * 2, math.ceil(_LEAST_REQUESTS / users)) if confirming else int(users) * rounds


@dataclass
class CapacitySearch:
    """It doubles the load until that is too high, halves the interval, and confirms both its ends in longer trials."""

    first: float
    bound: float
    whole: bool = True  # users, and not a rate
    trials: list[Trial] = field(default_factory=list)

    def run(self, measure: Callable[[float, bool], LoadResult]) -> None:
        """`measure` takes a load, and whether that trial confirms."""
        while step := self._next():
            result = measure(*step)
            if result.interrupted:
                return
            self.trials.append(Trial(step[0], result, step[1]))

    @property
    def too_high(self) -> Trial | None:
        return min((trial for trial in self.latest if trial.limit), key=lambda trial: trial.load, default=None)

    @property
    def best(self) -> Trial | None:
        ceiling = self.too_high.load if self.too_high else math.inf
        return max((each for each in self.latest if each.load < ceiling), key=lambda trial: trial.load, default=None)

    @property
    def capacity(self) -> float:
        return self.best.load if self.best else 0

    @property
    def limit(self) -> Limit:
        return (self.too_high and self.too_high.limit) or "bound"

    @property
    def is_unknown(self) -> bool:
        return self.limit in ("client", "answers")

    @property
    def is_over(self) -> bool:
        return self._next() is None

    @property
    def latest(self) -> list[Trial]:
        """Of each load."""
        return list({trial.load: trial for trial in self.trials}.values())

    def _next(self) -> tuple[float, bool] | None:
        low, high = self.capacity, self.too_high
        if high is None and low < self.bound:
            return min(self.bound, 2 * low or self.first), False
        if high:
            # A load that fails only in the longer trial is near the answer.
            middle = max(low, high.load * (1 - 2 * _RESOLUTION)) if high.confirming and low else 0
            middle = max(middle, (low + high.load) / 2)
            middle = math.floor(middle) if self.whole else float(f"{middle:.3g}")
            is_close = high.load - low <= _RESOLUTION * high.load
            if low < middle and not is_close and (self.whole or middle >= _LEAST_RATE * self.first):
                return middle, False
        return next(((each.load, True) for each in (high, self.best) if each and not each.confirming), None)


def trial_spec(spec: LoadSpec, load: float, confirming: bool, bound: int) -> LoadSpec:
    """Beyond capacity a rate builds its queue slowly, so its trial is many times the wait that is allowed."""
    times, duration, workload = 2 if confirming else 1, spec.profile.duration, replace(spec.workload)
    if spec.profile.rate:
        waits = [budget.amount / 1000 for budget in spec.brief.budgets if budget.figure in ("ttft_ms", "total_ms")]
        seconds = duration or max(_LEAST_SECONDS, _WAITS_A_TRIAL * min(waits, default=0))
        count = max(_LEAST_AT_RATE, math.ceil(load * seconds)) * times
        return replace(spec, workload=workload, profile=LoadProfile(bound, load, spec.profile.poisson), count=count)
    count = max(requests_for(load, confirming), int(load) * workload.turns * times)
    profile = LoadProfile(int(load), duration=duration and duration * times)
    return replace(spec, workload=workload, profile=profile, count=None if duration else count)


def load_in_words(load: float, users: bool) -> str:
    return counted(int(load), "user") if users else f"{load:,g} {'request' if load == 1 else 'requests'} a second"


def why_too_high(trial: Trial) -> str:
    result, tally = trial.result, trial.result.tally
    if trial.limit == "bound":
        return f"more than {result.delivery.cap:,} requests would have been in flight"
    if result.errors_beyond_budget:
        example = tally.examples[tally.causes.most_common(1)[0][0]]
        return f"{tally.errors:,} of {counted(tally.requests, 'request')} failed, such as with {example}"
    for budget in (each for each in result.budgets if result.within(each) is False):
        return f"the {budget.subject} was {budget.measured(tally.figures[budget.figure])}, against {budget.limit}"
    unjudged = next((each for each in result.budgets if result.within(each) is None), None)
    if result.delivery.shortfall or unjudged is None:
        return result.delivery.shortfall
    if not (values := tally.figures[unjudged.figure]).size:
        return f"the answers were too short, or came too much at once, to have a {unjudged.subject}"
    return f"the client lagged, so the {unjudged.subject} lies {unjudged.measured(values)}"
