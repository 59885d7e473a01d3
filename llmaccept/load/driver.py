"""Many requests from this process. Each is judged by the same rules as any other."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from llmaccept.client.gate import Gate
from llmaccept.client.transport import Flight, SendOptions
from llmaccept.load.delivery import Delivery
from llmaccept.load.figures import load_error
from llmaccept.load.garbage import rare_collections
from llmaccept.load.profile import LoadProfile
from llmaccept.load.schedule import Schedule, Sent
from llmaccept.wire.analyze import Analysis, analyze_in_slices
from llmaccept.wire.apis import Route
from llmaccept.wire.model.exchange import Exchange, Request
from llmaccept.wire.timing import Tokenizer

Send = Callable[[Request, SendOptions], Awaitable[Exchange]]
Take = Callable[[Analysis], None]
_LONGEST_BACKLOG = 2000  # exchanges. Beyond that a user waits, so that memory stays bounded.


async def drive(
    send: Send,
    requests: Sequence[Request],
    profile: LoadProfile,
    take: Take,
    tokenizer: Tokenizer | None = None,
    route: Route | None = None,
) -> Delivery:
    """Hand `take` an analysis of each exchange. If cancelled, it still gets those that had finished."""
    dispatcher = LocalDispatcher(send, take, tokenizer, route)
    schedule = Schedule(dispatcher, profile, len(requests))
    async with dispatcher.judging():
        await schedule.run(iter(requests))
    return schedule.delivery


@dataclass
class LocalDispatcher:
    """Finished exchanges are analyzed in slices, so that the loop keeps timing the open streams."""

    _send: Send
    _take: Take
    _tokenizer: Tokenizer | None = None
    _route: Route | None = None
    waits_for_answers: bool = False

    def __post_init__(self) -> None:
        self._gate = Gate()
        self._open = 0
        self._backlog: asyncio.Queue[tuple[Analysis, asyncio.Event]] = asyncio.Queue(_LONGEST_BACKLOG)
        self._under_way: Iterator[None] = iter(())

    async def send(self, request: Request, queued: int, gated: bool) -> Sent:
        options = SendOptions(queued=queued, gate=self._gate if gated else None, flight=(flight := Flight()))
        self._open += 1
        analysis, judged = Analysis(await self._send(request, options)), asyncio.Event()
        self._open -= 1
        self._note_request(self._open)
        await self._backlog.put((analysis, judged))
        answer = None
        if self.waits_for_answers:
            await judged.wait()
            answer = None if load_error(analysis) else analysis.reply.text
        return Sent(flight, analysis.exchange.ending, analysis.status, answer)

    async def connected(self) -> None:
        await self._gate.connected()

    async def release(self) -> None:
        await self._gate.open()

    @asynccontextmanager
    async def judging(self) -> AsyncIterator[None]:
        """All that has finished is judged by the end of the block, however that ends."""
        try:
            with rare_collections() as self._note_request:
                async with asyncio.TaskGroup() as tasks:
                    analyzing = tasks.create_task(self._analyze_as_they_come())
                    yield
                    analyzing.cancel()
        except ExceptionGroup as group:
            error: Exception = group
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            raise error from None
        finally:
            deque(self._under_way, maxlen=0)
            while not self._backlog.empty():
                deque(self._slices(*self._backlog.get_nowait()), maxlen=0)

    async def _analyze_as_they_come(self) -> None:
        while True:
            self._under_way = self._slices(*await self._backlog.get())
            for _ in self._under_way:
                await asyncio.sleep(0)
            await asyncio.sleep(0)

    def _slices(self, analysis: Analysis, judged: asyncio.Event) -> Iterator[None]:
        yield from analyze_in_slices(analysis, self._tokenizer, self._route)
        self._take(analysis)
        judged.set()
