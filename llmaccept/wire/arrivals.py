"""How much earlier than its stamp a part of a response may have come.

A stamp is never too early. While the client stalls, packets merge into one read, which has the stamp of the last of
them on the kernel's clock, and the time of the read on any other.
"""

from bisect import bisect_left, bisect_right

from llmaccept.wire.model.exchange import Stamps

_CATCHING_UP_NS = 2_000_000  # the first read after a stall may also hold a packet from just after it


class Arrivals:
    """The reads of one exchange, beside the client's stalls."""

    def __init__(self, stamps: Stamps) -> None:
        self.times = [time for time, _ in stamps.reads]
        self.stalls: list[tuple[int, int]] = []
        self._sizes = [size for _, size in stamps.reads]
        self._by_kernel = stamps.clock == "kernel"
        for start, end in stamps.stalls:
            if self.stalls and start <= self.stalls[-1][1]:
                start = self.stalls.pop()[0]
            self.stalls.append((start, end + _CATCHING_UP_NS))

    def uncertainty(self, stamp: int, not_before: int = 0) -> int:
        """In nanoseconds, for something that may have waited to be read."""
        at = bisect_right(self.stalls, stamp, key=lambda stall: stall[0]) - 1
        if at < 0 or stamp >= self.stalls[at][1]:
            return 0
        return max(0, stamp - max(self.stalls[at][0], not_before))

    def uncertainty_at(self, offset: int) -> int:
        """For the event that ends at this offset of the body. In the last read, the body's end may have come later."""
        last = len(self._sizes) - 1
        read = bisect_left(self._sizes, offset, 0, last)
        if self._by_kernel and offset == self._sizes[read] and read < last:
            return 0
        return self.uncertainty(self.times[read], self.times[read - 1] if read else 0)
