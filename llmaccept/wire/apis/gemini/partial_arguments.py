"""The arguments of a call that Vertex streams value by value, each under its JSON path."""

import re
from typing import Any

from msgspec import Struct

from llmaccept.wire.model.exchange import Json
from llmaccept.wire.shape import json_text

_STEP = re.compile(r"""\.([^.\[]+)|\[['"](.*?)['"]\]|\[(\d{1,9})\]""")
_DEEPEST = 100


class PartialArgument(Struct, rename="camel", gc=False):
    """One value, or one piece of a string."""

    json_path: str = ""
    string_value: str | None = None
    number_value: int | float | None = None
    bool_value: bool | None = None


class PartialArguments:
    """The arguments so far."""

    def __init__(self, first: Json) -> None:
        self._root: Json = {"$": first}

    def add(self, piece: PartialArgument) -> bool:
        """Returns whether its path leads anywhere. The pieces of one string are joined."""
        steps = [int(index) if index else name or quoted for name, quoted, index in _STEP.findall(piece.json_path)]
        if not 0 < len(steps) <= _DEEPEST:
            return False
        home: Any = self._root
        key: str | int = "$"
        for step in steps:
            if home[key] is None:
                home[key] = [] if isinstance(step, int) else {}
            home, key = home[key], step
            if isinstance(home, dict) and isinstance(key, str):
                home.setdefault(key, None)
            elif isinstance(home, list) and isinstance(key, int) and key <= len(home):
                home += [None] * (key == len(home))
            else:
                return False
        if piece.string_value is not None:
            home[key] = (home[key] if isinstance(home[key], str) else "") + piece.string_value
        else:
            home[key] = piece.bool_value if piece.number_value is None else piece.number_value
        return True

    def text(self) -> str:
        return json_text(self._root["$"])
