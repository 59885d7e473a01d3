"""What `llmaccept load --find-capacity` reports."""

from dataclasses import dataclass
from typing import Any

from llmaccept.load.budget import Budget
from llmaccept.load.capacity import CapacitySearch, Trial, load_in_words, why_too_high
from llmaccept.quantities import rounded
from llmaccept.report import plots
from llmaccept.report.load import TEXT_COLUMNS, LoadReport, shown
from llmaccept.targets.mask import Mask

_OUTCOMES = {
    None: "kept",
    "server": "missed",
    "client": "the client gave out",
    "bound": "held back by the bound",
    "answers": "no figure",
}


def trial_in_words(trial: Trial, users: bool) -> str:
    return f"{load_in_words(trial.load, users)}: {_outcome(trial)}"


def _outcome(trial: Trial) -> str:
    return _OUTCOMES[trial.limit] + " (longer trial)" * trial.confirming


@dataclass
class CapacityReport:
    """The trials of a search, with the same parts as a `LoadReport`."""

    target: str
    apis: list[str]
    mask: Mask
    search: CapacitySearch
    budgets: tuple[Budget, ...]

    @property
    def clean(self) -> bool:
        return self.search.is_over and self.search.capacity > 0 and not self.search.is_unknown

    @property
    def write_error(self) -> str:
        return next((trial.result.write_error for trial in self.search.trials if trial.result.write_error), "")

    @property
    def opening(self) -> str:
        search = self.search
        load = load_in_words(search.capacity, search.whole)
        if not search.is_over:
            return f"The search was interrupted. The most that had kept the budgets is {load}."
        if search.is_unknown:
            why = "The client gave out first" if search.limit == "client" else "A budget's figure had no value"
            return f"{why}, so the capacity is unknown{f': at least {load}' * bool(search.best)}."
        if search.limit == "bound":
            return f"Capacity: at least {load}. The search reached its bound, which --concurrency raises."
        return f"Capacity: {load}." if search.best else "The server kept its budgets at no load that was tried."

    @property
    def _figures(self) -> list[str]:
        return [budget.figure for budget in self.budgets]

    @property
    def headings(self) -> list[str]:
        figures = [f"p95 {name.removesuffix('_ms').removeprefix('longest_')}, ms" for name in self._figures]
        load = "Users" if self.search.whole else "Rate"
        return [load, *figures, "Requests/s", "Tokens/s", "Errors", TEXT_COLUMNS[1]]

    def rows(self) -> list[list[str]]:
        return [self._row(trial) for trial in sorted(self.search.trials, key=lambda trial: trial.load)]

    def _row(self, trial: Trial) -> list[str]:
        tally, facts = trial.result.tally, self._facts(trial)
        return [
            f"{trial.load:,g}",
            *(shown(tally.figures[name], 95) for name in self._figures),
            rounded(facts["answers_per_second"]),
            rounded(facts["output_tokens_per_second"]),
            f"{tally.errors:,} of {trial.result.delivery.sent:,}",
            _outcome(trial),
        ]

    def lines(self) -> list[str]:
        asked = "".join(f"a {budget.subject} of {budget.side} {budget.limit}, and " for budget in self.budgets)
        lines = [f"To be kept on {', '.join(self.apis)}: {asked}no error."]
        if trial := self.search.too_high:
            lines.append(self.mask.text(f"At {load_in_words(trial.load, self.search.whole)}, {why_too_high(trial)}."))
        return lines

    def _facts(self, trial: Trial) -> dict[str, Any]:
        return LoadReport(self.target, self.apis, self.mask, trial.result).as_json()

    def as_json(self) -> dict[str, Any]:
        """Beside the figures of the trial at capacity, or else of the lowest."""
        search = self.search
        telling = search.best or search.too_high
        return (self._facts(telling) if telling else {"target": self.target, "apis": self.apis}) | {
            "interrupted": not search.is_over,
            "capacity": search.capacity,
            "capacity_unit": "users" if search.whole else "requests a second",
            "limited_by": search.limit if search.is_over else None,
            "trials": [
                {"load": trial.load, "confirming": trial.confirming, "limited_by": trial.limit, **self._facts(trial)}
                for trial in search.trials
            ],
        }

    def plots(self) -> list[str]:
        return list(plots.against_load(self.search).values())
