"""What a load test has measured."""

from dataclasses import dataclass, field

from llmaccept.load.budget import Budget
from llmaccept.load.delivery import Delivery
from llmaccept.load.tally import Tally
from llmaccept.wire.analyze import Analysis


@dataclass
class LoadResult:
    """Each process records what it judges. The one that keeps the schedule merges those, and fills in the rest."""

    budgets: tuple[Budget, ...] = ()
    tally: Tally = field(default_factory=Tally)
    good: int = 0  # requests without an error and within every budget
    most_errors: float = 0.0  # in percent, in a search for capacity
    write_error: str = ""
    processes: int = 1
    delivery: Delivery = field(default_factory=Delivery)
    seconds: float = 0.0
    at_rate: bool = False
    interrupted: bool = False
    gave_up: bool = False

    def record(self, analysis: Analysis, error: str | None) -> None:
        self.tally.add(analysis, error)
        self.good += not error and all(each.holds(getattr(analysis.timing, each.figure) or 0) for each in self.budgets)

    def merge(self, other: "LoadResult") -> None:
        self.tally.merge(other.tally)
        self.good += other.good
        self.processes += other.processes
        self.write_error = self.write_error or other.write_error

    def per_second(self, count: int) -> float:
        """A rate takes time to fill the server, and leaves it to drain. Users keep it busy from the start."""
        if self.at_rate and self.delivery.requests_per_second:
            return count * self.delivery.requests_per_second / self.delivery.answered
        return count / self.seconds if self.seconds else 0.0

    def within(self, budget: Budget) -> bool | None:
        """None if it cannot be judged."""
        return budget.judge(self.tally.figures[budget.figure])

    @property
    def errors_beyond_budget(self) -> bool:
        return 100 * self.tally.errors > self.most_errors * self.tally.requests

    @property
    def clean(self) -> bool:
        failed = self.tally.errors or self.delivery.shortfall or self.interrupted
        return bool(self.tally.requests) and not failed and all(map(self.within, self.budgets))
