"""JSON Schema validation that never fetches a reference."""

from functools import lru_cache
from typing import Any

import jsonschema_rs

from llmaccept.wire.findings import quote, shorten
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.shape import json_text


def _fetch_nothing(address: str) -> Any:
    raise LookupError("only references within the schema are followed")


@lru_cache(maxsize=64)
def _validator(schema_text: str) -> jsonschema_rs.Validator | str:
    try:
        return jsonschema_rs.validator_for(schema_text, retriever=_fetch_nothing, validate_formats=False)
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        return str(error).partition("\n")[0]


def schema_error(schema: Json) -> str | None:
    """Why this is no usable schema."""
    validator = _validator(json_text(schema))
    return validator if isinstance(validator, str) else None


def validation_error(value: Any, schema: Json) -> str | None:
    """How the value breaks the schema. An unusable schema promises nothing."""
    validator = _validator(json_text(schema))
    try:
        if not isinstance(validator, str):
            validator.validate(value)
    except jsonschema_rs.ValidationError as error:
        place = ".".join(map(str, error.instance_path))
        return f"{quote(value)}, where {place + ': ' if place else ''}{shorten(error.message)}"
    except ValueError as error:
        return f"a value that cannot be validated ({error})"
    return None
