"""Gemini's contents, parts and tools, from turns and back. Field names are in camel case by now."""

import re
from itertools import groupby
from typing import Any

from llmaccept.wire.fields import as_list, as_object, merged, pop_field, with_defaults, without
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.parts import Call, Document, Image, Opaque, Part, Reasoning, Text, ToolResult
from llmaccept.wire.model.prompt import Turn
from llmaccept.wire.model.tools import Tool, flattened
from llmaccept.wire.shape import given, json_text
from llmaccept.wire.vendors.tools import decode_definition

_SHARED_KEYWORDS = ("description", "enum", "required", "minimum", "maximum")


def listed(value: Any) -> list[Any]:
    """Google takes one object in place of a list of one."""
    return [value] if isinstance(value, dict) else as_list(value)


def encode_turn(turn: Turn) -> Json:
    parts = list(map(encode_part, turn.parts)) or [{"text": ""}]
    return {"role": "model" if turn.role == "assistant" else "user", "parts": parts} | turn.extra


def encode_part(part: Part) -> Any:
    fields: Json
    match part:
        case Opaque(value):
            return value
        case Text(text):
            fields = {"text": text}
        case Reasoning(text, signature):
            fields = given(text=text, thought=True, thoughtSignature=signature or None)
        case Call():
            called = given(id=part.id or None, name=part.as_function().name, args=part.input or {})
            fields = given(functionCall=called, thoughtSignature=part.signature or None)
        case ToolResult(call_id, parts, name):
            own_form = "response" in part.extra.get("functionResponse", ())
            media = [encode_part(each) for each in parts if not isinstance(each, Text)]
            response = None if own_form else {"result": part.text}
            fields = {"functionResponse": given(id=call_id or None, name=name, response=response, parts=media or None)}
        case Image() | Document():
            source = given(mimeType=part.media_type or None, data=part.data or None, fileUri=part.address or None)
            fields = {"inlineData" if part.data else "fileData": source}
    return merged(fields, part.extra)


def decode_turn(content: Any) -> Turn:
    extra = dict(as_object(content))
    role = extra.pop("role") if extra.get("role") in ("user", "model") else None
    parts = list(map(decode_part, listed(extra.pop("parts", None))))
    only_results = parts and all(isinstance(part, ToolResult) for part in parts)
    return Turn("assistant" if role == "model" else "tool" if only_results else "user", parts, extra)


def decode_part(part: Any) -> Part:
    match as_object(part):
        case {"functionCall": {"name": str(name)} as function, **extra}:
            inner = without(function, "name")
            id, arguments = pop_field(inner, "id", ""), json_text(pop_field(inner, "args", Json()))
            signature = pop_field(extra, "thoughtSignature", "")
            return Call(id, name, arguments, signature, extra=extra | {"functionCall": inner})
        case {"functionResponse": {"name": str(name)} as function, **extra}:
            inner = without(function, "name")
            id, media = pop_field(inner, "id", ""), pop_field(inner, "parts", list[Any]())
            parts = [Text(_pop_result(inner)), *map(_decode_media, media)]
            return ToolResult(id, parts, name, extra=extra | {"functionResponse": inner})
        case {"text": str(text), "thought": True, **extra}:
            return Reasoning(text, pop_field(extra, "thoughtSignature", ""), extra=extra)
        case {"text": str(text), **extra} if text or not (extra.get("inlineData") or extra.get("fileData")):
            return Text(text, extra=extra)
    return _decode_media(part)


def _pop_result(fields: Json) -> str:
    match fields.get("response"):
        case {"result": str(text), **more} if not more:
            del fields["response"]
            return text
    return json_text(fields.get("response"))


def _decode_media(part: Any) -> Part:
    match as_object(part):
        case {"inlineData": {"data": str(data)} as source, **extra} if data:
            address, inner = "", extra.setdefault("inlineData", without(source, "data"))
        case {"fileData": {"fileUri": str(address)} as source, **extra} if address:
            data, inner = "", extra.setdefault("fileData", without(source, "fileUri"))
        case _:
            return Opaque(part, called="codeExecution" if as_object(part).get("executableCode") else "")
    media_type = pop_field(inner, "mimeType", "")
    return (Image if media_type.startswith("image/") else Document)(media_type, data, address, extra=extra)


def encode_tools(tools: list[Tool]) -> list[Json]:
    """Neighbouring functions share an entry."""
    entries: list[Json] = []
    for provided, group in groupby(map(Tool.as_function, flattened(tools)), lambda tool: tool.kind == "provider"):
        if provided:
            entries += [tool.extra for tool in group]
        else:
            entries.append({"functionDeclarations": list(map(_encode_function, group))})
    return entries


def _encode_function(tool: Tool) -> Json:
    schema = None if tool.extra.get("parameters") else tool.parameters
    fields = given(name=tool.name, description=tool.description or None, parametersJsonSchema=schema)
    return with_defaults(fields, tool.extra)


def decode_tools(entries: Any) -> list[Tool]:
    tools: list[Tool] = []
    for entry in map(as_object, listed(entries)):
        for name, value in entry.items():
            if name == "functionDeclarations":
                tools += map(_decode_function, listed(value))
            elif value is not None:
                tools.append(Tool(name, kind="provider", extra={name: value}))
    return tools


def _decode_function(declaration: Any) -> Tool:
    tool = decode_definition("function", as_object(declaration), "parametersJsonSchema")
    tool.parameters = tool.parameters or json_schema(as_object(tool.extra.get("parameters")) or None)
    return tool


def json_schema(schema: Any, depth: int = 0) -> Any:
    """Google's own schema dialect, as JSON Schema: types are upper case, and null is a flag."""
    if not isinstance(schema, dict) or depth > 32:
        return schema
    result = {key: value for key, value in schema.items() if key in _SHARED_KEYWORDS}
    for key in schema.keys() & {"minItems", "maxItems", "minLength", "maxLength"}:
        if re.fullmatch("[0-9]{1,18}", str(schema[key])):  # Google's SDKs write 64-bit integers as text
            result[key] = int(schema[key])
    if isinstance(kind := schema.get("type"), str):
        result["type"] = [kind.lower(), "null"] if schema.get("nullable") else kind.lower()
    if isinstance(properties := schema.get("properties"), dict):
        result["properties"] = {name: json_schema(value, depth + 1) for name, value in properties.items()}
    if "items" in schema:
        result["items"] = json_schema(schema["items"], depth + 1)
    if isinstance(options := schema.get("anyOf", schema.get("any_of")), list):
        result["anyOf"] = [json_schema(option, depth + 1) for option in options]
    return result
