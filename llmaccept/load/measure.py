"""One load test, from its specification to its result."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from time import monotonic

from llmaccept.client.timed import TimedTransport
from llmaccept.load.driver import drive
from llmaccept.load.pool import Pool
from llmaccept.load.profile import LoadProfile
from llmaccept.load.result import LoadResult
from llmaccept.load.schedule import Schedule, Sent
from llmaccept.load.worker import Brief, Worker
from llmaccept.load.workload import Workload
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.model.exchange import Request

_LEAST_BYTES, _BYTES_A_TOKEN = 8 << 20, 4096
_GIVE_UP_SECONDS = 60


@dataclass(frozen=True)
class LoadSpec:
    """What to send where, how fast, and what to hold it to."""

    brief: Brief
    workload: Workload
    profile: LoadProfile
    count: int | None = None  # without one, until the profile's duration is over
    warm_up: int = 0


class _Watched(Pool):
    """Sees what becomes of each request, in whichever process."""

    def __init__(self, own: Worker, brief: Brief, workload: Workload, advance: Callable[[Sent], None]) -> None:
        super().__init__(own, brief)
        self.result = own.result
        self.started = math.inf  # without the time in which users wait for each other to connect
        self.ended = self._last_answer = monotonic()
        self._unanswered = 0
        self._workload = workload
        self._advance = advance

    async def send(self, request: Request, queued: int, gated: bool) -> Sent:
        sent = await super().send(request, queued, gated)
        self.started = min(self.started, sent.flight.began / 1e9 if sent.flight.written else math.inf)
        self.ended = max(self.ended, sent.flight.ended / 1e9)
        if sent.ending == "complete":
            self._last_answer, self._unanswered = self.ended, 0
        else:
            self._unanswered += 1
            self.result.gave_up |= self._unanswered > 1 and self.ended - self._last_answer > _GIVE_UP_SECONDS
        self._workload.note(request, sent.answer)
        self._advance(sent)
        return sent


async def measure(
    spec: LoadSpec,
    observe: Callable[[Analysis], None] = lambda _: None,
    advance: Callable[[Sent], None] = lambda _: None,
) -> LoadResult:
    """`observe` gets the exchanges of this process, which has the first. If cancelled, it returns what it has."""
    brief, profile, workload = _bounded(spec), spec.profile, spec.workload
    async with TimedTransport(brief.endpoint, brief.reuse_connections) as transport:
        own = Worker(brief, transport, workload.turns > 1, observe)
        pool, result = _Watched(own, brief, workload, advance), own.result
        schedule = Schedule(pool, profile, spec.count)
        try:
            openings = list(islice(workload.openings(), spec.warm_up))
            await drive(transport.send, openings, LoadProfile(profile.concurrency), lambda _: None)
            await pool.prepare_for(0 if profile.rate else min(profile.concurrency, spec.count or profile.concurrency))
            async with own.judging():
                await schedule.run(takewhile(lambda _: not result.gave_up, workload))
        except asyncio.CancelledError:
            result.interrupted = True
        finally:
            await pool.finish()
    result.delivery, result.at_rate = schedule.delivery, bool(profile.rate)
    result.seconds = max(0.0, pool.ended - pool.started)
    return result


def _bounded(spec: LoadSpec) -> Brief:
    """Many endless streams at once would fill the memory long before each reached the usual limit."""
    endpoint = spec.brief.endpoint
    most = min(endpoint.limits.max_bytes, max(_LEAST_BYTES, _BYTES_A_TOKEN * spec.workload.max_tokens))
    return replace(spec.brief, endpoint=replace(endpoint, limits=replace(endpoint.limits, max_bytes=most)))
