"""One timer that writes every stream's events when they are due."""

import asyncio
import heapq
import math
import select
import selectors
import sys
from collections.abc import Iterator
from itertools import islice
from time import monotonic, time_ns

# The bytes, when they are due in seconds from the start, and whether to note when they left.
Write = tuple[bytes, float, bool]
_AHEAD = 64  # events encoded at a time
_HIGH_WATER = 256 << 10


class _ExactSelector(selectors.DefaultSelector):
    """epoll rounds each wait up to a millisecond. Waiting for its descriptor with select is exact."""

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout:
            select.select([self], [], [], timeout)
            timeout = 0
        return super().select(timeout)


def new_exact_loop() -> asyncio.AbstractEventLoop:
    return asyncio.SelectorEventLoop(_ExactSelector()) if sys.platform == "linux" else asyncio.new_event_loop()


class Stream:
    """Plays until it is over, the reader lags, or the client leaves. Then `paused` wakes the handler."""

    __slots__ = ("ahead", "over", "paused", "sent", "start", "transport", "writes")

    def __init__(self, transport: asyncio.Transport, writes: Iterator[Write], start: float, sent: list[int]) -> None:
        self.transport = transport
        self.writes = writes
        self.start = start
        self.sent = sent
        self.ahead: list[Write] = []
        self.over = False
        self.paused = asyncio.Event()


class Pacer:
    """Writes the events of all streams, from one timer."""

    def __init__(self) -> None:
        self._due: dict[int, list[Stream]] = {}  # by the millisecond
        self._ticks: list[int] = []
        self._timer: asyncio.TimerHandle | None = None
        self._timer_tick = math.inf

    def play(self, stream: Stream) -> None:
        stream.paused.clear()
        self._advance(stream, monotonic())
        self._set_timer()

    def _advance(self, stream: Stream, now: float) -> None:
        """Write what is due. A stream that is behind gives way after each batch, so that it starves no other."""
        transport, ahead = stream.transport, stream.ahead
        elapsed = now + 0.0005 - stream.start  # each event goes at the nearest tick
        refilled = False
        while True:
            if not ahead:
                if refilled or transport.get_write_buffer_size() > _HIGH_WATER or not self._encode(stream):
                    break
                refilled = True
            data, due, stamped = ahead[-1]
            if due > elapsed:
                tick = int((stream.start + due) * 1000 + 0.5)
                if (streams := self._due.get(tick)) is None:
                    streams = self._due[tick] = []
                    heapq.heappush(self._ticks, tick)
                streams.append(stream)
                return
            if transport.is_closing():
                stream.over = True
                break
            if stamped:
                stream.sent.append(time_ns())
            transport.write(data)
            del ahead[-1]
        stream.paused.set()

    def _encode(self, stream: Stream) -> bool:
        stream.ahead.extend(islice(stream.writes, _AHEAD))
        stream.ahead.reverse()
        stream.over = not stream.ahead
        return not stream.over

    def _set_timer(self) -> None:
        if self._ticks and self._ticks[0] < self._timer_tick:
            if self._timer:
                self._timer.cancel()
            self._timer_tick = self._ticks[0]
            self._timer = asyncio.get_running_loop().call_later(self._timer_tick / 1000 - monotonic(), self._fire)

    def _fire(self) -> None:
        self._timer, self._timer_tick = None, math.inf
        now = monotonic()
        while self._ticks and self._ticks[0] <= now * 1000:
            for stream in self._due.pop(heapq.heappop(self._ticks)):
                self._advance(stream, now)
        self._set_timer()
