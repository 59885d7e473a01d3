"""The one interface through which every request is sent."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from llmaccept.client.gate import Gate
from llmaccept.client.limits import Limits
from llmaccept.wire.model.exchange import Exchange, Request, Response

HEADERS = {"accept-encoding": "identity", "user-agent": "llmaccept"}  # unless the request has its own
# Gets the response, still without a body: first with no data, once its headers are in, and then with each read.
Listener = Callable[[Response, bytes], None]


class Leave(Exception):
    """Raised by a listener, to close the connection as a client that has heard enough does."""


@dataclass
class Flight:
    """When a request was with the server, on the monotonic clock. The transport fills it in."""

    began: int = 0  # its writing, less the time to connect
    written: int = 0  # 0 if it never was
    ended: int = 0


@dataclass(frozen=True)
class SendOptions:
    """What may differ from one request to the next."""

    listener: Listener | None = None
    leave_after: float | None = None  # seconds
    limits: Limits | None = None  # in place of the endpoint's
    keep_alive: bool = False  # the requests of one step share a connection
    queued: int = 0  # the nanoseconds that the server has made it wait already, which count in its times
    gate: Gate | None = None  # that holds it back, once it has connected
    flight: Flight | None = None


DEFAULT_OPTIONS = SendOptions()


class Transport(ABC):
    """Sends requests to one endpoint."""

    @abstractmethod
    async def send(self, request: Request, options: SendOptions = DEFAULT_OPTIONS) -> Exchange:
        """A body of bytes is sent as it stands. The exchange holds this very request."""


def leave_at_first_read(_response: Response, data: bytes) -> None:
    if data:
        raise Leave
