"""Chat's messages and tools, from turns and back."""

from typing import Any

from llmaccept.wire.fields import as_list, as_object, merged, pop_field, with_extra, without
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
    media_fields,
    pop_content,
)
from llmaccept.wire.model.prompt import Role, Turn
from llmaccept.wire.model.tools import Tool, ToolKind, flat_name, flattened
from llmaccept.wire.shape import given
from llmaccept.wire.vendors.tools import decode_definition, encode_definition

REASONING_FIELDS = ("reasoning_content", "reasoning")
_ROLES: tuple[Role, ...] = ("system", "developer", "user", "assistant")
INPUT_FIELDS = {"function": "arguments", "custom": "input"}


def encode_messages(turn: Turn) -> list[Json]:
    """Each tool result is a message of its own."""
    messages = list(map(_encode_result, turn.results))
    return messages if messages and len(messages) == len(turn.parts) else [*messages, encode_message(turn)]


def _encode_result(result: ToolResult) -> Json:
    content = encode_content(result.parts, _encode_part)
    return with_extra({"role": "tool", "content": content, "tool_call_id": result.call_id}, result.extra)


def encode_message(turn: Turn) -> Json:
    content = [part for part in turn.parts if _is_content(part)]
    message: Json = {
        "role": "user" if turn.role == "tool" else turn.role,
        "content": encode_content(content, _encode_part),
    }
    if refusal := turn.refusal:
        message["refusal"] = refusal
    if thoughts := turn.thoughts:
        message |= {next(iter(thoughts[0].extra), REASONING_FIELDS[0]): turn.reasoning}
    if calls := turn.calls:
        message |= {"content": message["content"] or None, "tool_calls": list(map(encode_call, calls))}
    return with_extra(message, turn.extra)


def _is_content(part: Part) -> bool:
    return not part.refusal if isinstance(part, Text) else isinstance(part, Image | Document | Opaque)


def encode_call(call: Call) -> Json:
    called = {"name": flat_name(call.namespace, call.name), INPUT_FIELDS[call.kind]: call.arguments}
    return merged({"id": call.id, "type": call.kind, call.kind: called}, call.extra)


def _encode_part(part: Part) -> Any:
    match part:
        case Text(text):
            return {"type": "text", "text": text} | part.extra
        case Image():
            return merged({"type": "image_url", "image_url": {"url": part.url}}, part.extra)
        case Document():
            return merged({"type": "file", "file": given(file_data=part.url or None, filename=part.name)}, part.extra)
        case Opaque(value):
            return value
    raise TypeError(f"Chat's content has no place for {type(part).__name__}")


def decode_turns(messages: list[Any]) -> list[Turn]:
    turns: list[Turn] = []
    for message in messages:
        match as_object(message):
            case {"role": "tool", "tool_call_id": str(call_id), **extra}:
                if not turns or turns[-1].role != "tool":
                    turns.append(Turn("tool", []))
                turns[-1].parts.append(ToolResult(call_id, pop_content(extra, "content", _decode_part), extra=extra))
            case _:
                turns.append(_decode_message(dict(as_object(message))))
    return turns


def _decode_message(extra: Json) -> Turn:
    role: Role = extra.pop("role") if extra.get("role") in _ROLES else "user"
    parts = pop_content(extra, "content", _decode_part)
    for field in REASONING_FIELDS:
        if text := pop_field(extra, field, ""):
            parts.insert(0, Reasoning(text, extra={field: text}))
            break
    calls = list(map(_decode_call, as_list(extra.get("tool_calls"))))
    if calls and all(calls):
        del extra["tool_calls"]
    return Turn(role, [*parts, *filter(None, calls)], extra)


def _decode_call(item: Any) -> Call | None:
    match as_object(item):
        case {"id": str(id), "function": {"name": str(name), "arguments": str(text)} as inner, **extra}:
            return Call(id, name, text, extra=extra | {"function": without(inner, "name", "arguments")})
        case {"id": str(id), "custom": {"name": str(name), "input": str(text)} as inner, **extra}:
            return Call(id, name, text, kind="custom", extra=extra | {"custom": without(inner, "name", "input")})
    return None


def _decode_part(part: Any) -> Part:
    match as_object(part):
        case {"text": str(text), **extra} if extra:
            return Text(text, extra=extra)
        case {"image_url": {"url": str(url)} as inner, **extra}:
            return Image(*media_fields(url), extra=extra | {"image_url": without(inner, "url")})
        case {"file": dict(file), **extra}:
            inner = dict(file)
            return Document(*media_fields(pop_field(inner, "file_data", "")), extra=extra | {"file": inner})
    return Opaque(part)


def encode_tools(tools: list[Tool]) -> list[Json]:
    return [
        tool.extra
        if tool.kind == "provider"
        else merged({"type": tool.kind, tool.kind: {}} | tool.extra, {tool.kind: encode_definition(tool)})
        for tool in flattened(tools)
    ]


def decode_tool(item: Any) -> Tool:
    kinds: tuple[ToolKind, ...] = ("function", "custom")
    fields = as_object(item)
    for kind in kinds:
        if fields.get("type", kind) == kind and isinstance(fields.get(kind), dict):
            tool = decode_definition(kind, fields[kind])
            tool.extra = fields | {kind: tool.extra}
            return tool
    return Tool(str(fields.get("type")), kind="provider", extra=fields)
