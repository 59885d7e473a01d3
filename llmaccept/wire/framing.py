"""How a stream is cut into events. Each API names the framings that it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, NamedTuple

import msgspec

from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Request

Frame = tuple[int, bytes, bytes]  # its number from 1, its name, its data
Encoded = tuple[bytes, bool]  # an event's bytes, and whether it carries tokens


class Event(msgspec.Struct, gc=False):
    """An event for the mock to send."""

    data: Any  # a JSON value, or bytes as they stand
    name: str = ""
    tokens: bool = False  # whether it carries generated tokens, and so is paced

    def payload(self) -> bytes:
        return self.data if isinstance(self.data, bytes) else msgspec.json.encode(self.data)


class Frames(NamedTuple):
    """A body, cut up."""

    frames: Iterator[Frame]
    ends: Callable[[], list[int]]  # by frame number from 1, the offset at which it ends; call it after the last frame


class Framing(ABC):
    """One way to put events on the wire."""

    title: ClassVar[str]  # for findings, such as "an event stream"
    media_type: ClassVar[str]

    def is_asked_by(self, request: Request) -> bool:
        """Of an API's framings, a stream has the first that its request asks for."""
        return True

    @abstractmethod
    def recognises(self, body: bytes) -> bool:
        """Whether the body begins like this, whatever it is labelled."""

    @abstractmethod
    def split(self, body: bytes, findings: Findings) -> Frames:
        """Never raises. It reports what is wrong with the framing, and passes over it."""

    @abstractmethod
    def encode(self, events: Iterable[Event]) -> Iterator[Encoded]: ...
