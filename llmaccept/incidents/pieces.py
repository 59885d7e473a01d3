"""A request taken apart, so that any choice of its pieces can be put together as a request that is still well-formed.

A piece is a header, a query parameter, a field, an item of a list, or the words of a long text.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from llmaccept.wire.anatomy import (
    ID_FIELDS,
    JSON_TEXT_FIELD,
    OWN_NAMES_FIELD,
    TEXT_FIELDS,
    VERBATIM_FIELDS,
    VITAL_FIELDS,
)
from llmaccept.wire.api import Api
from llmaccept.wire.fields import MISSING, as_object, get_field
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.shape import json_text

Piece = tuple[str | int | None, ...]  # a path. None at its end stands for the words of the text there.
_SHORT_TEXT, _SHORT_WORD, _STAND_IN = 8, 64, "Hi"


def children(value: Any) -> Iterable[tuple[Any, Any]]:
    return value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()


def walk(value: Any, path: Piece = ()) -> Iterator[tuple[Piece, Any]]:
    """Each value before those inside it."""
    for key, inner in children(value):
        yield (*path, key), inner
        yield from walk(inner, (*path, key))


class Pieces:
    """`whole` has the keys "headers", "query" and "body"."""

    def __init__(self, api: Api, whole: Json) -> None:
        self._whole = whole
        # The limit stays, or a smaller request could cost more.
        limits = [fields["max_tokens"] for fields in (api.fields, api.newer_fields) if "max_tokens" in fields]
        paths = [
            ("body", *path.split("."))
            for path in (api.prompt_field, *limits)
            if get_field(whole["body"], path) is not MISSING
        ]
        self._fixed = {path[:length] for path in paths for length in range(1, len(path) + 1)} | {
            ("headers",),
            ("query",),
        }
        self._by_id: dict[str, list[Piece]] = {}
        for path, value in walk(whole):
            if path[-1] in ID_FIELDS and isinstance(value, str) and self.is_vital(path):
                self._by_id.setdefault(value, []).append(path)

    def is_vital(self, path: Piece) -> bool:
        in_body = path[0] == "body" and len(path) > 1 and path[-2] != OWN_NAMES_FIELD
        return path in self._fixed or (in_body and path[-1] in VITAL_FIELDS and (len(path) > 2 or path[-1] == "model"))

    def is_prose(self, path: Piece, value: Any) -> bool:
        """Or any other long text, such as a log, or one in a script without spaces."""
        if not isinstance(value, str) or path[0] != "body" or path[-1] in VERBATIM_FIELDS:
            return False
        if path[-1] in TEXT_FIELDS:
            return value not in ("", _STAND_IN)
        return len(value) > (_SHORT_WORD if value.isascii() and len(value.split(None, 1)) < 2 else _SHORT_TEXT)

    def all(self) -> list[Piece]:
        """Small settings go with large ones, as a tool choice does with tools, so they come after those."""

        def order(pair: tuple[str, Any]) -> int:
            return -len(json_text(pair[1])) if isinstance(pair[1], dict | list) else -(1 << 62)

        found: list[Piece] = []
        for path, value in walk(self._whole | {"body": dict(sorted(self._whole["body"].items(), key=order))}):
            found += [] if self.is_vital(path) else [path]
            found += [(*path, None)] if self.is_prose(path, value) else []
        return found

    def together(self, pieces: Iterable[Piece]) -> Json:
        """With all that holds them, and the other half of any call and result."""
        kept: set[Piece] = set()
        while True:
            kept |= {piece[:length] for piece in pieces for length in range(1, len(piece) + 1)}
            whole: Json = self._build(self._whole, (), kept)
            ids = {value for path, value in walk(whole) if path[-1] in ID_FIELDS and isinstance(value, str)}
            if not (pieces := [path for id in ids for path in self._by_id.get(id, ()) if path not in kept]):
                return whole

    def _build(self, value: Any, path: Piece, kept: set[Piece]) -> Any:
        if isinstance(value, dict):
            names = [name for name in value if (*path, name) in kept or self.is_vital((*path, name))]
            return {name: self._build(value[name], (*path, name), kept) for name in names}
        if isinstance(value, list):
            places = [at for at in range(len(value)) if (*path, at) in kept]
            return [self._build(value[at], (*path, at), kept) for at in _well_formed(value, places)]
        if self.is_prose(path, value) and (*path, None) not in kept:
            return "{}" if path[-1] == JSON_TEXT_FIELD else _STAND_IN
        return value


def _well_formed(items: list[Any], places: list[int]) -> list[int]:
    """No list is emptied, and a conversation keeps its first question."""
    question = next((at for at, item in enumerate(items) if as_object(item).get("role") == "user"), None)
    if question is not None:
        return sorted({question, *places})
    return places or [0] * bool(items)


def replaced(value: Any, path: Piece, new: Any) -> Any:
    """A copy, without that item or field if `new` is MISSING."""
    if not path:
        return new
    pairs = [(key, replaced(inner, path[1:], new) if key == path[0] else inner) for key, inner in children(value)]
    kept = [(key, inner) for key, inner in pairs if inner is not MISSING]
    return dict(kept) if isinstance(value, dict) else [inner for _, inner in kept]
