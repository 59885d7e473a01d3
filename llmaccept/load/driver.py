"""Many requests, by a fixed number of users or at a fixed rate. Each is judged by the same rules as any other."""

import asyncio
import gc
import random
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from time import monotonic_ns

from llmaccept.load.profile import LoadProfile
from llmaccept.wire.analyze import Analysis, analyze_in_slices
from llmaccept.wire.apis import Route
from llmaccept.wire.model.exchange import Exchange, Request
from llmaccept.wire.timing import Tokenizer

Send = Callable[[Request, int], Awaitable[Exchange]]  # takes a request, and the nanoseconds that it waited for its turn


async def drive(
    send: Send,
    requests: Iterable[Request],
    profile: LoadProfile,
    take: Callable[[Analysis], None],
    tokenizer: Tokenizer | None = None,
    route: Route | None = None,
) -> None:
    """Hand `take` an analysis of each exchange. If cancelled, it still gets those that had finished."""
    backlog = _Backlog(2 * profile.concurrency, take, tokenizer, route)
    try:
        async with asyncio.TaskGroup() as tasks:
            analyzing = tasks.create_task(backlog.analyze_as_they_come())
            await _send_all(send, requests, profile, backlog.waiting)
            await backlog.waiting.join()
            analyzing.cancel()
    except ExceptionGroup as group:
        error: Exception = group
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        raise error from None
    finally:
        backlog.analyze_the_rest()


async def _send_all(
    send: Send, requests: Iterable[Request], profile: LoadProfile, finished: asyncio.Queue[Exchange]
) -> None:
    slots = asyncio.Semaphore(profile.concurrency)
    end = None if profile.duration is None else monotonic_ns() + int(profile.duration * 1e9)

    held_until = 0  # when the server last kept a request waiting for a slot

    async def one(request: Request, queued: int) -> None:
        await finished.put(await send(request, queued))
        slots.release()

    async with asyncio.TaskGroup() as senders:
        for request, due in zip(requests, _due_times(profile), strict=False):
            if end is not None and (due or 0) >= end:
                break
            # Timers fire up to a millisecond late. One start a turn of the loop keeps it free for reads.
            await asyncio.sleep(0 if due is None else (due - monotonic_ns()) / 1e9 - 0.001)
            held = slots.locked()
            await slots.acquire()
            held_until = monotonic_ns() if held else held_until
            if end is not None and monotonic_ns() >= end:
                break
            senders.create_task(one(request, 0 if due is None else max(0, held_until - due)))


class _Backlog:
    """Finished exchanges. They are analyzed in slices, so that the loop keeps timing the open streams."""

    def __init__(
        self, size: int, take: Callable[[Analysis], None], tokenizer: Tokenizer | None, route: Route | None
    ) -> None:
        self.waiting: asyncio.Queue[Exchange] = asyncio.Queue(size)
        self._take = take
        self._tokenizer = tokenizer
        self._route = route
        self._under_way: Iterator[None] = iter(())

    async def analyze_as_they_come(self) -> None:
        while True:
            self._under_way = self._slices(await self.waiting.get())
            for _ in self._under_way:
                await asyncio.sleep(0)
            await asyncio.sleep(0)

    def analyze_the_rest(self) -> None:
        deque(self._under_way, maxlen=0)
        while not self.waiting.empty():
            deque(self._slices(self.waiting.get_nowait()), maxlen=0)

    def _slices(self, exchange: Exchange) -> Iterator[None]:
        analysis = Analysis(exchange)
        yield from analyze_in_slices(analysis, self._tokenizer, self._route)
        self._take(analysis)
        self.waiting.task_done()


def _due_times(profile: LoadProfile) -> Iterator[int | None]:
    due, chance = float(monotonic_ns()), random.Random()
    while True:
        yield int(due) if profile.rate else None
        if profile.rate:
            due += 1e9 * (chance.expovariate(profile.rate) if profile.poisson else 1 / profile.rate)


@contextmanager
def short_collections() -> Iterator[None]:
    """Keep the garbage collector off what was loaded before, or its pauses would merge reads."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
