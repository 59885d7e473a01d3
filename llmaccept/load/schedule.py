"""When each request goes: for a fixed number of users, or at a fixed rate."""

import asyncio
import math
import random
from collections import deque
from collections.abc import Iterator
from itertools import islice
from time import monotonic_ns
from typing import NamedTuple, Protocol

from llmaccept.client.transport import Flight
from llmaccept.load.delivery import LATE_NS, Delivery
from llmaccept.load.profile import LoadProfile
from llmaccept.wire.model.exchange import Ending, Request

_STARTS_A_TURN = 4  # of the loop, which must stay free for reads


class Sent(NamedTuple):
    """What became of a request, before it is judged."""

    flight: Flight
    ending: Ending
    status: int
    answer: str | None = None  # if it was waited for, and is no error

    @property
    def answered(self) -> bool:
        return self.ending == "complete" and self.status == 200


class Dispatcher(Protocol):
    """Sends requests and judges them, in this process or in others."""

    async def send(self, request: Request, queued: int, gated: bool) -> Sent:
        """`queued` is as in `SendOptions`. A `gated` request connects, and waits for `release`."""

    async def connected(self) -> None: ...

    async def release(self) -> None: ...


class Schedule:
    """One load. If it is cancelled, its `delivery` has what was sent, but the peak may be low."""

    def __init__(self, dispatcher: Dispatcher, profile: LoadProfile, count: int | None) -> None:
        self.delivery = Delivery(cap=profile.concurrency)
        self._dispatcher = dispatcher
        self._profile = profile
        self._left = math.inf if count is None else count
        self._places: deque[int] = deque()  # those that are free in flight, each by when it became so
        self._freed = asyncio.Event()
        self._open: dict[object, int] = {}  # when each request that is under way was started, oldest first

    async def run(self, requests: Iterator[Request]) -> None:
        """The next request is taken only when it can go."""
        profile = self._profile
        try:
            async with asyncio.TaskGroup() as self._tasks:
                await (self._at_rate(requests, profile.rate) if profile.rate else self._as_users(requests))
        finally:
            self.delivery.sent += len(self._open)
            self.delivery.settle()
            self.delivery.peak = max(self.delivery.peak, len(self._open))

    async def _as_users(self, requests: Iterator[Request]) -> None:
        users = int(min(self._profile.concurrency, self._left))
        for request in islice(requests, users):
            self.delivery.users += 1
            await self._start(request, 0, gated=users > 1)
        if users > 1:
            await self._dispatcher.connected()
            await self._dispatcher.release()
        end = monotonic_ns() + 1e9 * (self._profile.duration or math.inf)
        while self._left:
            due = await self._place()
            if monotonic_ns() >= end or not (following := next(requests, None)):
                break
            await self._start(following, due)
        if self._left < math.inf and not self._profile.duration:
            self.delivery.due += int(self._left)

    async def _at_rate(self, requests: Iterator[Request], rate: float) -> None:
        due, chance = float(monotonic_ns()), random.Random()
        end = due + 1e9 * (self._profile.duration or math.inf)
        self._places += [1] * self._profile.concurrency
        while self._left and due < end - 1000:
            if (wait := (due - monotonic_ns()) / 1e9 - 0.001) > 0:  # timers fire up to a millisecond late
                await asyncio.sleep(wait)
            free_since = await self._place()
            if (is_over := monotonic_ns() >= end + LATE_NS) or not (request := next(requests, None)):
                unsent = math.ceil(min(self._left, (end - 1000 - due) * rate / 1e9))
                self.delivery.due += unsent
                self.delivery.held += unsent * (is_over and free_since > due)
                self.delivery.late += unsent * (is_over and free_since <= due)
                return
            queued = max(0, free_since - int(due))
            self.delivery.held += queued > LATE_NS
            self.delivery.waited |= queued > 0
            await self._start(request, int(due) + queued, queued)
            due += 1e9 * (chance.expovariate(rate) if self._profile.poisson else 1 / rate)

    async def _place(self) -> int:
        """Waits for a place in flight, and gives when it became free."""
        while not self._places:
            self._freed.clear()
            await self._freed.wait()
        return self._places.popleft()

    async def _start(self, request: Request, due: int, queued: int = 0, gated: bool = False) -> None:
        self._left -= 1
        self.delivery.due += 1
        self._open[key := object()] = monotonic_ns()
        self._tasks.create_task(self._send(key, request, due, queued, gated))
        if not self.delivery.due % _STARTS_A_TURN:
            await asyncio.sleep(0)

    async def _send(self, key: object, request: Request, due: int, queued: int, gated: bool) -> None:
        sent, delivery = await self._dispatcher.send(request, queued, gated), self.delivery
        del self._open[key]
        own_delay = max(0, sent.flight.began - due) if due and sent.flight.written else 0
        delivery.exhausted += sent.ending == "exhausted"
        delivery.sent += sent.ending != "exhausted"
        delivery.late += own_delay > LATE_NS
        delivery.add(sent.flight, sent.answered, opening=gated)
        delivery.settle(next(iter(self._open.values()), monotonic_ns()))
        # At a rate, a wait for a place counts as the server's, so it must leave out what this client has added.
        self._places.append((sent.flight.ended or monotonic_ns()) - own_delay * bool(self._profile.rate))
        self._freed.set()
