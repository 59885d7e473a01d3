"""One request on its way through the mock. Faults and scripts work by changing it."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from llmaccept.mock.pacer import Write
from llmaccept.mock.tokens import tokenize
from llmaccept.wire.api import Api, Split
from llmaccept.wire.framing import Event
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Reply

DEFAULT_RATE = 4000.0


@dataclass
class TokenSchedule:
    """When the tokens of a reply are due."""

    first_token: float = 0.0  # seconds
    rate: float = DEFAULT_RATE  # tokens a second; 0 is as fast as the socket takes them
    jitter: float = 0.0  # seconds by which each token may be late
    tokens_per_event: int = 1


@dataclass
class Crowd:
    """What requests can know of each other."""

    requests: dict["MockRequest", None] = field(default_factory=dict)  # in order of arrival
    busy_until: float = 0.0


@dataclass(eq=False)
class MockRequest:
    """The request, and what each stage has made of it so far."""

    api: Api
    http: Request
    crowd: Crowd
    arrived: float
    prompt: Prompt = field(default_factory=Prompt)
    needs_key: bool = True
    is_retry: bool = False  # of a gateway
    reply: Reply = field(default_factory=Reply)
    split: Split = tokenize
    schedule: TokenSchedule = field(default_factory=TokenSchedule)
    body: Json = field(default_factory=dict)  # if unstreamed
    events: list[Event] = field(default_factory=list)  # if streamed, and only while a fault looks at them
    content_type: str = "application/json"
    # What a fault does to the bytes, and to the connection after the last of them.
    rewrite: Callable[[Iterator[Write]], Iterator[Write]] | None = None
    linger: float = 0.0
    hang_up: Callable[[asyncio.Transport], None] | None = None
    on_leave: Callable[[], None] | None = None
    sent: list[int] = field(default_factory=list)  # when each token left, or each write if they are kept
    kept: list[bytes] | None = None  # the writes, for an upstream's record

    @property
    def others(self) -> list["MockRequest"]:
        return [request for request in self.crowd.requests if request is not self]
