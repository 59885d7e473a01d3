"""Sockets that know when each read arrived, and when each write left.

On Linux that is the time at which the kernel received the packet, however busy this process was. Elsewhere it is the
time of the read. All times are on the monotonic clock.
"""

import socket
import ssl
import struct
import sys
from collections.abc import Callable
from time import monotonic_ns, time_ns
from typing import Any, NamedTuple

KERNEL_STAMPS = sys.platform == "linux"
_SO_TIMESTAMPNS = 35
_TIMESPEC = struct.Struct("@ll").unpack
_TCP_INFO = struct.Struct("@68xI28xI")  # the round trip in microseconds, and the count of packets sent again
_CONTROL_BYTES = 64
_READ_BYTES = 65536  # asyncio's 256 KB would cost a large allocation at every read
_STEP_NS = 100_000


def wall_offset() -> int:
    """Wall clock minus monotonic clock. The best of a few tries, since this thread may be paused between two calls."""
    samples = [(monotonic_ns(), time_ns(), monotonic_ns()) for _ in range(3)]
    before, wall, after = min(samples, key=lambda sample: sample[2] - sample[0])
    return wall - (before + after) // 2


class _SmallReads(ssl.SSLObject):
    def read(self, len: int = 1024, buffer: Any = None) -> bytes:
        """A TLS record holds at most 16 KB, and asyncio would allocate 256 KB for each."""
        return ssl.SSLObject.read(self, 16384 if buffer is None else len, buffer)


def tls_context(ca_file: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=ca_file)
    context.set_alpn_protocols(["http/1.1"])
    context.sslobject_class = _SmallReads
    return context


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
    """One connection, with the times of its reads and writes."""

    __slots__ = ("arrived", "before_read", "by_kernel", "closed_at", "dialled", "offset", "on_close", "writes")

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
        if KERNEL_STAMPS:
            data, control, _, _ = self.recvmsg(_READ_BYTES, _CONTROL_BYTES)
        else:
            data, control = super().recv(_READ_BYTES), []
        self._stamp(len(data), control)
        return data

    def recv_into(self, buffer: Any, nbytes: int = 0, flags: int = 0) -> int:
        """The way in which TLS reads."""
        self.before_read()
        if KERNEL_STAMPS:
            count, control, _, _ = self.recvmsg_into((buffer,), _CONTROL_BYTES)
        else:
            count, control = super().recv_into(buffer), []
        self._stamp(count, control)
        return count

    def close(self) -> None:
        self.on_close()
        self.release()
        super().close()

    def release(self) -> None:
        self.before_read = self.on_close = _nothing

    def _stamp(self, size: int, control: list[tuple[int, int, bytes]]) -> None:
        now = monotonic_ns()
        if not size:
            self.closed_at = now
            return
        if not control:
            self.arrived = now
            return
        self.by_kernel = True
        seconds, nanoseconds = _TIMESPEC(control[0][2])
        stamp = seconds * 1_000_000_000 + nanoseconds
        if -_STEP_NS < time_ns() - now - self.offset < _STEP_NS:
            arrived = stamp - self.offset
        else:
            # The wall clock has stepped, before or after the packet came. The wrong offset gives a time that is
            # either in the future or earlier than the right one.
            old, self.offset = self.offset, wall_offset()
            arrived = max((time for time in (stamp - old, stamp - self.offset) if time <= now), default=now)
        if arrived > self.arrived:
            self.arrived = arrived
