"""What a fault is."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from llmaccept.mock.request import MockRequest

# door: before the key is checked. prompt: before the model sees it. reply: before it is encoded. wire: after that.
Stage = Literal["door", "prompt", "reply", "wire"]
Apply = Callable[[MockRequest], None]


class Fault(NamedTuple):
    """A named change to a request, made at one stage."""

    name: str
    kind: str
    stage: Stage
    apply: Apply

    def at(self, stage: Stage, request: MockRequest) -> None:
        if stage == self.stage:
            self.apply(request)


class Page(Exception):
    """Raised to answer with HTML, as a proxy does."""

    def __init__(self, status: int, html: str) -> None:
        super().__init__(status)
        self.status = status
        self.html = html


FAULTS: dict[str, Fault] = {}


def fault(stage: Stage, name: str = "") -> Callable[[Apply], Apply]:
    """Register a function as a fault. Its module is its kind, and its docstring its description."""

    def register(apply: Apply) -> Apply:
        written = name or apply.__name__.replace("_", "-")
        FAULTS[written] = Fault(written, apply.__module__.rpartition(".")[2], stage, apply)
        return apply

    return register
