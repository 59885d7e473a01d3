"""An event loop on which little but the stamp happens as a packet comes.

The kernel keeps only the last stamp of the packets that wait on a socket, so each must be read before the next comes.
This loop reads them all at every turn, and leaves them with their socket. It tells asyncio of only a few sockets a
turn, so that no turn is long. Those then give up their reads in a batch. Only Linux has stamps, and so this loop.
"""

import asyncio
import os
import select
import selectors
import sys
from collections.abc import Coroutine
from itertools import islice
from time import monotonic
from typing import Any, TypeVar

from llmaccept.client.sockets import CONTROL_BYTES, READ_BYTES, StampedSocket

T = TypeVar("T")
_CROWD = 16  # with fewer sockets, there is time to hand on each read
_BATCH = 128  # reads
_OVERFULL, _LARGE_READ = 2 * _BATCH, 16384  # such a socket does not wait for its turn, so that memory stays bounded
_SOCKETS_A_TURN = 6
_SWEEP_SECONDS = 0.1

if sys.platform == "linux":

    class _ReadingSelector(selectors.EpollSelector):
        def __init__(self) -> None:
            super().__init__()
            self.sockets: dict[int, StampedSocket] = {}
            self._epoll = select.epoll.fromfd(os.dup(self.fileno()))
            self._due: dict[int, None] = {}  # sockets whose reads are to be handed on, in order
            self._sweep_at = 0.0

        def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
            now = monotonic()
            end, ready = now + (3600 if timeout is None else timeout), dict[int, int]()
            while True:
                wake = min(end, self._sweep_at) if self.sockets else end
                self._read_all(0 if self._due else max(0, wake - now), ready)
                if (now := monotonic()) >= self._sweep_at:
                    self._sweep(now)
                if ready or self._due or now >= end:
                    break
            for descriptor in list(islice(self._due, _SOCKETS_A_TURN)):
                del self._due[descriptor]
                ready[descriptor] = ready.get(descriptor, 0) | selectors.EVENT_READ
                if (socket := self.sockets.get(descriptor)) and len(socket.waiting) > 1:
                    self._due[descriptor] = None  # it may take only one
            keys = self.get_map()
            return [(key, events & key.events) for each, events in ready.items() if (key := keys.get(each))]

        def _read_all(self, wait: float, ready: dict[int, int]) -> None:
            """This runs for every token, so it calls nothing of ours."""
            sockets, due, few = self.sockets, self._due, len(self.sockets) < _CROWD
            for descriptor, events in self._epoll.poll(wait, len(sockets) + 64):
                socket = sockets.get(descriptor)
                if socket is None or events != select.EPOLLIN:
                    ready[descriptor] = _as_selector_events(events)
                    continue
                try:
                    data, control, _, _ = socket.recvmsg(READ_BYTES, CONTROL_BYTES)
                except OSError as error:
                    socket.error, due[descriptor] = error, None
                    continue
                if not control:
                    socket.keep_unstamped(data)
                    due[descriptor] = None
                    continue
                waiting, size = socket.waiting, len(data)
                waiting.append(data)
                socket.stamps.append(control[0][2])
                # Events are much of a size, so another size hints at the end, which must not wait.
                if few or socket.eager or len(waiting) >= _BATCH or 4 * abs(size - socket.last_size) > size:
                    due[descriptor] = None
                if len(waiting) > _OVERFULL or size > _LARGE_READ:
                    ready[descriptor] = selectors.EVENT_READ
                socket.last_size = size

        def _sweep(self, now: float) -> None:
            """For the sockets that have fallen silent."""
            self._sweep_at = now + _SWEEP_SECONDS
            for descriptor, socket in self.sockets.items():
                if 0 < len(socket.waiting) == socket.swept_at:
                    self._due[descriptor] = None
                socket.swept_at = len(socket.waiting)

        def close(self) -> None:
            self._epoll.close()
            super().close()

    def _as_selector_events(events: int) -> int:
        return selectors.EVENT_READ * bool(events & ~select.EPOLLOUT) | selectors.EVENT_WRITE * bool(
            events & ~select.EPOLLIN
        )

    class _ReadingLoop(asyncio.SelectorEventLoop):
        def __init__(self) -> None:
            super().__init__(selector := _ReadingSelector())
            self.sockets = selector.sockets


def new_loop() -> asyncio.AbstractEventLoop:
    return _ReadingLoop() if sys.platform == "linux" else asyncio.new_event_loop()


def run(work: Coroutine[Any, Any, T]) -> T:
    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(work)


def read_ahead(socket: StampedSocket) -> None:
    """From now until it closes. On another loop, asyncio makes each read itself."""
    if (sockets := getattr(asyncio.get_running_loop(), "sockets", None)) is not None:
        sockets[socket.fileno()], socket.register = socket, sockets
