"""Progress and the time left, as a bar in a terminal, or as a line now and then in a job's log."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console

from llmaccept.report.terminal import say

_LOG_EVERY, _REFRESH_EVERY = 10.0, 0.2
_SETTLING_SECONDS = 2.0


@contextmanager
def progress(
    total: int | None, noun: str, duration: float | None = None, time_left: Callable[[], float | None] | None = None
) -> Iterator[Callable[[str], None]]:
    """Gives a function to call with the outcome of each item. Without `time_left`, all are taken to be alike."""
    console, counts = Console(stderr=True), Counter[str]()
    started = shown = monotonic()

    def at_this_pace() -> float | None:
        spent, done = monotonic() - started, counts.total()
        ends = [spent * (total - done) / done] if total and done else []
        return min([*ends, *([duration - spent] if duration else [])], default=None)

    def status() -> str:
        left = (time_left or at_this_pace)() if monotonic() - started > _SETTLING_SECONDS else None
        tally = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
        return tally if left is None or left < 1 else f"{tally}. About {_rounded(left)} left."

    def advancing(every: float, show: Callable[[], None]) -> Callable[[str], None]:
        def advance(outcome: str) -> None:
            nonlocal shown
            counts[outcome] += 1
            if monotonic() - shown > every:
                shown = monotonic()
                show()

        return advance

    if not console.is_terminal:
        of_total = f" of {total:,}" if total else ""
        yield advancing(_LOG_EVERY, lambda: say(f"{counts.total():,}{of_total} {noun}: {status()}", stderr=True))
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (BarColumn(16), MofNCompleteColumn(), TimeElapsedColumn(), "{task.description}")
    with Progress(*columns, console=console, transient=True, refresh_per_second=2) as bar:
        task = bar.add_task("", total=total)
        yield advancing(_REFRESH_EVERY, lambda: bar.update(task, completed=counts.total(), description=status()))


def _rounded(seconds: float) -> str:
    return f"{round(seconds / 60):,} min" if seconds > 100 else f"{5 * math.ceil(seconds / 5)} s"
