"""One process's part in a load test, and the way to have that done in another process."""

import asyncio
import multiprocessing
import pickle
import signal
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

from llmaccept.client import loop
from llmaccept.client.endpoint import Endpoint
from llmaccept.client.timed import TimedTransport
from llmaccept.errors import CannotRun
from llmaccept.load.budget import Budget
from llmaccept.load.driver import LocalDispatcher
from llmaccept.load.figures import load_error
from llmaccept.load.result import LoadResult
from llmaccept.load.schedule import Sent
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.timing import Tokenizer

_WINDOW_SECONDS = 1.0
_FINISH = "finish"


@dataclass(frozen=True)
class Brief:
    """All that a process must know. It is pickled."""

    endpoint: Endpoint
    budgets: tuple[Budget, ...] = ()
    reuse_connections: bool = False
    tokenizer: Tokenizer | None = None
    save: Callable[[Analysis], str] | None = None  # gives why it could not


class Worker(LocalDispatcher):
    """Keeps the figures of what it sends."""

    def __init__(
        self, brief: Brief, transport: TimedTransport, conversing: bool, observe: Callable[[Analysis], None]
    ) -> None:
        super().__init__(transport.send, self._record, brief.tokenizer, waits_for_answers=conversing)
        self.result = LoadResult(brief.budgets)
        self._save = brief.save
        self._observe = observe
        self._busy, self._window = 0.0, (time.monotonic(), time.process_time())

    @property
    def busy(self) -> float:
        """The share of a core that this process has lately used."""
        now, cpu = time.monotonic(), time.process_time()
        if (seconds := now - self._window[0]) >= _WINDOW_SECONDS:
            self._busy, self._window = (cpu - self._window[1]) / seconds, (now, cpu)
        return self._busy

    def _record(self, analysis: Analysis) -> None:
        self.result.record(analysis, load_error(analysis))
        self._observe(analysis)
        if self._save and not self.result.write_error:
            self.result.write_error = self._save(analysis)


class RemoteWorker:
    """Calls the methods of a `Worker` in a process of its own."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.busy = 0.0
        self._writer = writer
        self._numbers = count()
        self._calls: dict[int, asyncio.Future[Any]] = {}
        self._reading = asyncio.create_task(self._read_returns(reader))

    @classmethod
    async def start(cls, brief: Brief, conversing: bool) -> "RemoteWorker":
        """It is spawned, since a fork would hold this process's connections open."""
        ours, theirs = socket.socketpair()
        with theirs:
            process = multiprocessing.get_context("spawn").Process(target=_work, args=(theirs, brief, conversing))
            process.daemon = True
            await asyncio.to_thread(process.start)
        worker = cls(*await asyncio.open_connection(sock=ours))
        await worker.connected()
        return worker

    async def send(self, request: Request, queued: int, gated: bool) -> Sent:
        sent: Sent = await self._call("send", request, queued, gated)
        return sent

    async def connected(self) -> None:
        await self._call("connected")

    async def release(self) -> None:
        await self._call("release")

    async def finish(self) -> LoadResult:
        """What is still open is dropped."""
        try:
            result: LoadResult = await self._call(_FINISH)
            return result
        finally:
            self._reading.cancel()
            self._writer.close()

    async def _call(self, method: str, *arguments: object) -> Any:
        returned = self._calls[number := next(self._numbers)] = asyncio.get_running_loop().create_future()
        if self._reading.done():
            raise _crashed()
        _write(self._writer, (number, method, arguments))
        return await returned

    async def _read_returns(self, reader: asyncio.StreamReader) -> None:
        async for number, value, self.busy in _messages(reader):
            if not (returned := self._calls.pop(number)).done():
                returned.set_result(value)
        for returned in (each for each in self._calls.values() if not each.done()):
            returned.set_exception(_crashed())


def _crashed() -> CannotRun:
    return CannotRun("One of the load's processes has crashed.")


def _write(writer: asyncio.StreamWriter, message: object) -> None:
    data = pickle.dumps(message)
    writer.write(len(data).to_bytes(8) + data)


async def _messages(reader: asyncio.StreamReader) -> AsyncIterator[Any]:
    """Only this process and its own child hold the socket."""
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        for number in count(1):
            yield pickle.loads(await reader.readexactly(int.from_bytes(await reader.readexactly(8))))
            if not number % 4:
                await asyncio.sleep(0)


def _work(connection: socket.socket, brief: Brief, conversing: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when it is told to, or its parent has gone
    loop.run(_serve(connection, brief, conversing))


async def _serve(connection: socket.socket, brief: Brief, conversing: bool) -> None:
    reader, writer = await asyncio.open_connection(sock=connection)
    calls: set[asyncio.Task[None]] = set()

    async def call(number: int, method: str, arguments: tuple[object, ...]) -> None:
        _write(writer, (number, await getattr(worker, method)(*arguments), worker.busy))

    def forget(task: asyncio.Task[None]) -> None:
        calls.discard(task)
        if not task.cancelled() and task.exception():
            writer.close()

    async with TimedTransport(brief.endpoint, brief.reuse_connections) as transport:
        worker, number = Worker(brief, transport, conversing, lambda _: None), 0
        async with worker.judging():
            async for number, method, arguments in _messages(reader):
                if method == _FINISH:
                    break
                calls.add(task := asyncio.create_task(call(number, method, arguments)))
                task.add_done_callback(forget)
            for task in calls:
                task.cancel()
    _write(writer, (number, worker.result, 0.0))
    writer.close()
    with suppress(ConnectionError):
        await writer.wait_closed()
