"""Budgets, for steps and for `llmaccept load` alike."""

import re
from dataclasses import dataclass
from typing import Literal

from llmaccept import quantities
from llmaccept.load.distribution import Distribution
from llmaccept.load.figures import FIGURES
from llmaccept.quantities import rounded, within

Side = Literal["under", "at most", "over", "at least"]
ERROR_SHARE = "errors"  # a figure of all requests together, in percent
_LOWEST = 1e-6  # the percentile of the lowest value


@dataclass(frozen=True)
class Budget:
    """A bound on one percentile of a figure."""

    figure: str
    side: Side
    amount: float
    percent: float | None = None  # without one, every value must hold

    @classmethod
    def parse(cls, figure: str, text: str, percent: float | None = None) -> "Budget":
        """From an amount as people write it, such as "500 ms". Raises ValueError."""
        if figure == ERROR_SHARE:
            if not text.strip().endswith("%"):
                raise ValueError(f'"{text}" is not a share such as "1%"')
            return cls(figure, "at most", quantities.number(text.strip().rstrip("%")))
        if FIGURES[figure].unit == "ms":
            return cls(figure, "at most", quantities.milliseconds(text), percent)
        speed = quantities.number(re.sub(r"(?i)\s*tokens(?:/s| (?:a|per) second)$", "", text))
        return cls(figure, "at least", speed, percent)

    def holds(self, value: float) -> bool:
        return within(value, self.side, self.amount)

    def judge(self, values: Distribution) -> bool | None:
        """True if all of the measured interval holds, False if none of it does, and otherwise None."""
        if not values.size:
            return None
        low, high = map(self.holds, values.bounds(self._percentile))
        return low if low == high else None

    def measured(self, values: Distribution) -> str:
        """In words: the value, or the interval if that leaves the budget open."""
        unit = FIGURES[self.figure].unit
        if self.judge(values) is None:
            return f"between {' and '.join(map(rounded, values.bounds(self._percentile)))} {unit}"
        return f"{rounded(values.percentile(self._percentile) or 0)} {unit}"

    @property
    def statistic(self) -> str:
        if self._percentile == self._worst:
            return "worst"
        return "median" if self.percent == 50 else f"p{self.percent:g}"

    @property
    def subject(self) -> str:
        return f"{self.statistic} {FIGURES[self.figure].title}"

    @property
    def limit(self) -> str:
        return f"{self.amount:,g} {FIGURES[self.figure].unit}"

    @property
    def _percentile(self) -> float:
        return self.percent or self._worst

    @property
    def _worst(self) -> float:
        return 100 if self.side in ("under", "at most") else _LOWEST
