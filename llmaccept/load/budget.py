"""A budget, and whether a measured interval is within it."""

from typing import Literal, NamedTuple

from llmaccept.load.figures import Interval
from llmaccept.quantities import within

Side = Literal["under", "at most", "over", "at least"]


class Budget(NamedTuple):
    side: Side
    amount: float

    def holds(self, value: float) -> bool:
        return within(value, self.side, self.amount)

    def judge(self, interval: Interval) -> bool | None:
        """True if even its worst reading holds, False if not even its best does, and otherwise None."""
        low, high = map(self.holds, interval)
        return low if low == high else None
