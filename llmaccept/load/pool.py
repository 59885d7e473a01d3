"""The processes of a load test. It begins in one, and adds another whenever those that it has are busy."""

import asyncio
import math
import os
from collections import Counter

from llmaccept.load.schedule import Sent
from llmaccept.load.worker import Brief, RemoteWorker, Worker
from llmaccept.wire.model.exchange import Request

USERS_A_PROCESS = 1000  # at a model's pace, they take most of a core
_BUSY = 0.8  # of a core


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Each request goes to the worker that has the fewest open, among those that are not busy."""

    def __init__(self, own: Worker, brief: Brief) -> None:
        self._own = own
        self._brief = brief
        self._others: list[RemoteWorker] = []
        self._open: Counter[int] = Counter()  # by each worker's id
        self._growing: asyncio.Task[None] | None = None

    async def prepare_for(self, users: int) -> None:
        """Those that go at once cannot be moved later."""
        await asyncio.gather(*(self._grow() for _ in range(min(cores(), math.ceil(users / USERS_A_PROCESS)) - 1)))

    async def send(self, request: Request, queued: int, gated: bool) -> Sent:
        worker = min(self._workers, key=lambda each: (each.busy > _BUSY and not gated, self._open[id(each)]))
        is_growing = self._growing and not self._growing.done()
        if worker.busy > _BUSY and not gated and not is_growing and len(self._workers) < cores():
            self._growing = asyncio.create_task(self._grow())
        self._open[id(worker)] += 1
        try:
            return await worker.send(request, queued, gated)
        finally:
            self._open[id(worker)] -= 1

    async def connected(self) -> None:
        await asyncio.sleep(0)  # so that each worker has its requests
        await asyncio.gather(*(worker.connected() for worker in self._workers))

    async def release(self) -> None:
        await asyncio.gather(*(worker.release() for worker in reversed(self._workers)))

    async def finish(self) -> None:
        """Merges the others' results into that of this process."""
        if self._growing:
            self._growing.cancel()
        for result in await asyncio.gather(*(worker.finish() for worker in self._others)):
            self._own.result.merge(result)

    @property
    def _workers(self) -> list[Worker | RemoteWorker]:
        return [self._own, *self._others]

    async def _grow(self) -> None:
        self._others.append(await RemoteWorker.start(self._brief, self._own.waits_for_answers))
