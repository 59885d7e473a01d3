"""One load test, from its specification to its result."""

import asyncio
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from time import monotonic

from llmaccept.client.endpoint import Endpoint
from llmaccept.client.timed import TimedTransport
from llmaccept.client.transport import SendOptions
from llmaccept.load.budget import Budget
from llmaccept.load.driver import drive, short_collections
from llmaccept.load.figures import load_error
from llmaccept.load.profile import LoadProfile
from llmaccept.load.tally import Tally
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.model.exchange import Exchange, Request
from llmaccept.wire.timing import Timing, Tokenizer

_LEAST_BYTES, _BYTES_A_TOKEN = 8 << 20, 4096
_GIVE_UP_SECONDS = 60
Observer = Callable[[Analysis, str | None], None]  # gets each measured exchange, and why it is an error


@dataclass(frozen=True)
class LoadSpec:
    """What to send where, how fast, and what to hold it to."""

    endpoint: Endpoint
    requests: Iterable[Request]
    profile: LoadProfile
    count: int | None = None  # without one, until the requests or the profile's duration run out
    warm_up: int = 0
    max_tokens: int = 0  # of a reply, if known
    budgets: tuple[Budget, ...] = ()
    reuse_connections: bool = False
    tokenizer: Tokenizer | None = None

    def __post_init__(self) -> None:
        if odd := [each.figure for each in self.budgets if not hasattr(Timing, each.figure)]:
            raise ValueError(f"a budget of a load test needs a figure that each request has, and not {odd[0]}")


@dataclass
class LoadResult:
    """What was measured. The results of parts that ran side by side on one machine add up to that of the whole."""

    budgets: tuple[Budget, ...] = ()
    tally: Tally = field(default_factory=Tally)
    good: int = 0  # requests without an error and within every budget
    started: float = math.inf  # this and the next are on the monotonic clock
    ended: float = -math.inf
    interrupted: bool = False
    gave_up: bool = False

    def __add__(self, other: "LoadResult") -> "LoadResult":
        if self.budgets != other.budgets:
            raise ValueError("results that were held to different budgets cannot be added")
        total = LoadResult(
            self.budgets,
            good=self.good + other.good,
            started=min(self.started, other.started),
            ended=max(self.ended, other.ended),
            interrupted=self.interrupted or other.interrupted,
            gave_up=self.gave_up or other.gave_up,
        )
        total.tally.merge(self.tally)
        total.tally.merge(other.tally)
        return total

    def record(self, analysis: Analysis, error: str | None) -> None:
        self.tally.add(analysis, error)
        self.good += not error and all(each.holds(getattr(analysis.timing, each.figure) or 0) for each in self.budgets)

    @property
    def seconds(self) -> float:
        return max(0.0, self.ended - self.started)

    def within(self, budget: Budget) -> bool | None:
        """None if it cannot be judged."""
        return budget.judge(self.tally.figures[budget.figure])

    @property
    def clean(self) -> bool:
        failed = self.tally.errors or self.tally.client_errors or self.interrupted
        return bool(self.tally.requests) and not failed and all(map(self.within, self.budgets))


async def measure(spec: LoadSpec, observe: Observer = lambda _analysis, _error: None) -> LoadResult:
    """If it is cancelled, it returns what it has, marked as interrupted."""
    result, last_answer, unanswered = LoadResult(spec.budgets), monotonic(), 0
    requests = takewhile(lambda _: not result.gave_up, spec.requests)

    async def send(request: Request, queued: int) -> Exchange:
        nonlocal last_answer, unanswered
        exchange = await transport.send(request, SendOptions(queued=queued))
        result.ended = monotonic()
        if exchange.ending == "complete":
            last_answer, unanswered = result.ended, 0
        else:
            unanswered += 1
            result.gave_up |= unanswered > 1 and result.ended - last_answer > _GIVE_UP_SECONDS
        return exchange

    def take(analysis: Analysis) -> None:
        result.record(analysis, error := load_error(analysis))
        observe(analysis, error)

    async with TimedTransport(_bounded(spec), spec.reuse_connections) as transport:
        try:
            with short_collections():
                await drive(send, islice(requests, spec.warm_up), LoadProfile(spec.profile.concurrency), lambda _: None)
                result.started = monotonic()
                await drive(send, islice(requests, spec.count), spec.profile, take, spec.tokenizer)
        except asyncio.CancelledError:
            result.interrupted = True
    return result


def _bounded(spec: LoadSpec) -> Endpoint:
    """Many endless streams at once would fill the memory long before each reached the usual limit."""
    limits = spec.endpoint.limits
    if spec.max_tokens:
        limits = replace(limits, max_bytes=min(limits.max_bytes, max(_LEAST_BYTES, _BYTES_A_TOKEN * spec.max_tokens)))
    return replace(spec.endpoint, limits=limits)
