"""What a schema has lost on its way through a gateway. It may gain anything."""

from collections.abc import Iterator
from typing import Any

from llmaccept.wire.fields import as_list, as_object
from llmaccept.wire.gateway.aspects import Change, shown

MEANING, BOUNDS = ("type", "enum", "required", "description"), ("minimum", "maximum", "minItems", "maxItems")


def schema_losses(sent: Any, got: Any, keywords: tuple[str, ...], path: str = "") -> Iterator[Change]:
    """A reference may have been filled in, and a choice of types worded another way, so those are passed over."""
    sent, got = as_object(sent), as_object(got)
    for keyword in keywords:
        if sent.get(keyword) not in (None, []) and not _keeps(keyword, sent[keyword], got):
            yield f"{path}{keyword} {shown(sent[keyword])}", shown(got.get(keyword))
    properties = as_object(got.get("properties"))
    for name, schema in as_object(sent.get("properties")).items():
        if name in properties:
            yield from schema_losses(schema, properties[name], keywords, f"{path}{name}.")
        elif keywords == MEANING:
            yield f"the property {shown(path + name)}", shown(list(properties))
    if "items" in sent:
        yield from schema_losses(sent["items"], got.get("items"), keywords, f"{path}items.")


def _keeps(keyword: str, value: Any, got: dict[str, Any]) -> bool:
    arrived = got.get(keyword)
    match keyword:
        case "type":
            types = [str(each).lower() for each in (arrived if isinstance(arrived, list) else [arrived])]
            return not isinstance(value, str) or value.lower() in types or "anyOf" in got
        case "required":
            return all(name in as_list(arrived) for name in as_list(value))
        case "enum":  # Google's dialect has only text there
            return sorted(map(str, as_list(value))) == sorted(map(str, as_list(arrived)))
        case "description":
            return str(value) in str(arrived)
    return bool(value == arrived)
