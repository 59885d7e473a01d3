"""JSON in scenarios: schemas from tables, and fields held against expected values."""

import re
from typing import Any

from llmaccept.errors import CannotRun
from llmaccept.suite.language.arguments import Table
from llmaccept.suite.scenario.outcomes import expect
from llmaccept.wire.fields import MISSING, get_field
from llmaccept.wire.findings import quote
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.schema import schema_error
from llmaccept.wire.shape import json_text

_TYPES = {name: name for name in ("string", "integer", "number", "boolean")} | {"text": "string"}

_PLAIN_MARKS = str.maketrans("‘’“”\u00a0\u202f", "''\"\"  ")


def folded(text: str) -> str:
    """For comparing what a person typed with what a model wrote."""
    return text.casefold().translate(_PLAIN_MARKS)


def empty_object() -> Json:
    return {"type": "object", "properties": {}, "required": [], "additionalProperties": False}


def schema_from(rows: Table) -> Json:
    """Every field is required and no other allowed, as strict schemas demand."""
    schema = empty_object()
    for row in rows:
        name = row.get("field") or row.get("parameter") or row.get("name")
        if not name or not row.get("type") or row.keys() - {"field", "parameter", "name", "type", "description"}:
            raise CannotRun(
                'The table needs the columns "field" (or "parameter") and "type", and may have "description".'
            )
        home, path = schema, name.split(".")
        for part in path:
            if "properties" not in home:
                raise CannotRun(f'"{name}" is inside a field that is not an object.')
            if part not in home["properties"]:
                home["required"].append(part)
            home = home["properties"].setdefault(part, empty_object())
        home.clear()
        home |= _type(row["type"]) | ({"description": row["description"]} if row.get("description") else {})
    return schema


def _type(text: str) -> Json:
    if choices := re.fullmatch(r"one of:?\s+(.+)", text, re.IGNORECASE):
        return {"type": "string", "enum": [choice.strip(' "“”') for choice in choices[1].split(",")]}
    if items := re.fullmatch(r"(?:list|array) of\s+(.+?)s?", text, re.IGNORECASE):
        return {"type": "array", "items": _type(items[1])}
    if text.lower() == "object":
        return empty_object()
    if text.lower() not in _TYPES:
        raise CannotRun(f'There is no type "{text}". Use string, integer, number, boolean, "list of …" or "one of …".')
    return {"type": _TYPES[text.lower()]}


def checked_schema(schema: object) -> Json:
    error = schema_error(schema) if isinstance(schema, dict) else "it is not an object"
    if error or not isinstance(schema, dict):
        raise CannotRun(f"This is not a JSON schema: {error}.")
    return schema


def field_of(value: Any, path: str) -> Any:
    found = get_field(value, path)
    expect(found is not MISSING, f"a field {quote(path)}", quote(value))
    return found


def check_field(value: Any, path: str, wanted: Any) -> None:
    """Any value will do if `wanted` is MISSING."""
    found = field_of(value, path)
    same = found == wanted and isinstance(found, bool) == isinstance(wanted, bool)
    expect(
        wanted is MISSING or same, f"{quote(wanted) if wanted is not MISSING else ''} in {quote(path)}", quote(found)
    )


def matches_cell(value: Any, cell: str) -> bool:
    """A table's cell has no quotes, so it stands for text in any letter case, or for the value that it spells."""
    if value is MISSING:
        return False
    written = value if isinstance(value, str) else json_text(value)
    return written.casefold().replace(" ", "") in (cell.casefold().replace(" ", ""), cell.replace(" ", "") + ".0")
