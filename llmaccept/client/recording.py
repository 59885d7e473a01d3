"""One response as it comes in: its bytes, their times, and the limits on both."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic_ns

import aiohttp
from aiohttp.connector import Connection

from llmaccept.client.batches import body_sizes
from llmaccept.client.endpoint import Endpoint
from llmaccept.client.loop import read_ahead
from llmaccept.client.sockets import Setup, StampedSocket
from llmaccept.client.stalls import StallMonitor
from llmaccept.client.tls import Decrypting
from llmaccept.client.transport import Leave, SendOptions
from llmaccept.wire.model.exchange import Clock, Ending, Stamps

_LEAST_UNCERTAINTY_NS = 1_000_000
_GRACE_SECONDS, _GRACES = 0.25, 4


class Recording:
    """What is known of one exchange so far."""

    def __init__(
        self, endpoint: Endpoint, options: SendOptions, deadline: asyncio.Timeout, stall_monitor: StallMonitor
    ) -> None:
        self._began = monotonic_ns()
        self.started = self._began - options.queued
        self.socket: StampedSocket | None = None
        self.connected: int | None = None
        self.chunks: list[bytes] = []
        self.reads: list[tuple[int, int]] = []
        self.size = 0
        self.ending: Ending = "complete"
        self.error = ""
        self._limits = options.limits or endpoint.limits
        self._gate, self._flight = options.gate, options.flight
        self._feed: Callable[[bytes], None] | None = None  # aiohttp's parser
        self._tls: Decrypting | None = None
        self._two_layers = (endpoint.proxy or "").startswith("https:")
        self._deadline = deadline
        self._leave_after = options.leave_after
        self._stall_monitor = stall_monitor
        self._queued = options.queued
        self._setup = Setup()
        self._start_uncertainty = 0
        self._headers: int | None = None
        self._graces = _GRACES
        self._timer: asyncio.TimerHandle | None = None
        self._check_time()
        if self._gate:
            self._gate.expect(self)

    def take_connection(self, connection: Connection, socket: StampedSocket | None) -> None:
        self.socket, self.connected = socket, monotonic_ns() - self.started
        if socket:
            self._setup = socket.hand_over()
            read_ahead(socket)
        if connection.protocol is not None and connection.transport and not self._two_layers:
            self._feed, self._tls = connection.protocol.data_received, connection.transport.get_extra_info("ssl_object")
        if self._gate:
            self._gate.hold(self, connection.protocol)

    def take_headers(self) -> None:
        """Move the start up by this process's own delay before it wrote, which is no part of the server's time."""
        if self.socket and (writes := self.socket.writes):
            first, setup = writes[0], self._setup
            self.connected = self._queued + setup.nanoseconds
            self.started = first.before - self.connected
            uncertainty = setup.uncertainty + first.after - first.before
            if len(writes) > 1:
                uncertainty += self._stall_monitor.stalled(first.after, writes[-1].after)
            if not setup.exact:
                uncertainty += min(setup.nanoseconds, self._stall_monitor.stalled(self._began, first.before))
            self._start_uncertainty = uncertainty if uncertainty >= _LEAST_UNCERTAINTY_NS else 0
        self._headers = self.arrived()

    def stamps(self, wall_offset: int) -> Stamps:
        socket, stalls = self.socket, self._stall_monitor.since(self.started)
        clock: Clock = "kernel" if socket and socket.by_kernel else "arrival"
        if self.ending != "complete":
            ended = monotonic_ns() - self.started
        else:
            ended = socket.closed_at - self.started if socket and socket.closed_at else self.arrived()
        if flight := self._flight:
            flight.ended = self.started + ended
            if socket and socket.writes and not flight.written:
                flight.written = socket.writes[0].before
                flight.began = flight.written - self._setup.nanoseconds
        return Stamps(
            self.started + wall_offset, self.reads, self.connected, self._headers, ended, clock, stalls,
            self._start_uncertainty, bool(socket and socket.closed_at),
        )  # fmt: skip

    def arrived(self) -> int:
        """When the latest bytes came, from the start."""
        latest = self.socket.arrived if self.socket else 0
        return (latest if latest > self.started else monotonic_ns()) - self.started

    def end(self, ending: Ending, error: str = "") -> None:
        """Only the first cause counts: the others follow from it."""
        if self.ending == "complete":
            self.ending, self.error = ending, error

    def close(self) -> None:
        if self._gate:
            self._gate.give_up(self)
        self._feed = self._tls = None
        if self._timer:
            self._timer.cancel()
        if self.socket:
            self.socket.release()

    async def read_body(self, response: aiohttp.ClientResponse, hand_on: Callable[[bytes], None] | None) -> None:
        content, socket = response.content, self.socket
        if socket:
            socket.on_close = lambda: self._closed(content)
        inflates = "content-encoding" in response.headers
        if socket and sys.platform != "win32" and not inflates and not hand_on and not content.is_eof():
            # Waking this task for every event would cost more than all else together. So the socket collects what
            # has come just before asyncio reads again.
            socket.before_read = partial(self._catch_up, content, socket)
            socket.eager = self._feed is None or "content-length" in response.headers
            await content.wait_eof()
        try:
            if hand_on:
                hand_on(b"")
            while self.ending == "complete" and (data := await content.readany()):
                self._keep(data, self.arrived())
                if hand_on:
                    hand_on(data)
        except Leave:
            if not content.at_eof():
                self.end("left")

    def _catch_up(self, content: aiohttp.StreamReader, socket: StampedSocket) -> None:
        """Parse the reads that wait. The last is left to asyncio, which knows how connections end."""
        if content.exception() is not None:
            return
        if content.total_bytes > self.size:
            self._keep(content.read_nowait(), socket.arrived - self.started)
        if (count := len(socket.waiting) - (self.ending == "complete")) < 1 or not (feed := self._feed):
            return
        reads, times = socket.take(count)
        sizes = body_sizes(self._tls.decrypted(reads) if self._tls else reads, feed, content)
        if sizes and content.is_eof():
            socket.arrived = times[len(sizes) - 1]
        started = self.started
        growth = zip(times, sizes, [self.size, *sizes], strict=False)
        grown = [(time - started, size) for time, size, before in growth if size > before]
        if grown and content.exception() is None:
            self.reads += grown[:-1]
            self._keep(content.read_nowait(), grown[-1][0])
        if content.is_eof() and self.ending == "complete":
            raise BlockingIOError  # what is left is no part of this response

    def _keep(self, data: bytes, arrived: int) -> None:
        self.chunks.append(data)
        self.size += len(data)
        self.reads.append((arrived, self.size))
        if error := self._limits.too_large(self.size, len(self.reads)):
            self._stop("too-large", error)

    def _closed(self, content: aiohttp.StreamReader) -> None:
        """aiohttp closes the connection on a malformed chunk without waking the reader."""

        def wake() -> None:
            if not content.is_eof() and content.exception() is None:
                content.set_exception(aiohttp.ClientPayloadError("malformed HTTP chunk"))

        if self.socket:
            with suppress(BlockingIOError):
                self.socket.before_read()
        asyncio.get_running_loop().call_soon(wake)

    def _stop(self, ending: Ending, error: str = "") -> None:
        if self.ending == "complete":
            self.end(ending, error)
            if self.socket:
                self.socket.before_read()
                self.socket.release()
            self._deadline.reschedule(0)

    def _check_time(self) -> None:
        """One timer for all limits, set again when it fires, so that a read costs no timer."""
        now, limits, socket = monotonic_ns(), self._limits, self.socket
        last_read = self.started + self.reads[-1][0] if self.reads else 0
        last_write = socket.writes[-1].after if socket and socket.writes else 0
        began = self._began
        if self._gate and socket:  # its wait for the others is not the server's time
            began = socket.writes[0].before if socket.writes else now
        heard = max(began, last_read, last_write, socket.arrived if socket else 0)
        heard = now if socket and socket.waiting else heard
        age, silence = (now - began) / 1e9, (now - heard) / 1e9
        leave_in = limits.timeout if self._leave_after is None else self._leave_after - age
        wait = min(leave_in, limits.timeout - age, limits.idle_timeout - silence)
        if leave_in <= 0:
            self._stop("left")
        elif wait > 0:
            self._timer = asyncio.get_running_loop().call_later(wait, self._check_time)
        elif (
            self._graces
            and self._stall_monitor.stalled(now - int(_GRACE_SECONDS * 1e9), now) > _GRACE_SECONDS * 1e9 / 2
        ):
            self._graces -= 1  # this process has just woken, and the answer may be waiting unread
            self._timer = asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._check_time)
        else:
            self._stop("timeout", limits.too_slow(age, silence))
