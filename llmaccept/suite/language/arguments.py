"""The values in a step's text. A parameter's annotation says how its value is written."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from types import NoneType
from typing import Any, Literal, NamedTuple, NewType, get_args, get_origin

from llmaccept import quantities
from llmaccept.errors import suggestion
from llmaccept.suite.language.patterns import Pattern
from llmaccept.userfiles import plain_name
from llmaccept.wire.shape import parse_json

Duration = NewType("Duration", float)  # milliseconds
Percentile = NewType("Percentile", float)
Value = NewType("Value", object)  # quoted text, or any other JSON value
Table = list[dict[str, str]]  # by headings in lower case

QUOTED = r""""(?:[^"\\]|\\.)*"|"[^"]*"|["“”„][^"“”]*["“”]|'[^']*'|‘[^’]*’"""
_ESCAPES = {'"': '"', "n": "\n", "t": "\t", "\\": "\\"}


class Kind(NamedTuple):
    """How one type of value is written in a step, and how it is parsed."""

    pattern: str
    parse: Callable[[str], Any]
    parse_doc_string: Callable[[str], Any] | None = None


def unquoted(text: str) -> str:
    return re.sub(r'\\(["nt\\])', lambda match: _ESCAPES[match[1]], text[1:-1])


def _json(text: str) -> Any:
    try:
        return parse_json(text)
    except ValueError as error:
        raise ValueError(f"this is not JSON ({error})") from None


def _value(text: str) -> Any:
    if re.fullmatch(QUOTED, text):
        return unquoted(text)
    return _json(text.lower() if text.isalpha() else text if '"' in text else re.sub("[“”]", '"', text))


def _percentile(text: str) -> float:
    percent = 50.0 if text.lower() == "median" else float(re.sub(r"[^\d.]", "", text))
    if not 0 < percent <= 100:
        raise ValueError("a percentile lies between 0 and 100")
    return percent


def one_of(choices: dict[str, str], noun: str) -> Kind:
    """A quoted name from a list, which maps each way of writing it to its value."""
    plain = {plain_name(written): value for written, value in choices.items()}

    def parse(text: str) -> str:
        if (name := plain_name(unquoted(text).replace("’", "'"))) not in plain:
            raise ValueError(f"there is no {noun} {text}.{suggestion(unquoted(text), choices)}")
        return plain[name]

    return Kind(QUOTED, parse)


def bare_name(names: Iterable[str]) -> Kind:
    """One of these, without quotes."""
    choices = {plain_name(name): name for name in names}
    longest_first = sorted(choices.values(), key=len, reverse=True)
    pattern = "|".join(r"\s+".join(map(re.escape, name.split())).replace("'", "['’]") for name in longest_first)
    return Kind(pattern, lambda text: choices[plain_name(text.replace("’", "'"))])


KINDS: dict[Any, Kind] = {
    str: Kind(QUOTED, unquoted, str),
    int: Kind(rf"-?(?:{quantities.COUNT})", lambda text: int(text.replace(",", ""))),
    float: Kind(rf"-?(?:{quantities.NUMBER})", lambda text: float(text.replace(",", ""))),
    Duration: Kind(quantities.DURATION, quantities.milliseconds),
    Percentile: Kind(r"median|\d+(?:\.\d+)?(?:st|nd|rd|th)\s+percentile|p\d+(?:\.\d+)?", _percentile),
    Value: Kind(rf"{QUOTED}|-?\d+(?:\.\d+)?|true|false|null|\[.*\]|\{{.*\}}", _value, _json),
    Pattern: Kind(QUOTED, lambda text: Pattern(text[1:-1]), Pattern),
    Path: Kind(QUOTED, lambda text: Path(text[1:-1].replace("\\", "/"))),
}


def kind_of(annotation: Any) -> Kind:
    if NoneType in get_args(annotation):  # in an optional part of the pattern
        return kind_of(get_args(annotation)[0])
    if get_origin(annotation) is Literal:
        return bare_name(get_args(annotation))
    if own := next((meta for meta in getattr(annotation, "__metadata__", ()) if isinstance(meta, Kind)), None):
        return own
    if annotation not in KINDS:
        raise TypeError(f"a step cannot take a value of type {annotation}")
    return KINDS[annotation]
