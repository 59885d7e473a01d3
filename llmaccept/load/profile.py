"""How requests are spread over time."""

from dataclasses import dataclass

MOST_IN_FLIGHT = 10_000


@dataclass(frozen=True)
class LoadProfile:
    """A number of users who each wait for their reply, or a rate of arrivals."""

    concurrency: int = 1  # the users; at a fixed rate, the most requests in flight
    rate: float | None = None
    poisson: bool = False
    duration: float | None = None  # after which no request starts
