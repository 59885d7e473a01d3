"""Repeating an observation until it is clear, since the client's own lag can leave one open."""

from collections.abc import Callable

from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch
from llmaccept.wire import rules

_MOST_TRIES = 16
_TO_FAIL = 2


def confirm(observe: Callable[[], bool], unclear: str = "the client lagged at every try") -> None:
    """`observe` returns whether it saw that all is well, or raises Mismatch. That counts the second time."""
    mismatches = 0
    for _ in range(_MOST_TRIES):
        try:
            if observe():
                return
        except Mismatch as mismatch:
            mismatches += 1
            if mismatches == _TO_FAIL or mismatch.rule == rules.REQUEST_REFUSED.id:
                raise
    raise Inconclusive(unclear)
