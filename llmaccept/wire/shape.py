"""JSON held against a declared shape.

A shape is a msgspec Struct. A payload that fits is decoded in one call. One that does not is walked field by field:
each mismatch is reported and replaced by a blank, so that the rest can still be read.
"""

import re
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar, Union, cast, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from llmaccept.wire import rules
from llmaccept.wire.fields import MISSING
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.rules import Rule

T = TypeVar("T")
ABSENT = -1  # the blank for a number
Count = Annotated[int, Meta(ge=0)]
Name = Annotated[str, Meta(min_length=1)]
DETAIL = Meta(extra={"rule": rules.SHAPE_DETAIL})  # marks a field that clients can do without

SURROGATES = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][\da-f]{2})", re.IGNORECASE)
_WAYS = {NoneType: "null", str: "text", int: "number", float: "fraction", bool: "boolean", list: "list", dict: "object"}
_NOUNS = {str: "a string", int: "an integer", float: "a number", bool: "true or false", NoneType: "null"}


class Unknown(Struct):
    """Stands in for a member of a tagged union that the shape does not list. APIs add such types freely."""

    type: str


def parse_json(data: bytes | str) -> Any:
    """Raises ValueError. Bytes and escapes that are no character become U+FFFD, for the rules on text to find."""
    text = data.decode(errors="replace") if isinstance(data, bytes) else data
    if "\\ud" in text or "\\uD" in text:
        text = SURROGATES.sub(lambda match: "\ufffd" if match[1] else match[0], text)
    try:
        return msgspec.json.decode(text)
    except RecursionError:
        raise ValueError("JSON is nested too deeply") from None


def parse_object(data: bytes | str) -> dict[str, Any] | None:
    try:
        value = parse_json(data)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def json_text(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def given(**fields: Any) -> dict[str, Any]:
    """The fields that are not None."""
    return {name: value for name, value in fields.items() if value is not None}


class Shape(Generic[T]):
    """A type, with a strict and a lenient way to decode it."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind
        self.decode = msgspec.json.Decoder(kind).decode

    def fit(self, value: Any, findings: Findings, path: str = "", owner: str = "") -> T:
        """`owner` says what kind of payload it is, if it has no type to say so."""
        return cast(T, _fit(value, self.kind, _Place(path, owner), rules.SHAPE_FIELD, findings))


class _Place(NamedTuple):
    path: str
    owner: str  # the types of the objects that it is in

    def field(self, name: str) -> "_Place":
        return _Place(f"{self.path}.{name}" if self.path else name, self.owner)

    def report(self, findings: Findings, rule: Rule, expected: str, value: Any) -> None:
        way = "missing" if value is MISSING else "empty" if value == "" else _WAYS.get(type(value), "other")
        got = "nothing" if value is MISSING else quote(value)
        findings.add(rule, self.path, expected, got, f"{way} in {self.owner}" if self.owner else way)


def _fit(value: Any, kind: Any, place: _Place, rule: Rule, findings: Findings) -> Any:
    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, RecursionError):
        pass
    rule = _rule(kind) or rule
    options = _options(kind)
    lists = [option for option in options if get_origin(option) is list]
    if isinstance(value, list) and lists and not _converts(value, lists[0]):  # or else only its length is wrong
        (item_kind,) = get_args(lists[0])
        return [_fit(item, item_kind, _Place(f"{place.path}[]", place.owner), rule, findings) for item in value]
    structs = [option for option in options if _is_struct(option)]
    if isinstance(value, dict) and structs:
        return _fit_struct(value, structs, place, rule, findings)
    place.report(findings, rule, _describe(kind), value)
    return _blank(kind)


def _converts(value: Any, kind: Any) -> bool:
    try:
        msgspec.convert(value, kind)
    except (msgspec.ValidationError, RecursionError):
        return False
    return True


def _fit_struct(value: dict[str, Any], structs: list[Any], place: _Place, rule: Rule, findings: Findings) -> Any:
    kind = structs[0]
    if kind.__struct_config__.tag is not None:
        tag = value.get("type", MISSING)
        if not isinstance(tag, str):
            place.field("type").report(findings, rule, "a string", tag)
            return Unknown("")
        kind = next((struct for struct in structs if struct.__struct_config__.tag == tag), None)
        if kind is None:
            return Unknown(tag)
        place = _Place(place.path, f"{place.owner} {tag}".lstrip())
    fitted = {}
    for field in _fields(kind):
        inner = place.field(field.encode_name)
        if field.encode_name in value:
            fitted[field.name] = _fit(value[field.encode_name], field.type, inner, rule, findings)
        elif field.required:
            inner.report(findings, _rule(field.type) or rule, _describe(field.type), MISSING)
            fitted[field.name] = _blank(field.type)
    return kind(**fitted)


@cache
def _fields(kind: type[Struct]) -> tuple[msgspec.structs.FieldInfo, ...]:
    return msgspec.structs.fields(kind)


def _is_struct(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Struct)


def _rule(kind: Any) -> Rule | None:
    return next((meta.extra["rule"] for meta in getattr(kind, "__metadata__", ()) if meta.extra), None)


def _options(kind: Any) -> list[Any]:
    if get_origin(kind) is Annotated:
        return _options(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        return [option for member in get_args(kind) for option in _options(member)]
    return [] if kind is msgspec.UnsetType else [kind]


def _describe(kind: Any) -> str:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        limits = [("from", "ge"), ("to", "le"), ("of length at least", "min_length"), ("up to length", "max_length")]
        bounds = [(word, getattr(meta, name)) for meta in arguments[1:] for word, name in limits]
        return " ".join([_describe(arguments[0]), *(f"{word} {bound}" for word, bound in bounds if bound is not None)])
    if origin in (Union, UnionType):
        return " or ".join(dict.fromkeys(_describe(member) for member in arguments if member is not msgspec.UnsetType))
    if origin is Literal:
        return " or ".join(map(quote, arguments))
    return "a list" if origin is list else "a value" if kind is Any else _NOUNS.get(kind, "an object")


def _blank(kind: Any) -> Any:
    options = _options(kind)
    first = options[0]
    if NoneType in options or first is Any:
        return None
    if _is_struct(first):
        if first.__struct_config__.tag is not None:
            return Unknown("")
        return first(**{field.name: _blank(field.type) for field in _fields(first) if field.required})
    if first in (int, float):
        return ABSENT
    return "" if get_origin(first) is Literal else (get_origin(first) or first)()
