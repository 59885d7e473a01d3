"""The requests of `llmaccept load`."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from llmaccept import filler
from llmaccept.errors import CannotRun
from llmaccept.targets.server import Server
from llmaccept.userfiles import read_text
from llmaccept.wire.apis import APIS
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.shape import parse_object

_QUESTION_TOKENS = 16  # those of the mark and the question
_Conversation = tuple[str, list[Turn]]  # its API, and its turns so far


def made_prompt(prompt_tokens: int, max_tokens: int) -> str:
    """It asks for more than the limit allows, so that every reply has the same length."""
    padding = filler.words(max(0, prompt_tokens - _QUESTION_TOKENS))
    return f"{padding} Write a story of at least {2 * max_tokens} words.".strip()


def read_prompts(path: Path) -> list[str]:
    texts, as_json = [], path.suffix.lower() in (".jsonl", ".ndjson", ".json")
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        fields = (
            {key.lower(): value for key, value in (parse_object(line) or {}).items()} if as_json else {"text": line}
        )
        if not isinstance(text := fields.get("prompt", fields.get("text")), str):
            raise CannotRun(f'{path}:{number}: expected one JSON object on each line, with a "prompt" or a "text".')
        texts.append(text.strip())
    if not texts:
        raise CannotRun(f"{path} holds no prompt.")
    return texts


@dataclass
class Workload:
    """Requests without end. Each goes on with a conversation that has had its answer, or else opens one."""

    server: Server
    apis: list[str]
    texts: list[str]
    max_tokens: int
    stream: bool = True
    shared_prefix: int = 0  # the tokens of a system prompt that all have
    turns: int = 1

    def __post_init__(self) -> None:
        self._apis, self._texts = cycle(self.apis), cycle(self.texts)
        prefix = f"{filler.new_mark()}: {filler.words(self.shared_prefix)}"  # marked, so no earlier run has cached it
        self._instructions = Turn("system", prefix) if self.shared_prefix else None
        self._asked: dict[int, _Conversation] = {}  # by the id of its latest request
        self._answered: deque[_Conversation] = deque()

    def __iter__(self) -> Iterator[Request]:
        while True:
            api, turns = self._answered.popleft() if self._answered else (next(self._apis), [])
            request = self._request(api, turns := [*turns, self._question()])
            if len(turns) < 2 * self.turns - 1:
                self._asked[id(request)] = api, turns
            yield request

    def openings(self) -> Iterator[Request]:
        """That nothing follows, as for warming up."""
        return (self._request(api, [self._question()]) for api in self._apis)

    def note(self, request: Request, answer: str | None) -> None:
        """A conversation ends at an error. An answer that is all reasoning gets a word, since none may be empty."""
        if (conversation := self._asked.pop(id(request), None)) and answer is not None:
            api, turns = conversation
            self._answered.append((api, [*turns, Turn("assistant", answer if answer.strip() else "OK.")]))

    def _question(self) -> Turn:
        """Its mark is its own, so that a prefix cache finds only what is meant to be shared."""
        return Turn("user", f"{filler.new_mark()}: {next(self._texts)}")

    def _request(self, api: str, turns: list[Turn]) -> Request:
        prompt = Prompt(model=self.server.model, instructions=self._instructions, turns=turns, stream=self.stream)
        prompt.max_tokens = self.max_tokens
        return self.server.generation(APIS[api], prompt)
