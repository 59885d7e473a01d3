"""The items of a response, as parts."""

from typing import Any

import msgspec

from llmaccept.wire.apis.responses import shapes
from llmaccept.wire.apis.responses.items import LaneKey, kind_of_item
from llmaccept.wire.apis.responses.shapes import Item
from llmaccept.wire.fields import as_object, get_field, pop_field, without
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.parts import Call, CallKind, Opaque, Part, Reasoning, Text
from llmaccept.wire.model.reply import Choice
from llmaccept.wire.shape import Unknown

Texts = dict[LaneKey, str]


def as_choice(items: list[tuple[Item | Unknown, Texts]], final_output: list[Any]) -> Choice:
    """The texts are those that were streamed. The other fields come from the final response, if it has these items."""
    choice, raws = Choice(), map(as_object, final_output if len(final_output) == len(items) else ())
    for item, texts in items:
        if (raw := next(raws, {})).get("type") != kind_of_item(item):
            raw = msgspec.to_builtins(item)
        choice.parts += _parts(item, texts, raw)
        for part in item.content if isinstance(item, shapes.Message) else ():
            if isinstance(part, shapes.OutputText):
                choice.logprobs += [entry.plain() for entry in part.logprobs or ()]
    return choice


def _parts(item: Item | Unknown, texts: Texts, raw: Json) -> list[Part]:
    def joined(lane: str) -> str:
        return "".join(text for (kind, _), text in texts.items() if kind == lane)

    if isinstance(item, shapes.FunctionCall | shapes.CustomCall):
        custom = isinstance(item, shapes.CustomCall)
        lane = "input" if custom else "arguments"
        extra = without(raw, "type", "call_id", "name", "namespace", lane)
        kind: CallKind = "custom" if custom else "function"
        return [Call(item.call_id, item.name, joined(lane), kind=kind, namespace=item.namespace or "", extra=extra)]
    if isinstance(item, shapes.Reasoning):
        extra = without(raw, "type")
        signature = pop_field(extra, "encrypted_content", "") or item.encrypted_content or ""
        return [Reasoning(joined("reasoning") or joined("summary"), signature, extra=extra)]
    if isinstance(item, Unknown) and item.type.endswith("_call") and not texts:
        return [Opaque(raw, called=item.type.removesuffix("_call"))]
    return _message_parts(texts, raw if isinstance(item, shapes.Message) else None) or [Opaque(raw)]


def _message_parts(texts: Texts, message: Json | None) -> list[Part]:
    """A broken stream may have text for an item that is no message."""
    parts: list[Part] = []
    for (lane, index), text in texts.items():
        if lane in ("text", "refusal"):
            extra = without(as_object(get_field(message, f"content[{index}]")), lane)
            opened = without(message, "content") if message and extra and not parts else None
            parts.append(Text(text, lane == "refusal", opened, extra=extra))
    return parts
