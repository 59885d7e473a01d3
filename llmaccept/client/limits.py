"""How long a response may take, and how large it may be."""

from dataclasses import dataclass

MAX_READS = 1_000_000


@dataclass(frozen=True)
class Limits:
    """The same for every transport. Each method says why a response was cut off, or else returns nothing."""

    timeout: float = 300.0
    idle_timeout: float = 60.0
    max_bytes: int = 64 << 20

    def too_large(self, size: int, reads: int) -> str:
        if size > self.max_bytes or reads > MAX_READS:
            return f"more than {self.max_bytes >> 20} MB or {MAX_READS:,} reads"
        return ""

    def too_slow(self, age: float, silence: float) -> str:
        if age >= self.timeout:
            return f"no end within the timeout of {self.timeout:g} s"
        return f"silence for the idle timeout of {self.idle_timeout:g} s" if silence >= self.idle_timeout else ""
