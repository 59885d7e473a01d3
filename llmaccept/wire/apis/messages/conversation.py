"""The messages, blocks and tools of Messages, from turns and back."""

from functools import partial
from typing import Any

from llmaccept.wire.fields import as_object, pop_field, with_defaults, with_extra, without
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.parts import (
    Call,
    Document,
    Image,
    Opaque,
    Part,
    Reasoning,
    Text,
    ToolResult,
    encode_content,
    pop_content,
)
from llmaccept.wire.model.prompt import Role, Turn
from llmaccept.wire.model.tools import Tool, flattened
from llmaccept.wire.shape import given, json_text
from llmaccept.wire.vendors.tools import decode_definition, encode_definition

REDACTED = {"type": "redacted_thinking"}
_ROLES = {"system": "system", "developer": "system", "user": "user", "tool": "user", "assistant": "assistant"}


def encode_message(turn: Turn) -> Json:
    return with_extra({"role": _ROLES[turn.role], "content": encode_content(turn.parts, encode_block)}, turn.extra)


def encode_block(part: Part) -> Any:
    fields: Json
    match part:
        case Opaque(value):
            return value
        case Text(text):
            fields = {"type": "text", "text": text}
        case Reasoning(_, signature) if part.extra.get("type") == REDACTED["type"]:
            fields = {**REDACTED, "data": signature}
        case Reasoning(text, signature):
            fields = {"type": "thinking", "thinking": text, "signature": signature}
        case Call():
            fields = {"type": "tool_use", "id": part.id, "name": part.as_function().name, "input": part.input or {}}
        case ToolResult(call_id, parts):
            content = encode_content(parts, encode_block) if parts else None
            fields = given(type="tool_result", tool_use_id=call_id, content=content)
        case Image() | Document():
            inline = {"type": "base64", "media_type": part.media_type, "data": part.data}
            source = inline if part.data else {"type": "url", "url": part.address}
            fields = {"type": "image" if isinstance(part, Image) else "document", "source": source}
    return with_extra(fields, part.extra)


def decode_message(message: Any) -> Turn:
    extra = dict(as_object(message))
    role: Role = extra.pop("role") if extra.get("role") in ("system", "user", "assistant") else "user"
    parts = pop_content(extra, "content", decode_block)
    only_results = role == "user" and parts and all(isinstance(part, ToolResult) for part in parts)
    return Turn("tool" if only_results else role, parts, extra)


def decode_block(block: Any, in_result: bool = False) -> Part:
    match as_object(block):
        case {"type": "text", "text": str(text)}:
            return Text(text, extra=without(block, "text"))
        case {"type": "thinking", "thinking": str(text), **extra}:
            return Reasoning(text, pop_field(extra, "signature", ""), extra=extra)
        case {"type": "redacted_thinking", "data": str(data), **extra}:
            return Reasoning("", data, extra=REDACTED | extra)
        case {"type": "tool_use", "id": str(id), "name": str(name), "input": dict(arguments), **extra}:
            return Call(id, name, json_text(arguments), extra=extra)
        case {"type": "tool_result", "tool_use_id": str(call_id), **extra} if not in_result:
            return ToolResult(
                call_id, pop_content(extra, "content", partial(decode_block, in_result=True)), extra=extra
            )
        case {"type": "image" | "document" as kind, "source": source, **extra}:
            media = Image if kind == "image" else Document
            match source:
                case {"type": "base64", "media_type": str(media_type), "data": str(data), **more} if data and not more:
                    return media(media_type, data, extra=extra)
                case {"type": "text", "data": str(text)} if kind == "document":
                    return Document(text=text, extra=extra | {"source": source})
                case {"type": "url", "url": str(url), **more} if not more:
                    return media(address=url, extra=extra)
            return media(extra=extra | {"source": source})
    return Opaque(block)


def encode_tools(tools: list[Tool]) -> list[Json]:
    blank = {"input_schema": {"type": "object", "properties": {}}}
    return [
        tool.extra
        if tool.kind == "provider"
        else with_defaults(encode_definition(tool, "input_schema"), blank | tool.extra)
        for tool in map(Tool.as_function, flattened(tools))
    ]


def decode_tool(item: Any) -> Tool:
    """What Messages calls a custom tool is a function."""
    fields = as_object(item)
    if fields.get("type") in (None, "custom"):
        return decode_definition("function", fields, "input_schema")
    return Tool(pop_field(dict(fields), "name", ""), kind="provider", extra=fields)
