"""For each field of a sound reply, in each kind of event: it is missing, null, empty or of a wrong type."""

import re
from collections import Counter

from tests.clients.alterations.edits import payloads
from tests.clients.stage import Alteration
from tests.exchanges import Sample, Unchanged

_GONE = object()
_MEANING = (".thought", "parts[].text")  # without one of these, the reply is as sound, but says something else
_UNSHAPED = ("input", "args", "tools", "metadata")  # what they hold is the client's own


def field_alterations(exchanges):
    found = {}

    def survey(bodies):
        for body in bodies:
            for path, holder, name in _fields(body):
                found["" if path == "type" else _kind(body), path] = holder[name]
        raise Unchanged

    for exchange in exchanges:
        try:
            payloads(survey)(Sample(exchange))
        except Unchanged:
            continue
    for path, count in Counter(_untyped(path) for _, path in found).items():
        if count > 1 and not path.endswith(_MEANING):
            yield Alteration(f"{path} is missing throughout", wire=payloads(_setting(None, path, _GONE)), unsigned=True)
    for (kind, path), value in found.items():
        ways = {"missing": _GONE, "null": None, "of a wrong type": "7" if isinstance(value, int | float) else 7}
        ways |= {"empty": ""} if isinstance(value, str) and path.endswith(("id", "name", "model")) else {}
        for way, new in ways.items():
            if new != value and not (new in (_GONE, None) and path.endswith(_MEANING)):
                yield Alteration(
                    f"{path} is {way}{kind and ' in ' + kind}", wire=payloads(_setting(kind, path, new)), unsigned=True
                )


def _setting(kind, path, new):
    """With None for `kind`, the path names no types either."""

    def change(bodies):
        for body in (body for body in bodies if kind in (None, "", _kind(body))):
            for _, holder, name in [f for f in _fields(body) if path == (_untyped(f[0]) if kind is None else f[0])]:
                if new is _GONE:
                    del holder[name]
                else:
                    holder[name] = new

    return change


def _untyped(path):
    return re.sub(r"\(\w+\)", "", path)


def _kind(body):
    """Of an event. Without one, an alteration is for every event."""
    if body.get("choices") == []:
        return "the usage chunk"
    kind = body.get("type", "")
    return {"message": "", "response.in_progress": "response.created"}.get(kind, kind)  # these two hold the same


def _fields(value, path=""):
    """Each field's path, with the type of each object on the way, and then its holder and its name."""
    if isinstance(value, list):
        for item in value:
            yield from _fields(item, f"{path}[]")
    elif isinstance(value, dict):
        path += f"({value['type']})" if path and isinstance(value.get("type"), str) else ""
        for name, inner in value.items():
            place = f"{path}.{name}".lstrip(".")
            # Without its type, no finding can tell which object it was, so the types all go at once.
            yield re.sub(r"\(\w+\)(?=\.type$)", "", place), value, name
            if name not in _UNSHAPED:
                yield from _fields(inner, place)
