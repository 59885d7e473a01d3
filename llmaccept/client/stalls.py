"""The client watching itself: spans in which its event loop was too busy to read."""

import asyncio
from collections import deque
from itertools import takewhile
from time import monotonic_ns

_BEAT_NS = 5_000_000
_TOLERANCE_NS = 4_000_000


class StallMonitor:
    """A heartbeat on the event loop, which runs while any request is under way. A late beat is a stall."""

    def __init__(self) -> None:
        self._stalls: deque[tuple[int, int]] = deque(maxlen=4096)
        self._last_beat = 0
        self._users = 0
        self._timer: asyncio.TimerHandle | None = None

    def __enter__(self) -> None:
        self._users += 1
        if self._timer is None:
            self._schedule(monotonic_ns())

    def __exit__(self, *_: object) -> None:
        self._users -= 1
        if not self._users and self._timer:
            self._timer.cancel()
            self._timer = None

    def since(self, start: int) -> list[tuple[int, int]]:
        """The stalls that ended after `start`, counted from it."""
        self._note(monotonic_ns())
        recent = list(takewhile(lambda stall: stall[1] > start, reversed(self._stalls)))
        return [(begin - start, end - start) for begin, end in reversed(recent)]

    def stalled(self, start: int, end: int) -> int:
        """How much of this span the stalls took."""
        return sum(max(0, min(stop, end - start) - max(begin, 0)) for begin, stop in self.since(start))

    def _beat(self) -> None:
        now = monotonic_ns()
        self._note(now)
        self._schedule(now)

    def _note(self, now: int) -> None:
        if now - self._last_beat > _BEAT_NS + _TOLERANCE_NS:
            self._stalls.append((self._last_beat, now))
            self._last_beat = now

    def _schedule(self, now: int) -> None:
        self._last_beat = now
        self._timer = asyncio.get_running_loop().call_later(_BEAT_NS / 1e9, self._beat)
