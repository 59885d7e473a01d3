"""The way from the proxy to the process that judges. The proxy never waits for it."""

import asyncio
import multiprocessing
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from typing import Any, Self

import msgspec

from llmaccept.watch.records import Began, Dropped, Record

ENDINGS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_MOST_WAITING_BYTES = 128 << 20
_BATCH_SECONDS = 0.1
_SIZE_BYTES = 4
Judge = Callable[[Iterator[Record]], int]  # returns the exit status


class Handover:
    """Make it before the event loop, since on Linux its process is forked."""

    def __init__(self, judge: Judge) -> None:
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._socket, theirs = socket.socketpair()
        self._process = context.Process(target=_work, args=(judge, theirs, self._socket), daemon=True)
        self._process.start()
        theirs.close()
        self._writer: asyncio.StreamWriter | None = None
        self._batch: list[Record] = []
        self._dropped: Dropped | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()  # if the proxy could not start, or after a second Ctrl-C

    async def open(self) -> None:
        _, self._writer = await asyncio.open_connection(sock=self._socket)

    def note(self, record: Record) -> None:
        if not self._batch:
            asyncio.get_running_loop().call_later(_BATCH_SECONDS, self._send)
        self._batch.append(record)

    async def close(self) -> None:
        """Once the judge has taken all that waits."""
        self._send(last=True)
        if writer := self._writer:
            self._writer = None
            writer.close()
            await writer.wait_closed()

    def wait(self) -> int:
        """Returns the judge's exit status."""
        self._socket.close()
        self._process.join()
        return int(self._process.exitcode) if self._process.exitcode in (0, 1) else 2

    def _send(self, last: bool = False) -> None:
        batch, self._batch = self._batch, []
        if self._writer is None:
            return
        if self._writer.is_closing() or not self._process.is_alive():
            self._writer = None
            print("Judging has stopped. Traffic still flows.", file=sys.stderr)
        elif self._writer.transport.get_write_buffer_size() > _MOST_WAITING_BYTES and not last:
            self._dropped = self._dropped or Dropped(0)
            self._dropped.requests += sum(isinstance(record, Began) for record in batch)
        else:
            data, self._dropped = msgspec.msgpack.encode([self._dropped, *batch] if self._dropped else batch), None
            self._writer.write(len(data).to_bytes(_SIZE_BYTES) + data)


def _work(judge: Judge, own: socket.socket, others: socket.socket) -> None:
    """It ends when the proxy does, however that ends, so the summary is still written."""
    others.close()
    for ending in ENDINGS:
        signal.signal(ending, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(19)
    sys.exit(judge(_records(own)))


def _records(connection: socket.socket) -> Iterator[Record]:
    decoder = msgspec.msgpack.Decoder(list[Record])
    with connection.makefile("rb") as stream:
        while (size := int.from_bytes(stream.read(_SIZE_BYTES))) and len(data := stream.read(size)) == size:
            yield from decoder.decode(data)
