"""Sockets that know when each read arrived, and when each write left.

On Linux that is the time at which the kernel received the packet, however busy this process was. Elsewhere it is the
time of the read. All times are on the monotonic clock.
"""

import socket
import struct
import sys
from collections.abc import Callable
from itertools import accumulate
from time import monotonic_ns, time_ns
from typing import Any, NamedTuple

KERNEL_STAMPS = sys.platform == "linux"
_SO_TIMESTAMPNS = 35
_TIMESPEC = struct.Struct("@ll")
_TCP_INFO = struct.Struct("@68xI28xI")  # the round trip in microseconds, and the count of packets sent again
CONTROL_BYTES = 64
READ_BYTES = 65536  # asyncio's 256 KB would cost a large allocation at every read
_STEP_NS = 100_000


def wall_offset() -> int:
    """Wall clock minus monotonic clock. The best of a few tries, since this thread may be paused between two calls."""
    samples = [(monotonic_ns(), time_ns(), monotonic_ns()) for _ in range(3)]
    before, wall, after = min(samples, key=lambda sample: sample[2] - sample[0])
    return wall - (before + after) // 2


def _nothing() -> None:
    pass


class Write(NamedTuple):
    """The bytes left between `before` and `after`."""

    before: int
    after: int
    last_arrival: int


class Setup(NamedTuple):
    """What opening a connection took of the network and the server. This process's own share is left out."""

    nanoseconds: int = 0
    uncertainty: int = 0  # by which it may be too long
    exact: bool = True  # or any stall meanwhile adds to the uncertainty


class StampedSocket(socket.socket):
    """One connection, with the times of its reads and writes. Reads that the loop has made ahead wait in it."""

    __slots__ = (
        "arrived", "before_read", "by_kernel", "closed_at", "dialled", "eager", "error", "last_size", "offset",
        "on_close", "register", "stamps", "swept_at", "unstamped", "waiting", "writes",
    )  # fmt: skip

    def __init__(self, family: int, kind: int, protocol: int) -> None:
        super().__init__(family, kind, protocol)
        self.arrived = 0
        self.closed_at = 0  # when the peer was found to have closed, which the kernel does not stamp
        self.dialled = 0
        self.writes: list[Write] = []
        self.by_kernel = False  # whether the kernel has stamped any read; some sandboxes never do
        self.offset = wall_offset()
        self.before_read: Callable[[], None] = _nothing
        self.on_close: Callable[[], None] = _nothing
        self.register: dict[int, StampedSocket] = {}  # the loop's, if it reads ahead
        self.waiting: list[bytes] = []
        self.stamps: list[bytes] = []  # theirs, as the kernel gave them
        self.unstamped = 0  # how many of those are only the time of the read
        self.error: OSError | None = None  # what came after them
        self.eager = True  # whether someone waits for each read
        self.last_size = self.swept_at = 0
        if KERNEL_STAMPS:
            self.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)

    def connect(self, address: Any, /) -> None:
        self.dialled = monotonic_ns()
        super().connect(address)

    def send(self, data: Any, flags: int = 0, /) -> int:
        before, count = monotonic_ns(), super().send(data, flags)
        self.writes.append(Write(before, monotonic_ns(), self.arrived))
        return count

    def sendmsg(self, *arguments: Any) -> int:
        before, count = monotonic_ns(), super().sendmsg(*arguments)
        self.writes.append(Write(before, monotonic_ns(), self.arrived))
        return count

    def hand_over(self) -> Setup:
        """From now on, `writes` are those of one request. A connection that is used again has no setup."""
        handshake, dialled, self.writes, self.dialled = self.writes, self.dialled, [], 0
        if not dialled:
            return Setup()
        connecting, exact = (handshake[0].before if handshake else monotonic_ns()) - dialled, False
        if KERNEL_STAMPS:
            round_trip, resent = _TCP_INFO.unpack(self.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_INFO.size))
            if exact := not resent:
                connecting = min(connecting, 1000 * round_trip)
        answers = [*(write.last_arrival for write in handshake[1:]), self.arrived]
        waits = (max(0, answer - write.before) for write, answer in zip(handshake, answers, strict=False))
        uncertainty = sum(write.after - write.before for write in handshake)
        return Setup(connecting + sum(waits), uncertainty, exact and (self.by_kernel or not handshake))

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        self.before_read()
        if not self.waiting:
            self._read()
        if not self.waiting:
            self.closed_at = monotonic_ns()
            return b""
        return self.take(1)[0][0]

    def recv_into(self, buffer: Any, nbytes: int = 0, flags: int = 0) -> int:
        """The way in which TLS reads. Its buffer is larger than any read."""
        data = self.recv(READ_BYTES)
        buffer[: len(data)] = data
        return len(data)

    def _read(self) -> None:
        if error := self.error:
            self.error = None
            raise error
        data, control = self.recvmsg(READ_BYTES, CONTROL_BYTES)[:2] if KERNEL_STAMPS else (super().recv(READ_BYTES), [])
        if control and data:
            self.waiting.append(data)
            self.stamps.append(control[0][2])
        else:
            self.keep_unstamped(data)

    def keep_unstamped(self, data: bytes) -> None:
        """The end of the connection is not kept, since the next read finds it again."""
        if data:
            self.waiting.append(data)
            self.stamps.append(_TIMESPEC.pack(*divmod(time_ns(), 1_000_000_000)))
            self.unstamped += 1

    def take(self, count: int) -> tuple[list[bytes], list[int]]:
        """The oldest reads that wait, and when they arrived."""
        reads, stamps = self.waiting[:count], _TIMESPEC.iter_unpack(b"".join(self.stamps[:count]))
        self.by_kernel |= len(self.waiting) > self.unstamped
        del self.waiting[:count], self.stamps[:count]
        self.unstamped, self.swept_at = min(self.unstamped, len(self.waiting)), 0
        now, offset = monotonic_ns(), self.offset
        times = [seconds * 1_000_000_000 + nanoseconds - offset for seconds, nanoseconds in stamps]
        if not -_STEP_NS < time_ns() - now - offset < _STEP_NS:
            # The wall clock has stepped, before or after a packet came. The wrong offset gives a time that is either
            # in the future or earlier than the right one.
            step = wall_offset() - offset
            times = [max((each for each in (time, time - step) if each <= now), default=now) for time in times]
            self.offset += 0 if self.waiting else step
        if times[0] < self.arrived or times != sorted(times):
            times = list(accumulate(times, max, initial=self.arrived))[1:]
        self.arrived = times[-1]
        return reads, times

    def close(self) -> None:
        self.on_close()
        self.release()
        self.register.pop(self.fileno(), None)
        self.waiting.clear()
        super().close()

    def release(self) -> None:
        self.before_read = self.on_close = _nothing
        self.eager = True
