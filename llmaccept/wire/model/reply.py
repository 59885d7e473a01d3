"""A reply: what a server answered, in no API's words."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from llmaccept.wire.model.prompt import Call, Thought, Turn

Finish = Literal["stop", "length", "tool_calls", "filter", "other"]


class Logprob(Struct):
    token: str
    logprob: float
    alternatives: int = 0

    def ranked(self) -> list[tuple[str, float]]:
        """Alternatives for the mock to send: the token itself, then ever less likely ones."""
        return [(self.token + "~" * rank, self.logprob - rank) for rank in range(self.alternatives)]


class Choice(Struct):
    text: str = ""
    thoughts: list[Thought] = []
    calls: list[Call] = []
    finish: Finish | None = None
    stop_sequence: str | None = None
    logprobs: list[Logprob] = []
    refusal: str = ""
    signature: str = ""

    @property
    def reasoning(self) -> str:
        return "".join(thought.text for thought in self.thoughts)

    def with_logprobs(self, pieces: list[str]) -> Iterator[tuple[str, list[Logprob]]]:
        """Each piece of the text, with the log probabilities of its tokens."""
        entries = iter(self.logprobs)
        for piece in pieces:
            covered, length = [], 0
            while self.logprobs and length < len(piece) and (entry := next(entries, None)):
                covered.append(entry)
                length += len(entry.token)
            yield piece, covered

    def as_turn(self) -> Turn:
        return Turn("assistant", self.text, calls=self.calls, thoughts=self.thoughts, signature=self.signature)


class Usage(Struct):
    input: int  # cached tokens included
    output: int  # reasoning included
    cached: int = 0
    reasoning: int = 0


class Reply(Struct):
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
