"""A reply: what a server answered, in no API's words."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.parts import Call, HasParts, Part
from llmaccept.wire.model.prompt import Turn

Finish = Literal["stop", "length", "tool_calls", "filter", "other"]


class Logprob(Struct):
    """One token's log probability."""

    token: str
    logprob: float
    alternatives: int = 0

    def ranked(self) -> list[tuple[str, float]]:
        """Alternatives for the mock to send: the token itself, then ever less likely ones."""
        return [(self.token + "~" * rank, self.logprob - rank) for rank in range(self.alternatives)]


class Choice(Struct, HasParts):
    """One answer: its parts, and why it ended."""

    parts: list[Part] = []
    finish: Finish | None = None
    stop_sequence: str | None = None
    logprobs: list[Logprob] = []
    extra: Json = {}  # of its message

    def logprobs_by_delta(self) -> Callable[[str], list[Logprob]]:
        """Give it each delta of the text in turn, and it returns the log probabilities of that delta's tokens."""
        entries = iter(self.logprobs)

        def covering(delta: str) -> list[Logprob]:
            covered, length = [], 0
            while length < len(delta) and (entry := next(entries, None)):
                covered.append(entry)
                length += len(entry.token)
            return covered

        return covering

    def as_turn(self) -> Turn:
        return Turn("assistant", list(self.parts), self.extra)


class Usage(Struct):
    """Token counts. One that the server left out is negative."""

    input: int  # cached tokens included
    output: int  # reasoning included
    cached: int = 0
    reasoning: int = 0
    cache_writes: int = 0  # of the input

    @property
    def total(self) -> int:
        """Of the counts that the server gave."""
        return max(0, self.input) + max(0, self.output)


class Reply(Struct):
    """The choices and counts of a generation, or the result of a side route, or an error."""

    id: str = ""
    model: str = ""
    choices: list[Choice] = []
    usage: Usage | None = None
    error: str | None = None  # the server's message, if it refused or failed
    token_ids: list[int] | None = None
    models: list[str] = []
    vectors: list[list[float]] = []

    @property
    def first(self) -> Choice:
        return self.choices[0] if self.choices else Choice()

    @property
    def text(self) -> str:
        return self.first.text

    @property
    def calls(self) -> list[Call]:
        return self.first.calls

    @property
    def reasoned(self) -> bool:
        """Whether or not the reasoning is shown."""
        return bool(self.first.thoughts or (self.usage and self.usage.reasoning))
