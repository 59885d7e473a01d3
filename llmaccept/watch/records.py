"""What the proxy notes as it goes. Times are in nanoseconds, on the monotonic clock."""

from msgspec import Struct

from llmaccept.wire.model.exchange import Ending, Request


class _Record(Struct, tag=True, array_like=True, gc=False): ...


class Began(_Record):
    """The head of a request has come from the client."""

    connection: int
    at: int
    unix_ns: int
    request: Request


class Asked(_Record):
    """Some of its body has."""

    connection: int
    data: bytes


class Answered(_Record):
    """One read from the server, with its HTTP framing."""

    connection: int
    at: int
    data: bytes


class Closed(_Record):
    """By the client ("left"), by the server ("complete"), or through a failure."""

    connection: int
    at: int
    ending: Ending
    error: str = ""


class Dropped(_Record):
    """Records were lost, since the judge had fallen too far behind."""

    requests: int  # that began in them


Record = Began | Asked | Answered | Closed | Dropped
