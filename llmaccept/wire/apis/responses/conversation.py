"""The items and tools of Responses, from turns and back.

A user, system or developer message is one turn. Neighbouring items of the model are one turn, and so are neighbouring
tool results.
"""

from typing import Any

from llmaccept.wire.fields import as_list, as_object, pop_field, with_defaults, with_extra, without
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
from llmaccept.wire.model.tools import Tool
from llmaccept.wire.shape import given
from llmaccept.wire.vendors.tools import decode_definition, encode_definition

_CALL_TYPES = {"function": "function_call", "custom": "custom_tool_call"}
_INPUT_FIELDS = {"function": "arguments", "custom": "input"}
_ADDS_TOOLS = ("additional_tools", "tool_search_output")


def encode_items(turn: Turn) -> list[Any]:
    if turn.role in ("assistant", "tool"):
        return encode_output(turn.parts)
    items = encode_output([*turn.results])
    content = [part for part in turn.parts if type(part) is not ToolResult]
    message = with_extra({"role": turn.role, "content": encode_content(content, _encode_part)}, turn.extra)
    return items if items and not content else [*items, message]


def encode_output(parts: list[Part]) -> list[Any]:
    """Texts share a message until one of them opens another."""
    items: list[Any] = []
    content: list[Json] | None = None  # that of the open message
    for part in parts:
        if not isinstance(part, Text):
            items.append(_encode_item(part))
            content = None
        elif part.message is not None and not part.extra:
            items.append({**part.message, "content": part.text})
            content = None
        else:
            if content is None or part.message is not None:
                content = []
                items.append({**(part.message or {"type": "message", "role": "assistant"}), "content": content})
            kind, field = ("refusal", "refusal") if part.refusal else ("output_text", "text")
            content.append({"type": kind, field: part.text} | part.extra)
    return items


def _encode_item(part: Part) -> Any:
    match part:
        case Reasoning(text, signature):
            summary = [{"type": "summary_text", "text": text}] if text and not part.extra else []
            fields = given(type="reasoning", summary=summary, encrypted_content=signature or None)
        case Call(id, name, arguments, kind=kind):
            fields = given(type=_CALL_TYPES[kind], call_id=id, name=name, namespace=part.namespace or None)
            fields[_INPUT_FIELDS[kind]] = arguments
        case ToolResult(call_id, parts, kind=kind):
            fields = {
                "type": f"{_CALL_TYPES[kind]}_output",
                "call_id": call_id,
                "output": encode_content(parts, _encode_part),
            }
        case Opaque(value):
            return value
        case _:
            return {"role": "user", "content": [_encode_part(part)]}
    return with_extra(fields, part.extra)


def _encode_part(part: Part) -> Any:
    match part:
        case Text(text):
            return {"type": "input_text", "text": text} | part.extra
        case Image():
            return given(type="input_image", image_url=part.url or None) | (part.extra or {"detail": "auto"})
        case Document():
            source = given(file_data=part.url if part.data else None, file_url=part.address or None)
            return {"type": "input_file", **source, **given(filename=part.name)} | part.extra
        case Opaque(value):
            return value
    raise TypeError(f"a message of Responses has no place for {type(part).__name__}")


def decode_turns(items: list[Any]) -> list[Turn]:
    turns: list[Turn] = []
    for item in items:
        match as_object(item):
            case {"role": "system" | "developer" | "user" as role, **extra} if _is_message(item):
                turns.append(Turn(role, pop_content(extra, "content", _decode_part), extra))
                continue
        parts = _decode_item(item)
        side: Role = "tool" if isinstance(parts[0], ToolResult) else "assistant"
        if turns and turns[-1].role == side:
            turns[-1].parts += parts
        else:
            turns.append(Turn(side, parts))
    return turns


def _is_message(item: Json) -> bool:
    return item.get("type") in (None, "message")


def _decode_item(item: Any) -> list[Part]:
    match as_object(item):
        case {"role": "assistant", "content": str(text)} if _is_message(item):
            return [Text(text, message=without(item, "content"))]
        case {"role": "assistant", "content": [_, *_] as content} if _is_message(item):
            texts = list(filter(None, map(_decode_output_text, content)))
            if len(texts) == len(content):
                texts[0].message = without(item, "content")
                return [*texts]
        case {"type": "reasoning", **extra}:
            written = map(as_object, as_list(extra.get("content")) or as_list(extra.get("summary")))
            text = "".join(part["text"] for part in written if isinstance(part.get("text"), str))
            return [Reasoning(text, pop_field(extra, "encrypted_content", ""), extra=extra)]
        case {"type": "function_call", "call_id": str(id), "name": str(name), "arguments": str(text), **extra}:
            return [Call(id, name, text, namespace=pop_field(extra, "namespace", ""), extra=extra)]
        case {"type": "custom_tool_call", "call_id": str(id), "name": str(name), "input": str(text), **extra}:
            return [Call(id, name, text, kind="custom", namespace=pop_field(extra, "namespace", ""), extra=extra)]
        case {"type": "function_call_output", "call_id": str(id), **extra}:
            return [ToolResult(id, pop_content(extra, "output", _decode_part), extra=extra)]
        case {"type": "custom_tool_call_output", "call_id": str(id), **extra}:
            return [ToolResult(id, pop_content(extra, "output", _decode_part), kind="custom", extra=extra)]
        case {"type": kind, "tools": list(tools)} if kind in _ADDS_TOOLS:
            return [Opaque(item, list(map(decode_tool, tools)))]
    return [Opaque(item)]


def _decode_output_text(part: Any) -> Text | None:
    match as_object(part):
        case {"type": "refusal", "refusal": str(text)}:
            return Text(text, refusal=True, extra=without(part, "refusal"))
        case {"type": _, "text": str(text)}:
            return Text(text, extra=without(part, "text"))
    return None


def _decode_part(part: Any) -> Part:
    match as_object(part):
        case {"text": str(text), **extra} if extra:
            return Text(text, extra=extra)
        case {"type": "input_image"}:
            fields = dict(part)
            return Image(*media_fields(pop_field(fields, "image_url", "")), extra=fields)
        case {"type": "input_file", "file_data": str(url)} if media_fields(url)[1]:
            return Document(*media_fields(url), extra=without(part, "file_data"))
        case {"type": "input_file", **extra}:
            return Document(address=pop_field(extra, "file_url", ""), extra=extra)
    return Opaque(part)


def encode_tool(tool: Tool) -> Json:
    if tool.kind == "provider":
        return tool.extra
    fields = {"type": tool.kind, **encode_definition(tool)}
    if tool.kind == "namespace":
        fields["tools"] = list(map(encode_tool, tool.members))
    # Unless it says otherwise, a function here is strict.
    return with_defaults(fields, tool.extra or ({"strict": False} if tool.kind == "function" else {}))


def decode_tool(item: Any, in_namespace: bool = False) -> Tool:
    fields = as_object(item)
    match fields:
        case {"type": "function" | "custom" as kind}:
            return decode_definition(kind, fields)
        case {"type": "namespace", "tools": list(members)} if not in_namespace:
            tool = decode_definition("namespace", without(fields, "tools"))
            tool.members = [decode_tool(member, in_namespace=True) for member in members]
            return tool
    return Tool(str(fields.get("type")), kind="provider", extra=fields)
