"""Fields of a JSON value, named by paths such as `choices[0].message.content`."""

import re
from typing import Any, TypeVar

from llmaccept.wire.model.exchange import Json

T = TypeVar("T")
MISSING: Any = object()


def _names(path: str) -> list[str]:
    return re.findall(r"[^.\[\]]+", path)


def get_field(value: Any, path: str) -> Any:
    for name in _names(path):
        if isinstance(value, list) and re.fullmatch(r"-?[0-9]+", name) and -len(value) <= int(name) < len(value):
            value = value[int(name)]
        elif isinstance(value, dict) and name in value:
            value = value[name]
        else:
            return MISSING
    return value


def with_field(value: Any, path: str, new: Any) -> Any:
    """A copy with the field set, or removed if `new` is MISSING."""
    if new is MISSING and get_field(value, path) is MISSING:
        return value
    if not (names := _names(path)):
        return new
    name, old = names[0], get_field(value, names[0])
    inner = with_field(old, ".".join(names[1:]), new) if names[1:] else new
    if isinstance(value, list) and old is not MISSING:
        at = int(name) % len(value)
        return [*value[:at], *([] if inner is MISSING else [inner]), *value[at + 1 :]]
    fields = {**value, name: inner} if isinstance(value, dict) else {name: inner}
    return {key: item for key, item in fields.items() if item is not MISSING}


def renamed(body: Json, old: str, new: str) -> Json:
    value = get_field(body, old)
    return body if value is MISSING else dict(with_field(with_field(body, old, MISSING), new, value))


def merged(body: Json, more: Json) -> Json:
    both = {key for key, value in more.items() if isinstance(value, dict) and isinstance(body.get(key), dict)}
    return {**body, **more, **{key: merged(body[key], more[key]) for key in both}}


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def with_defaults(fields: Json, defaults: Json) -> Json:
    return fields | without(defaults, *fields)


def with_extra(fields: Json, extra: Json) -> Json:
    """The form that something came in wins, unless that was empty and it has a value now."""
    return fields | {name: value for name, value in extra.items() if value or not fields.get(name)}


def pop_field(fields: Json, name: str, blank: T) -> T:
    """Take out a value of the type of `blank`. Any other, and an empty one, stays for the encoder to send back."""
    if fields.get(name) and isinstance(fields[name], type(blank)):
        value: T = fields.pop(name)
        return value
    return blank


def rebased(body: Json, before: Json, after: Json) -> Json:
    """The body with the changes that lead from `before` to `after`.

    Objects of one type change field by field, and lists of names one by one.
    """
    result = dict(body)
    for name in after | before:
        own, old, new = body.get(name), before.get(name, {}), after.get(name, {})
        if old == new and (name in before) == (name in after):
            continue
        objects = all(isinstance(each, dict) for each in (own, old, new))
        if objects and body[name].get("type") == old.get("type") == new.get("type"):
            new = rebased(body[name], old, new)
        elif own and all(map(_is_names, (own, old or [], new))):
            new = [each for each in own if each in new or each not in old] + [each for each in new if each not in own]
        result[name] = new
        if name not in after and not new:
            del result[name]
    return result


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)
