"""The placeholders in a scenario's texts: {mark} and {200 words}."""

import re

from msgspec.structs import replace

from llmaccept import filler
from llmaccept.errors import CannotRun
from llmaccept.wire.model.parts import Part, Text, ToolResult
from llmaccept.wire.model.prompt import Turn

MAX_FILLER_WORDS = 25_000_000
_PLACEHOLDER = re.compile(r"\{(?:mark|(\d+) words)\}", re.IGNORECASE)


def fill_turn(turn: Turn, mark: str) -> Turn:
    def filled(part: Part) -> Part:
        if isinstance(part, ToolResult):
            return replace(part, parts=list(map(filled, part.parts)))
        return replace(part, text=fill(part.text, mark)) if isinstance(part, Text) else part

    return Turn(turn.role, list(map(filled, turn.parts)), turn.extra)


def fill(text: str, mark: str) -> str:
    """Without a mark, each {mark} gets a new one."""

    def filled(match: re.Match[str]) -> str:
        if match[1] and int(match[1]) > MAX_FILLER_WORDS:
            raise CannotRun(f"A placeholder stands for at most {MAX_FILLER_WORDS:,} words.")
        return filler.words(int(match[1])) if match[1] else mark or filler.new_mark()

    return _PLACEHOLDER.sub(filled, text) if "{" in text else text


def filler_words(text: str) -> int:
    """How many words its placeholders stand for."""
    return sum(int(count) for count in _PLACEHOLDER.findall(text) if count)
