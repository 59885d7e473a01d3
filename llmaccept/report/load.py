"""What `llmaccept load` reports."""

from dataclasses import dataclass
from typing import Any

from llmaccept.load.budget import Budget
from llmaccept.load.distribution import Distribution
from llmaccept.load.figures import FIGURES
from llmaccept.load.result import LoadResult
from llmaccept.load.tally import Tally
from llmaccept.quantities import counted, rounded
from llmaccept.report import plots
from llmaccept.targets.mask import Mask

PERCENTILES = (50, 95, 99)
_BUDGET_VERDICTS = {True: "Within", False: "Beyond", None: "Not judged against"}
_SHORT_VERDICTS = {True: "kept", False: "MISSED", None: "not judged"}
TEXT_COLUMNS = ("Budget at p95", "Outcome")
_PLOTTED = ("ttft_ms", "tpot_ms", "gap_ms", "total_ms")


def shown(values: Distribution, percent: float) -> str:
    return rounded(values.percentile(percent) or 0) + "*" * values.uncertain(percent) if values.size else "–"


@dataclass
class LoadReport:
    """A load test's result, as JSON, as a table and in sentences."""

    target: str
    apis: list[str]
    mask: Mask
    result: LoadResult

    @property
    def tally(self) -> Tally:
        return self.result.tally

    @property
    def clean(self) -> bool:
        return self.result.clean

    @property
    def write_error(self) -> str:
        return self.result.write_error

    @property
    def opening(self) -> str:
        """What must be known before any figure."""
        shortfall = self.result.delivery.shortfall
        return shortfall and f"The load was not delivered: {shortfall}."

    @property
    def headings(self) -> list[str]:
        return ["Figure", "p50", "p95", "p99", "max", "Values", *[TEXT_COLUMNS[0]] * bool(self.result.budgets)]

    def _budget_cells(self, figure: str) -> list[str]:
        own = [each for each in self.result.budgets if each.figure == figure]
        cells = [f"{each.limit}: {_SHORT_VERDICTS[self.result.within(each)]}" for each in own]
        return cells or [""] * bool(self.result.budgets)

    def _budget_line(self, budget: Budget) -> str:
        values, within = self.tally.figures[budget.figure], self.result.within(budget)
        opening = f"{_BUDGET_VERDICTS[within]} the budget of {budget.limit}: the {budget.subject}"
        if not values.size:
            return f"{opening} has no value."
        return f"{opening} {'lies' if within is None else 'is'} {budget.measured(values)}."

    def per_second(self, count: int) -> float:
        return round(self.result.per_second(count), 3)

    def uncertain(self) -> list[str]:
        figures = self.tally.figures.items()
        return [f"{name} p{p}" for name, values in figures for p in PERCENTILES if values.size and values.uncertain(p)]

    def as_json(self) -> dict[str, Any]:
        tally, delivery = self.tally, self.result.delivery
        return {
            "target": self.target,
            "apis": self.apis,
            "not_delivered": delivery.shortfall or None,
            "due": delivery.due,
            "sent": delivery.sent,
            "peak_in_flight": delivery.peak,
            "processes": self.result.processes,
            "requests": tally.requests,
            "errors": tally.errors,
            "client_errors": tally.client_errors,
            "interrupted": self.result.interrupted,
            "gave_up": self.result.gave_up,
            "seconds": round(self.result.seconds, 3),
            "input_tokens": tally.input_tokens,
            "output_tokens": tally.output_tokens,
            "requests_per_second": round(delivery.requests_per_second, 3),
            "answers_per_second": self.per_second(tally.requests - tally.errors - tally.client_errors),
            "output_tokens_per_second": self.per_second(tally.output_tokens),
            "goodput_per_second": self.per_second(self.result.good),
            **{
                name: {
                    **{f"p{p}": values.percentile(p) for p in PERCENTILES},
                    "max": values.percentile(100),
                    "n": values.size,
                }
                for name, values in tally.figures.items()
            },
            "budgets": {
                each.figure: {"ms": each.amount, "within": self.result.within(each)} for each in self.result.budgets
            },
            "clock": tally.clock or None,
            "spoiled_by_client_lag": self.uncertain(),
            "token_methods": dict(tally.token_methods),
            "token_mismatches": tally.token_mismatches,
            "error_causes": [
                {"count": n, "example": self.mask.text(tally.examples[c])} for c, n in tally.causes.most_common()
            ],
            "warnings": dict(tally.warnings),
        }

    def rows(self) -> list[list[str]]:
        return [
            [
                f"{FIGURES[name].title.capitalize()}{', ms' if FIGURES[name].unit == 'ms' else ''}",
                *(shown(values, p) for p in (*PERCENTILES, 100)),
                f"{values.size:,}",
                *self._budget_cells(name),
            ]
            for name, values in self.tally.figures.items()
            if values.size or any(each.figure == name for each in self.result.budgets)
        ]

    def lines(self) -> list[str]:
        tally, facts = self.tally, self.as_json()
        methods = " and ".join(tally.token_methods) or "nothing"
        lines = [
            *map(self._budget_line, self.result.budgets),
            f"{counted(tally.requests - tally.client_errors, 'request')} on {', '.join(self.apis)} "
            f"in {self.result.seconds:.1f} s, with "
            f"{counted(tally.errors, 'error')}.{' Interrupted.' if self.result.interrupted else ''}",
            f"{facts['sent']:,} sent of {facts['due']:,} due, with a peak of {facts['peak_in_flight']:,}"
            + " or more" * self.result.interrupted
            + " in flight"
            + f", from {self.result.processes} processes" * (self.result.processes > 1)
            + ".",
            f"{facts['answers_per_second']:,.2f} requests and {facts['output_tokens_per_second']:,.0f} output tokens "
            f"a second. Goodput: {facts['goodput_per_second']:,.2f} requests a second.",
            f"Tokens counted from {methods}. Timed by the {tally.clock or 'arrival'} clock.",
            *(
                f"{counted(cause['count'], 'error')} like this: {cause['example']}"
                for cause in facts["error_causes"][:10]
            ),
        ]
        if self.result.gave_up:
            lines.append("It stopped early: the server had finished no reply for a minute.")
        if tally.token_mismatches:
            lines.append(f"Ids and usage differ in {counted(tally.token_mismatches, 'request')}. The lower counts.")
        if tally.warnings:
            lines.append(f"Warnings: {', '.join(tally.warnings)}.")
        if any("*" in cell for row in self.rows() for cell in row):
            lines.append(
                "* The client lagged enough to make this figure uncertain. Use fewer streams, or a less busy machine."
            )
        return lines

    def plots(self) -> list[str]:
        figures, budgets = self.tally.figures, {each.figure: each.amount for each in self.result.budgets}
        return [plots.distribution(figures[n], FIGURES[n], budgets.get(n)) for n in _PLOTTED if figures[n].size]
