"""The requests of `llmaccept load`."""

from collections.abc import Iterator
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


def endless_requests(
    server: Server, apis: list[str], texts: list[str], max_tokens: int, stream: bool
) -> Iterator[Request]:
    """Each prompt begins with a mark of its own, so that a prefix cache does not flatter the server."""
    for api, text in zip(cycle(apis), cycle(texts), strict=False):
        turns = [Turn("user", f"{filler.new_mark()}: {text}")]
        yield server.generation(
            APIS[api], Prompt(model=server.model, turns=turns, stream=stream, max_tokens=max_tokens)
        )
